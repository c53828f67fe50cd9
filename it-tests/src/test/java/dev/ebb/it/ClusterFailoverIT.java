package dev.ebb.it;

import static dev.ebb.it.harness.LocalCluster.assertFails;
import static dev.ebb.it.harness.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.it.harness.LocalCluster;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Programs;
import dev.ebb.lab.cluster.Loopback;
import dev.ebb.resp.Reply;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Kills, restarts and promotions, by hand and by Sentinels. */
class ClusterFailoverIT {
    @RegisterExtension
    @Order(1)
    final Processes processes = new Processes();

    @RegisterExtension
    @Order(2)
    final LocalCluster cluster = new LocalCluster(processes);

    @Test
    void aKilledPrimaryRejoinsAsAReplicaWithItsDirectives() throws IOException {
        cluster.run("up", "--maxmemory-policy", "allkeys-lru");

        cluster.run("kill", "node-1");
        assertFails(cluster.attempt("promote", "1"), "node-1 cannot be promoted: it is down");
        assertThat(cluster.run("promote", "2")).contains("node-1 is out of reach", "node-3 is a replica of node-2");
        cluster.call(2, "SET", "cart", "full");
        cluster.awaitValue(3, "cart", "full");

        assertThat(cluster.run("restart", "1")).startsWith("node-1 is a replica of node-2");
        cluster.awaitValue(1, "cart", "full");
        assertThat(cluster.call(1, "CONFIG", "GET", "maxmemory-policy"))
                .isEqualTo(Reply.bulks("maxmemory-policy", "allkeys-lru"));

        long pid = cluster.info(2).number("process_id");
        assertThat(cluster.run("restart", "2")).isEqualTo("node-2 is the primary\n");
        assertThat(cluster.info(2).number("process_id")).isNotEqualTo(pid);
        assertThat(cluster.call(2, "APPEND", "cart", "er")).isEqualTo(Reply.integer(6));
        cluster.awaitValue(1, "cart", "fuller");
    }

    @Tag("soak")
    @Test
    void upStartsWithTheLastPrimaryThoughAFormerOneOutlivedIt() throws IOException {
        cluster.run("up", "--replicas", "1");
        cluster.run("partition", "1");
        cluster.run("promote", "2");
        cluster.call(1, "SET", "owner", "former");
        cluster.call(2, "SET", "owner", "last");
        assertThat(cluster.attempt("status").out()).contains("node-1 takes writes, but node-2 has replaced it");
        cluster.run("kill", "2");

        cluster.down();

        assertFails(cluster.attempt("up", "--replicas", "0"), "node-2 was the primary last");
        assertThat(cluster.run("up", "--replicas", "1")).contains("node-2  primary");
        assertThat(cluster.call(1, "GET", "owner")).isEqualTo(Reply.bulk("last"));
    }

    @Tag("soak")
    @Test
    void sentinelsReplaceAPrimaryThatIsCutOffAndUpRemembersAfterACrash() throws IOException {
        requireSentinel();
        cluster.run("up", "--sentinel", "--replicas", "1");

        cluster.run("partition", "1");
        assertFails(cluster.attempt("promote", "1"), "node-1 is cut off from the Sentinels");
        awaitChoiceOfSentinels("node-2");
        cluster.call(2, "SET", "cart", "full");
        cluster.roster().members().forEach(LocalCluster::kill);

        assertThat(cluster.run("up", "--replicas", "1")).contains("node-2  primary");
        assertThat(cluster.call(1, "GET", "cart")).isEqualTo(Reply.bulk("full"));
    }

    @Tag("soak")
    @Test
    void sentinelsWatchAPromotedNodeAndCanReplaceIt() throws IOException {
        requireSentinel();
        cluster.run("up", "--sentinel", "--replicas", "1", "--requirepass", "a \"secret\"\nport 1");

        cluster.run("promote", "2");
        awaitChoiceOfSentinels("node-2");
        assertThat(cluster.run("status")).containsPattern("sentinel-3 +127.0.0.1:" + cluster.port(5) + " .* running");

        cluster.run("kill", "2");
        awaitChoiceOfSentinels("node-1");
        assertThat(cluster.run("restart", "2")).startsWith("node-2 is a replica of node-1");
        cluster.down();
    }

    private static void requireSentinel() {
        Programs.onPath("redis-server");
    }

    private void awaitChoiceOfSentinels(String node) throws IOException {
        Reply address =
                Reply.bulks(Loopback.HOST, Integer.toString(cluster.roster().linkPort(node)));
        for (int sentinel : List.of(3, 4, 5)) {
            await("the Sentinels to name " + node)
                    .until(() -> cluster.call(sentinel, "SENTINEL", "GET-MASTER-ADDR-BY-NAME", "ebb")
                            .equals(address));
        }
    }
}
