package dev.ebb.it.consensus;

import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.redisson.config.ReadMode;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.RedisSentinelClient;
import redis.clients.jedis.util.Delay;

/** The Java examples of docs/group-clients.md, word for word. */
final class ManualClients {
    private ManualClients() {}

    static RedisSentinelClient jedis(List<String> nodes, String password) {
        JedisClientConfig login =
                DefaultJedisClientConfig.builder().password(password).build();
        return RedisSentinelClient.builder()
                .masterName("ebb")
                .sentinels(new LinkedHashSet<>(
                        nodes.stream().map(HostAndPort::from).toList()))
                .sentinelClientConfig(login)
                .sentinelReconnectDelay(Delay.constant(Duration.ofMillis(500)))
                .clientConfig(login)
                .build();
    }

    static RedisClient lettuce(List<String> nodes, String password) {
        RedisURI.Builder group = RedisURI.builder()
                .withSentinelMasterId("ebb")
                .withPassword(password.toCharArray())
                .withTimeout(Duration.ofSeconds(5));
        for (String node : nodes) {
            RedisURI sentinel = RedisURI.create("redis://" + node);
            sentinel.setAuthentication(password.toCharArray());
            group.withSentinel(sentinel);
        }
        return RedisClient.create(group.build());
    }

    static RedissonClient redisson(List<String> nodes, String password) {
        Config config = new Config().setPassword(password);
        config.useSentinelServers()
                .setMasterName("ebb")
                .setSentinelPassword(password)
                .setReadMode(ReadMode.MASTER)
                .setSentinelAddresses(
                        nodes.stream().map(node -> "redis://" + node).toList());
        return Redisson.create(config);
    }
}
