package dev.ebb.it.consensus;

import static dev.ebb.it.harness.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Server;
import dev.ebb.it.harness.Trio;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.sync.RedisCommands;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.redisson.Redisson;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.redisson.config.ReadMode;
import redis.clients.jedis.RedisSentinelClient;

/** The Sentinel modes of real clients, with no Sentinel running. */
class DiscoveryIT {
    @RegisterExtension
    final Processes processes = new Processes();

    @Test
    void jedisLettuceAndRedissonFollowTheLeaderAndALockSurvives() {
        Trio trio = new Trio(processes).start();
        Config config = new Config().setNettyThreads(2).setThreads(2);
        config.useSentinelServers()
                .setMasterName("ebb")
                .setReadMode(ReadMode.MASTER)
                .setMasterConnectionMinimumIdleSize(1)
                .setTimeout(30_000)
                .addSentinelAddress(trio.nodes().stream()
                        .map(node -> "redis://" + node.address())
                        .toArray(String[]::new));
        RedisURI.Builder uri = RedisURI.builder().withSentinelMasterId("ebb");
        trio.nodes().forEach(node -> uri.withSentinel("127.0.0.1", node.port()));
        RedissonClient redisson = Redisson.create(config);
        try (RedisClient lettuceClient = RedisClient.create(uri.build());
                RedisSentinelClient jedis = RedisSentinelClient.builder()
                        .masterName("ebb")
                        .sentinels(trio.nodes().stream().map(Server::address).collect(Collectors.toSet()))
                        .build()) {
            RedisCommands<String, String> lettuce = lettuceClient.connect().sync();
            jedis.sadd("before", "jedis");
            lettuce.sadd("before", "lettuce");
            RLock lock = redisson.getLock("lock");
            lock.lock(10, TimeUnit.MINUTES);

            trio.kill(trio.leader());

            await("Jedis to follow").ignoreExceptions().until(() -> jedis.sadd("after", "jedis") >= 0);
            await("Lettuce to follow").ignoreExceptions().until(() -> lettuce.sadd("after", "lettuce") >= 0);
            await("Redisson to follow")
                    .ignoreExceptions()
                    .until(() -> redisson.getAtomicLong("count").incrementAndGet() > 0);
            assertThat(lock.isHeldByCurrentThread()).isTrue();
            assertThat(trio.leader().client().sinter("before", "after")).containsOnly("jedis", "lettuce");
        } finally {
            redisson.shutdown();
        }
    }
}
