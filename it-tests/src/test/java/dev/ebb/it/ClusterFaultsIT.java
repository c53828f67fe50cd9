package dev.ebb.it;

import static dev.ebb.it.harness.LocalCluster.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.client.Client;
import dev.ebb.it.harness.LocalCluster;
import dev.ebb.it.harness.Outcome;
import dev.ebb.it.harness.Patience;
import dev.ebb.it.harness.Processes;
import dev.ebb.lab.cluster.Loopback;
import dev.ebb.resp.Reply;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Partitions, delays and pauses. */
class ClusterFaultsIT {
    @RegisterExtension
    @Order(1)
    final Processes processes = new Processes();

    @RegisterExtension
    @Order(2)
    final LocalCluster cluster = new LocalCluster(processes);

    @Test
    void aPartitionHoldsWritesBackUntilItHealsEvenIfTheProxyDies() throws IOException {
        cluster.run("up");
        assertFails(cluster.attempt("partition", "1", "2", "3"), "nothing on the other side");
        assertFails(cluster.attempt("partition", "4"), "expected one of node-1, node-2, node-3, not '4'");
        cluster.run("partition", "2");

        assertThat(cluster.run("partition", "node-3")).isEqualTo("Cut node-3 off from node-1, node-2\n");
        cluster.call(1, "SET", "cart", "full");
        cluster.awaitValue(2, "cart", "full");
        assertThat(cluster.call(3, "EXISTS", "cart")).isEqualTo(Reply.integer(0));

        LocalCluster.kill(cluster.roster().member("proxy"));
        Outcome status = cluster.attempt("status");
        assertThat(status.out()).containsPattern("cut +node-1 +node-3\n").contains("The proxy is down");
        assertThat(status.status()).isOne();

        cluster.run("restart", "2");
        cluster.call(1, "SET", "cart", "paid");
        cluster.awaitValue(2, "cart", "paid");
        assertThat(cluster.call(3, "EXISTS", "cart")).isEqualTo(Reply.integer(0));

        cluster.run("kill", "proxy");
        cluster.run("heal");
        cluster.awaitValue(3, "cart", "paid");
    }

    @Test
    void aDelayHoldsOneNodesWritesAndSparesClients() throws IOException {
        cluster.run("up");
        assertFails(cluster.attempt("delay", "-1"), "a delay must be from 0 to 600000 ms, not -1");

        cluster.run("delay", "600000", "3");
        try (var client = Client.connect(Loopback.HOST, cluster.roster().linkPort("node-3"), Patience.LIMIT)) {
            assertThat(client.call("PING").text()).isEqualTo("PONG");
        }
        cluster.call(1, "SET", "cart", "full");
        cluster.awaitValue(2, "cart", "full");

        assertThat(cluster.run("status", "--json"))
                .startsWith("{\"healthy\":true,\"primary\":\"node-1\",\"nodes\":[{\"name\":\"node-1\",")
                .containsPattern("""
                        \\{"name":"node-3","host":"127.0.0.1","port":%d,"pid":\\d+,"link_port":\\d+,"metrics_port":null,\
                        "role":"replica",\
                        "follows":"node-1","offset":\\d+,"lag_bytes":[1-9]\\d*,"keys":0}],"sentinels":\\[],\
                        "proxy":\\{"pid":\\d+,"state":"running"}""".formatted(cluster.port(3)))
                .endsWith("""
                        "faults":[{"kind":"delay","between":["node-1","node-3"],"delay_ms":600000},\
                        {"kind":"delay","between":["node-2","node-3"],"delay_ms":600000}]}
                        """);

        cluster.run("delay", "0");
        cluster.awaitValue(3, "cart", "full");
    }

    @Test
    void aPausedNodeAnswersOnceItIsResumed() throws IOException {
        cluster.run("up", "--replicas", "0");

        cluster.run("pause", "1");
        try (var client = Client.connect(Loopback.HOST, cluster.port(1), Duration.ofMillis(200))) {
            assertThatThrownBy(() -> client.call("PING")).isInstanceOf(SocketTimeoutException.class);
        }
        assertThat(cluster.attempt("status").out()).containsPattern("node-1 .* paused ");

        cluster.run("resume", "1");
        assertThat(cluster.run("status")).containsPattern("node-1 .* primary ");
    }

    @Tag("soak")
    @Test
    void downEndsEveryFaultAndLosesNothing() throws IOException {
        cluster.run("up", "--replicas", "1");
        cluster.run("partition", "1");
        cluster.call(1, "SET", "cart", "full");
        cluster.run("pause", "1", "2", "proxy");

        cluster.down();

        cluster.run("up", "--replicas", "1");
        assertThat(cluster.run("status")).doesNotContain("FAULT");
        assertThat(cluster.call(2, "GET", "cart")).isEqualTo(Reply.bulk("full"));
    }
}
