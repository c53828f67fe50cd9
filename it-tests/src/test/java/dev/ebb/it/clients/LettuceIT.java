package dev.ebb.it.clients;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.it.harness.Patience;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Server;
import dev.ebb.lab.cluster.Loopback;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.KeyValue;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.api.sync.RedisCommands;
import io.lettuce.core.protocol.ProtocolVersion;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class LettuceIT {
    @RegisterExtension
    final Processes processes = new Processes();

    @ParameterizedTest
    @EnumSource(ProtocolVersion.class)
    void everyKindOfCommandWorks(ProtocolVersion protocol) {
        Server server = processes.embedded().start();
        try (RedisClient client = RedisClient.create(RedisURI.builder()
                .withHost(Loopback.HOST)
                .withPort(server.port())
                .withClientName("shop")
                .build())) {
            client.setOptions(ClientOptions.builder().protocolVersion(protocol).build());
            RedisCommands<String, String> redis = client.connect().sync();
            assertThat(redis.clientInfo())
                    .contains(
                            "name=shop",
                            "lib-name=Lettuce",
                            "resp=" + protocol.name().substring(4));

            redis.multi();
            redis.hset("cart", "pears", "2");
            redis.zincrby("board", 0.25, "ann");
            assertThat(redis.exec()).containsExactly(true, 0.25);
            assertThat(redis.<Long>evalsha(
                            redis.scriptLoad("return redis.call('HINCRBY', KEYS[1], 'pears', 1)"),
                            ScriptOutputType.INTEGER,
                            "cart"))
                    .isEqualTo(3);

            var popped = client.connect().async().brpop(0, "jobs");
            Patience.await("the worker to block").until(() -> server.info().says("blocked_clients", "1"));
            redis.lpush("jobs", "mail");
            assertThat(popped.toCompletableFuture())
                    .succeedsWithin(Patience.LIMIT)
                    .isEqualTo(KeyValue.just("jobs", "mail"));

            CompletableFuture<String> heard = new CompletableFuture<>();
            var subscriber = client.connectPubSub();
            subscriber.addListener(new RedisPubSubAdapter<>() {
                @Override
                public void message(String pattern, String channel, String message) {
                    heard.complete(channel + " " + message);
                }
            });
            subscriber.sync().psubscribe("news.*");
            assertThat(redis.publish("news.tide", "low")).isOne();
            assertThat(heard).succeedsWithin(Patience.LIMIT).isEqualTo("news.tide low");
        }
    }
}
