package dev.ebb.it.clients;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.it.harness.Patience;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Server;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.RedisProtocol;
import redis.clients.jedis.StreamEntryID;
import redis.clients.jedis.Transaction;
import redis.clients.jedis.csc.CacheConfig;
import redis.clients.jedis.params.XReadGroupParams;
import redis.clients.jedis.resps.Tuple;

class JedisIT {
    @RegisterExtension
    final Processes processes = new Processes();

    @ParameterizedTest
    @EnumSource(RedisProtocol.class)
    void everyKindOfCommandWorks(RedisProtocol protocol) {
        Server server = processes.embedded().start();
        try (Jedis jedis = new Jedis(
                server.address(),
                DefaultJedisClientConfig.builder().protocol(protocol).build())) {
            jedis.hset("session", Map.of("user", "ann", "code", "1234"));
            assertThat(jedis.hexpire("session", 600, "code")).containsExactly(1L);
            assertThat(jedis.hgetAll("session")).containsOnlyKeys("user", "code");

            jedis.zadd("board", Map.of("ann", 1.5, "bob", 0.1));
            assertThat(jedis.zrangeWithScores("board", 0, -1))
                    .containsExactly(new Tuple("bob", 0.1), new Tuple("ann", 1.5));

            jedis.xgroupCreate("jobs", "workers", new StreamEntryID(), true);
            StreamEntryID id = jedis.xadd("jobs", StreamEntryID.NEW_ENTRY, Map.of("task", "mail"));
            assertThat(jedis.xreadGroupAsMap(
                                    "workers",
                                    "w1",
                                    XReadGroupParams.xReadGroupParams(),
                                    Map.of("jobs", StreamEntryID.XREADGROUP_UNDELIVERED_ENTRY))
                            .get("jobs"))
                    .singleElement()
                    .satisfies(entry -> assertThat(entry.getID()).isEqualTo(id));

            assertThat(jedis.eval("return redis.call('SADD', KEYS[1], unpack(ARGV))", 1, "tags", "a", "b"))
                    .isEqualTo(2L);
            assertThat(jedis.smembers("tags")).containsOnly("a", "b");

            jedis.watch("stock");
            server.client().set("stock", "1");
            Transaction spoilt = jedis.multi();
            spoilt.decr("stock");
            assertThat(spoilt.exec()).isNull();
            assertThat(jedis.blpop(0.01, "empty")).isNull();
        }
    }

    @Test
    void theClientSideCacheIsInvalidated() {
        Server server = processes.embedded().start();
        server.client().set("price", "10");
        try (RedisClient caching = RedisClient.builder()
                .hostAndPort(server.address())
                .clientConfig(DefaultJedisClientConfig.builder()
                        .protocol(RedisProtocol.RESP3)
                        .build())
                .cacheConfig(CacheConfig.builder().build())
                .build()) {
            assertThat(List.of(caching.get("price"), caching.get("price"))).containsOnly("10");
            assertThat(server.info().number("keyspace_hits")).isOne();

            server.client().set("price", "12");

            Patience.await("the new price").until(() -> caching.get("price").equals("12"));
        }
    }
}
