package dev.ebb.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.client.Client;
import dev.ebb.client.Info;
import dev.ebb.lab.cluster.Cluster;
import dev.ebb.lab.cluster.ClusterProcess;
import dev.ebb.lab.cluster.Loopback;
import dev.ebb.lab.cluster.Roster;
import dev.ebb.resp.Reply;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** {@code ebb cluster} with a folder and ports of its own. Register it after {@link Processes}, to end before it. */
public final class LocalCluster implements AfterEachCallback {
    private static final int USUAL_PORTS = 6;

    /** These start no process, so they can run in the test's JVM. */
    private static final Set<String> READING_SUBCOMMANDS = Set.of("status", "logs");

    private final Processes processes;
    private final Path folder;
    private final int firstPort;
    private final int ports;

    public LocalCluster(Processes processes) {
        this(processes, USUAL_PORTS);
    }

    /** @param ports how many nodes and Sentinels it may have */
    public LocalCluster(Processes processes, int ports) {
        this.processes = processes;
        this.ports = ports;
        this.firstPort = processes.freePorts(ports);
        this.folder = processes.newFolder().resolve("a cluster's folder");
    }

    public Path folder() {
        return folder;
    }

    /** Nodes count from 1, and Sentinels come after them. */
    public int port(int node) {
        return firstPort + node - 1;
    }

    public List<String> command(String subcommand, String... arguments) {
        return Programs.ebb(words(subcommand, arguments));
    }

    public Outcome attempt(String subcommand, String... arguments) {
        return READING_SUBCOMMANDS.contains(subcommand)
                ? EmbeddedTool.run(words(subcommand, arguments))
                : processes.run(command(subcommand, arguments));
    }

    /** Runs a subcommand that has to succeed, and returns its output. */
    public String run(String subcommand, String... arguments) {
        Outcome outcome = attempt(subcommand, arguments);
        assertThat(outcome.status()).as("%s%s", outcome.out(), outcome.err()).isZero();
        return outcome.out();
    }

    public Reply call(int node, String... command) throws IOException {
        try (var client = Client.connect(Loopback.HOST, port(node), Patience.LIMIT)) {
            return client.call(command);
        }
    }

    public Info info(int node) throws IOException {
        return Info.parse(call(node, "INFO").text());
    }

    public void awaitValue(int node, String key, String value) {
        Patience.await(key + " to be " + value + " on node-" + node)
                .ignoreExceptionsInstanceOf(IOException.class)
                .until(() -> call(node, "GET", key).equals(Reply.bulk(value)));
    }

    public Roster roster() throws IOException {
        return new Cluster(folder, line -> {}).roster();
    }

    /** Runs {@code down}, and checks that it leaves nothing. */
    public void down() throws IOException {
        List<ClusterProcess> members = roster().members();
        assertThat(run("down")).startsWith("The cluster is down");
        assertThat(members).noneMatch(ClusterProcess::isRunning);
        assertNothingRuns();
    }

    public void assertNothingRuns() {
        Child.awaitStartsUnderWay();
        assertThat(IntStream.range(firstPort, firstPort + ports)).allMatch(Loopback::isFree);
        assertThat(folder.resolve("nodes.properties")).doesNotExist();
        assertThat(ProcessHandle.allProcesses().flatMap(process -> process.info().commandLine().stream()))
                .noneMatch(line -> line.contains(folder.toString()));
    }

    public static void assertFails(Outcome outcome, String... message) {
        assertThat(outcome.err()).contains(message).doesNotContain("\tat ");
        assertThat(outcome.status()).isOne();
    }

    /** Kills a member without {@code ebb cluster}, so the cluster's files do not record it. */
    public static void kill(ClusterProcess member) {
        member.handle().ifPresent(ProcessHandle::destroyForcibly);
        Patience.await(member.name() + " to end").until(() -> !member.isRunning());
    }

    @Override
    public void afterEach(ExtensionContext context) throws IOException {
        roster().members().forEach(LocalCluster::kill);
    }

    private String[] words(String subcommand, String... arguments) {
        List<String> words = new ArrayList<>(List.of("cluster", subcommand, "--dir", folder.toString()));
        words.addAll(List.of(arguments));
        if (subcommand.equals("up")) {
            words.addAll(List.of("--port", Integer.toString(firstPort)));
        }
        return words.toArray(String[]::new);
    }
}
