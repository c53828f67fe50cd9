package dev.ebb.it.sharding;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.it.harness.Caller;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Server;
import dev.ebb.it.harness.ShardedCluster;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What passes between shards beside slots, over real links. */
class ClusterMessagesIT {
    @RegisterExtension
    final Processes processes = new Processes();

    @Test
    void messagesAndUsersReachTheOtherShard() {
        ShardedCluster cluster = new ShardedCluster(processes, List.of(1, 1)).start();
        Server near = cluster.shard(1).leader();
        Server far = cluster.shard(0).leader();
        Caller publisher = new Caller(near);
        Caller subscriber = new Caller(far);
        subscriber.call("SUBSCRIBE", "news");
        List<String> burst = IntStream.range(0, 2000)
                .mapToObj(i -> i == 1000 ? "x".repeat(1 << 19) : "m" + i)
                .toList();

        burst.forEach(message -> publisher.send("PUBLISH", "news", message));

        for (String message : burst) {
            assertThat(publisher.reply()).isEqualTo("0");
            assertThat(subscriber.reply()).isEqualTo("[message, news, " + message + "]");
        }
        assertThat(publisher.call("PUBLISH", "news", "x".repeat(8 << 20))).contains("bytes at most");

        assertThat(publisher.call("ACL", "SETUSER", "shop", "on", ">pw", "+@all"))
                .isEqualTo("OK");
        assertThat(new Caller(near).call("AUTH", "shop", "pw")).isEqualTo("OK");
        assertThat(new Caller(far).call("AUTH", "shop", "pw")).isEqualTo("OK");
    }
}
