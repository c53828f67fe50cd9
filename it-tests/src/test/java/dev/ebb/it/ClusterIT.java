package dev.ebb.it;

import static dev.ebb.it.harness.LocalCluster.assertFails;
import static dev.ebb.it.harness.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.it.harness.Child;
import dev.ebb.it.harness.LocalCluster;
import dev.ebb.it.harness.Outcome;
import dev.ebb.it.harness.Processes;
import dev.ebb.lab.cluster.ClusterProcess;
import dev.ebb.lab.cluster.Loopback;
import dev.ebb.resp.Reply;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Starting, showing and stopping a cluster. */
class ClusterIT {
    @RegisterExtension
    @Order(1)
    final Processes processes = new Processes();

    @RegisterExtension
    @Order(2)
    final LocalCluster cluster = new LocalCluster(processes);

    private final Path folder = cluster.folder();

    @Test
    void aClusterReplicatesReportsAndKeepsItsDataWhileDown() throws IOException {
        assertThat(cluster.run("up", "--maxmemory-policy", "allkeys-lru"))
                .contains("primary  127.0.0.1:" + cluster.port(1), "replica  127.0.0.1:" + cluster.port(3));
        cluster.run("status");
        assertThat(cluster.call(3, "CONFIG", "GET", "maxmemory-policy"))
                .isEqualTo(Reply.bulks("maxmemory-policy", "allkeys-lru"));

        cluster.call(1, "SET", "cart", "full");
        await("the replicas to catch up")
                .untilAsserted(() -> assertThat(cluster.run("status"))
                        .containsPattern("node-1 .* primary +[1-9]\\d* +- +1\n")
                        .containsPattern("node-2 .* replica +[1-9]\\d* +0 +1\n")
                        .containsPattern("node-3 .* replica +[1-9]\\d* +0 +1\n"));

        cluster.down();
        assertThat(folder.resolve("node-1/appendonlydir")).isNotEmptyDirectory();

        startWithOneReplica();
        assertThat(cluster.call(2, "GET", "cart")).isEqualTo(Reply.bulk("full"));
    }

    @Tag("soak")
    @Test
    void eachNodeHasAPortForMetricsAndKeepsItInARestart() throws IOException {
        int first = processes.freePorts(2);
        cluster.run("up", "--replicas", "1", "--metrics-port", Integer.toString(first));

        cluster.run("restart", "2");

        assertThat(cluster.call(2, "CONFIG", "GET", "metrics-port"))
                .isEqualTo(Reply.bulks("metrics-port", Integer.toString(first + 1)));
        assertThat(cluster.run("status")).containsPattern("node-2 .* " + (first + 1) + "\n");
        assertThat(cluster.run("status", "--json")).contains("\"metrics_port\":" + first);
        cluster.down();
    }

    @Tag("soak")
    @Test
    void aClusterWithAPasswordReplicatesAndAsksForIt() throws IOException {
        cluster.run("up", "--requirepass", "secret");

        assertThatThrownBy(() -> cluster.call(3, "GET", "cart")).hasMessageContaining("NOAUTH");
        cluster.run("status");
        cluster.down();
    }

    @Test
    void thePrintedCommandsShowAnExpiredKeyOnAReplica() {
        List<String> commands = startWithOneReplica()
                .lines()
                .dropWhile(line -> !line.equals("Try:"))
                .filter(line -> line.startsWith("  "))
                .toList();

        List<Outcome> outcomes = commands.stream()
                .map(command -> processes.run(List.of("sh", "-c", command)))
                .toList();

        assertThat(outcomes).extracting(Outcome::status).containsOnly(0);
        assertThat(outcomes.stream().map(Outcome::out).collect(Collectors.joining()))
                .startsWith("OK\nhello\nNODE")
                .contains("\nOK\nOK\n1234\n\n\nOK\nThe cluster is down");
        cluster.assertNothingRuns();
    }

    @Tag("soak")
    @Test
    void aSecondUpLeavesTheFirstClusterAlone() throws IOException {
        startWithOneReplica();

        assertFails(cluster.attempt("up"), "a cluster is already running in " + folder);
        assertThat(cluster.roster().nodes()).hasSize(2);
        assertThat(cluster.roster().members()).allMatch(ClusterProcess::isRunning);
    }

    @Test
    void aTakenPortIsNamedAndNothingStarts() throws IOException {
        try (var taken = new ServerSocket(cluster.port(3), 1, InetAddress.getByName(Loopback.HOST))) {
            assertFails(cluster.attempt("up"), "port " + taken.getLocalPort() + " is not free");
        }
        cluster.assertNothingRuns();
    }

    @Test
    void aBadDirectiveIsShownFromTheNodesLog() {
        assertFails(cluster.attempt("up", "--maxmemory", "plenty"), "node-1 exited with status 1", "plenty");
        cluster.assertNothingRuns();
    }

    @Tag("soak")
    @Test
    void aReplicaThatCannotStartTakesTheOtherNodesDown() throws IOException {
        Files.createDirectories(folder);
        Files.createFile(folder.resolve("node-3"));

        assertFails(cluster.attempt("up"), folder.resolve("node-3").toString());
        cluster.assertNothingRuns();
    }

    @Tag("soak")
    @Test
    void anInterruptedUpLeavesNothingRunning() throws IOException {
        // The nodes listen where "up" does not look, so it keeps waiting.
        Child up = processes.spawn(cluster.command("up", "--bind", "127.0.0.2"));
        await("the primary to start")
                .until(() -> cluster.roster().nodes().stream().anyMatch(ClusterProcess::isRunning));
        List<ClusterProcess> started = cluster.roster().members();

        // The JVM treats it as it does Ctrl-C's SIGINT, which a build run in the background would ignore.
        up.signal("TERM");

        assertThat(up.finish().err()).contains("Interrupted: no node is left running");
        assertThat(started).noneMatch(ClusterProcess::isRunning);
        cluster.assertNothingRuns();
    }

    @Tag("soak")
    @Test
    void statusShowsANodeThatHasDied() throws IOException {
        startWithOneReplica();

        LocalCluster.kill(cluster.roster().member("node-1"));

        await("the replica to notice").untilAsserted(() -> {
            Outcome status = cluster.attempt("status");
            assertThat(status.out()).containsPattern("node-1 .* down ").containsPattern("node-2 .* unlinked ");
            assertThat(status.status()).isOne();
        });
    }

    @Test
    void logsAreNamedFollowedAndKeptAfterDown() throws IOException {
        cluster.run("up", "--replicas", "0");
        Path log = folder.resolve("node-1.log");
        Child follower = processes.spawn(cluster.command("logs", "1", "--follow"));
        await("the log so far").until(() -> follower.out().equals(Files.readString(log)));
        String beforeDown = follower.out();

        cluster.run("down");

        await("the log's end").until(() -> follower.out().equals(Files.readString(log)));
        assertThat(follower.out()).hasSizeGreaterThan(beforeDown.length());
        assertThat(cluster.run("logs"))
                .contains("node-1 | " + Files.readAllLines(log).get(0), "\nproxy | ");
        assertFails(cluster.attempt("logs", "../node-1"), "expected one of node-1, proxy, not '../node-1'");
    }

    @Test
    void withoutAClusterCommandsSaySoAndCreateNothing() {
        assertFails(cluster.attempt("heal"), "no cluster is running in " + folder);
        assertFails(cluster.attempt("logs"), "there are no logs in " + folder);
        Outcome status = cluster.attempt("status", "--json");

        assertThat(status.out()).startsWith("{\"healthy\":false,\"primary\":null,\"nodes\":[],");
        assertThat(status.status()).isOne();
        assertThat(folder).doesNotExist();
    }

    @Test
    void aStrangerThatHasANodesPidIsSpared() throws IOException {
        Child stranger = processes.spawn(List.of("cat"));
        Files.createDirectories(folder);
        Files.writeString(folder.resolve("nodes.properties"), """
                nodes=node-1
                node-1.port=%d
                node-1.pid=%d
                node-1.started=2020-01-01T00:00:00Z
                """.formatted(cluster.port(1), stranger.pid()));

        assertFails(cluster.attempt("kill", "1"), "node-1 is not running");
        assertFails(cluster.attempt("pause", "1"), "node-1 is not running");
        assertThat(cluster.run("down")).startsWith("No cluster is running");
        assertThat(stranger.type("alive").finish()).isEqualTo(Outcome.success("alive"));
    }

    private String startWithOneReplica() {
        return cluster.run("up", "--replicas", "1");
    }
}
