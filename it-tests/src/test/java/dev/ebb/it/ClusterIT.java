package dev.ebb.it;

import static dev.ebb.it.harness.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.it.harness.Child;
import dev.ebb.it.harness.Outcome;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Programs;
import dev.ebb.lab.client.Client;
import dev.ebb.lab.cluster.Cluster;
import dev.ebb.lab.cluster.Loopback;
import dev.ebb.lab.cluster.Node;
import dev.ebb.resp.Reply;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ClusterIT {
    @RegisterExtension
    final Processes processes = new Processes();

    private final Path folder = processes.newFolder().resolve("a cluster's folder");
    private final int port = Loopback.freePorts(3);

    @AfterEach
    void killTheNodes() throws IOException {
        nodes().stream().filter(Node::isRunning).forEach(ClusterIT::kill);
    }

    @Test
    void aClusterReplicatesReportsAndKeepsItsDataWhileDown() throws IOException {
        Outcome up = processes.run(up("--maxmemory-policy", "allkeys-lru"));
        assertThat(up.status()).as(up.err()).isZero();
        assertThat(up.out()).contains("primary  127.0.0.1:" + port, "replica  127.0.0.1:" + (port + 2));
        assertThat(processes.run(cluster("status")).status()).isZero();
        assertThat(call(port + 2, "CONFIG", "GET", "maxmemory-policy"))
                .isEqualTo(Reply.bulks("maxmemory-policy", "allkeys-lru"));

        call(port, "SET", "cart", "full");
        await("the replicas to catch up")
                .untilAsserted(() -> assertThat(processes.run(cluster("status")).out())
                        .containsPattern("node-1 .* primary +[1-9]\\d* +- +1\n")
                        .containsPattern("node-2 .* replica +[1-9]\\d* +0 +1\n")
                        .containsPattern("node-3 .* replica +[1-9]\\d* +0 +1\n"));

        assertThat(processes.run(cluster("down")).out()).startsWith("The cluster is down");
        assertNothingRuns();
        assertThat(folder.resolve("node-1/appendonlydir")).isNotEmptyDirectory();

        startWithOneReplica();
        assertThat(call(port + 1, "GET", "cart")).isEqualTo(Reply.bulk("full"));
    }

    @Test
    void aClusterWithAPasswordReplicatesAndAsksForIt() throws IOException {
        Outcome up = processes.run(up("--requirepass", "secret"));

        assertThat(up.status()).as(up.err()).isZero();
        assertThatThrownBy(() -> call(port + 2, "GET", "cart")).hasMessageContaining("NOAUTH");
        assertThat(processes.run(cluster("status")).status()).isZero();
        assertThat(processes.run(cluster("down")).status()).isZero();
        assertNothingRuns();
    }

    @Test
    void thePrintedCommandsShowAnExpiredKeyOnAReplica() {
        List<String> commands = startWithOneReplica()
                .out()
                .lines()
                .dropWhile(line -> !line.equals("Try:"))
                .filter(line -> line.startsWith("  "))
                .toList();

        Outcome outcome = processes.run(List.of("sh", "-ec", String.join("\n", commands)));

        assertThat(outcome.out()).startsWith("OK\nhello\nNODE").contains("\nOK\nOK\n1234\n\n\nOK\nThe cluster is down");
        assertNothingRuns();
    }

    @Test
    void aSecondUpLeavesTheFirstClusterAlone() throws IOException {
        startWithOneReplica();

        assertFails(processes.run(up()), "a cluster is already running in " + folder);
        assertThat(nodes()).hasSize(2).allMatch(Node::isRunning);
    }

    @Test
    void aTakenPortIsNamedAndNothingStarts() throws IOException {
        try (var taken = new ServerSocket(port + 2, 1, InetAddress.getByName(Loopback.HOST))) {
            assertFails(processes.run(up()), "port " + taken.getLocalPort() + " is not free");
        }
        assertNothingRuns();
    }

    @Test
    void aBadDirectiveIsShownFromTheNodesLog() {
        assertFails(processes.run(up("--maxmemory", "plenty")), "node-1 exited with status 1", "plenty");
        assertNothingRuns();
    }

    @Test
    void aReplicaThatCannotStartTakesTheOtherNodesDown() throws IOException {
        Files.createDirectories(folder);
        Files.createFile(folder.resolve("node-3"));

        assertFails(processes.run(up()), folder.resolve("node-3").toString());
        assertNothingRuns();
    }

    @Test
    void anInterruptedUpLeavesNothingRunning() throws IOException {
        // The nodes listen where "up" does not look, so it keeps waiting.
        Child up = processes.spawn(up("--bind", "127.0.0.2"));
        await("the primary to start").until(() -> !nodes().isEmpty());
        List<Node> started = nodes();

        // The JVM treats it as it does Ctrl-C's SIGINT, which a build run in the background would ignore.
        up.signal("TERM");

        assertThat(up.finish().err()).contains("Interrupted: no node is left running");
        assertThat(started).noneMatch(Node::isRunning);
        assertNothingRuns();
    }

    @Test
    void statusShowsANodeThatHasDied() throws IOException {
        startWithOneReplica();

        kill(nodes().get(0));

        await("the replica to notice").untilAsserted(() -> {
            Outcome status = processes.run(cluster("status"));
            assertThat(status.out()).containsPattern("node-1 .* down ").containsPattern("node-2 .* unlinked ");
            assertThat(status.status()).isOne();
        });
    }

    @Test
    void downSparesAStrangerThatHasANodesPid() throws IOException {
        Child stranger = processes.spawn(List.of("cat"));
        Files.createDirectories(folder);
        Files.writeString(folder.resolve("nodes.properties"), """
                nodes=node-1
                node-1.port=%d
                node-1.pid=%d
                node-1.started=2020-01-01T00:00:00Z
                """.formatted(port, stranger.pid()));

        assertThat(processes.run(cluster("down")).out()).startsWith("No cluster is running");
        assertThat(stranger.type("alive").finish()).isEqualTo(Outcome.success("alive"));
    }

    private Outcome startWithOneReplica() {
        Outcome up = processes.run(up("--replicas", "1"));
        assertThat(up.status()).as(up.err()).isZero();
        return up;
    }

    private List<String> up(String... arguments) {
        List<String> command = new ArrayList<>(cluster("up"));
        command.addAll(List.of(arguments));
        command.addAll(List.of("--port", Integer.toString(port)));
        return command;
    }

    private List<String> cluster(String subcommand) {
        return Programs.ebb("cluster", subcommand, "--dir", folder.toString());
    }

    private List<Node> nodes() throws IOException {
        return new Cluster(folder).nodes();
    }

    private void assertNothingRuns() {
        assertThat(IntStream.range(port, port + 3)).allMatch(Loopback::isFree);
        assertThat(folder.resolve("nodes.properties")).doesNotExist();
    }

    private static void assertFails(Outcome outcome, String... message) {
        assertThat(outcome.err()).contains(message).doesNotContain("\tat ");
        assertThat(outcome.status()).isOne();
    }

    private static void kill(Node node) {
        ProcessHandle.of(node.pid()).ifPresent(ProcessHandle::destroyForcibly);
        await(node.name() + " to end").until(() -> !node.isRunning());
    }

    private static Reply call(int nodePort, String... command) throws IOException {
        try (var client = Client.connect(Loopback.HOST, nodePort, Duration.ofMinutes(1))) {
            return client.call(command);
        }
    }
}
