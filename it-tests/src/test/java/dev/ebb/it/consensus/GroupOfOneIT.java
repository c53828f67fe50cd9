package dev.ebb.it.consensus;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Server;
import dev.ebb.it.harness.Trio;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The manual's "A group of one", on Ratis. */
class GroupOfOneIT {
    @RegisterExtension
    final Processes processes = new Processes();

    /** The election time-out is as long as the harness waits for a leader. */
    @Test
    void itLeadsAtOnceAndACleanStopKeepsWhatItAcknowledgedEarly() throws IOException {
        Trio one = new Trio(processes, 1, "--consensus-election-timeout", "60000", "--consensus-acknowledge", "leader")
                .start();
        Server node = one.leader();
        IntStream.range(0, 100).forEach(i -> node.client().incr("n"));
        one.stop(node);

        int metricsPort = processes.freePort();
        one.launch(node, "--metrics-port", Integer.toString(metricsPort));

        assertThat(one.leader().client().get("n")).isEqualTo("100");
        assertThat(statusOf("http://127.0.0.1:" + metricsPort + "/ready")).isEqualTo(200);
    }

    @Tag("soak")
    @Test
    void itGrowsToThreeWhileItServesAndThenNeedsTheWholeList() {
        Trio group = new Trio(processes, 1).start();
        Server first = group.leader();
        first.client().set("k", "v");

        List.of(group.add(), group.add()).forEach(group::launch);
        group.awaitWhole();
        group.stop(first);
        assertThat(group.leader().client().get("k")).isEqualTo("v");

        assertThat(group.launch(first, "--consensus-peers", group.peerOf(first)).awaitExit())
                .isOne();
        assertThat(first.log()).contains("its log is that of a larger group");
        group.launch(first);
        group.awaitWhole();
    }

    private static int statusOf(String url) throws IOException {
        HttpURLConnection connection =
                (HttpURLConnection) URI.create(url).toURL().openConnection();
        try {
            return connection.getResponseCode();
        } finally {
            connection.disconnect();
        }
    }
}
