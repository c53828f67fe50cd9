package dev.ebb.lab.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ebb.lab.client.Info;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * One attempt to start a cluster. It ends with every node ready or with none running.
 *
 * <p>An interrupt undoes it from another thread. Starting and undoing share one lock, so no node can start unseen
 * after the others have been stopped.
 */
final class Startup {
    private static final Duration READY_PATIENCE = Duration.ofMinutes(1);
    private static final Duration STOP_PATIENCE = Duration.ofSeconds(10);
    private static final int LOG_LINES_SHOWN = 10;

    private final ClusterFolder folder;
    private final ClusterPlan plan;
    private final Consumer<String> progress;
    private final List<Launched> launched = new ArrayList<>();
    private State state = State.STARTING;

    private enum State {
        STARTING,
        STARTED,
        UNDONE
    }

    /** A node's log is appended to, so this run's part begins at {@code logStart}. */
    private record Launched(Node node, Process process, long logStart) {}

    Startup(ClusterFolder folder, ClusterPlan plan, Consumer<String> progress) {
        this.folder = folder;
        this.plan = plan;
        this.progress = progress;
    }

    List<Node> run() throws IOException {
        var onInterrupt = new Thread(this::interrupt);
        Runtime.getRuntime().addShutdownHook(onInterrupt);
        try {
            // The primary goes first, so that a bad directive fails once, and replicas connect at their first try.
            awaitReady(launch(0));
            List<Launched> replicas = new ArrayList<>();
            for (int index = 1; index < plan.size(); index++) {
                replicas.add(launch(index));
            }
            for (Launched replica : replicas) {
                awaitReady(replica);
            }
            return commit();
        } finally {
            undo();
            removeHook(onInterrupt);
        }
    }

    private static void removeHook(Thread hook) {
        try {
            Runtime.getRuntime().removeShutdownHook(hook);
        } catch (IllegalStateException e) {
            // The JVM is shutting down, and the hook has the last word.
        }
    }

    private synchronized Launched launch(int index) throws IOException {
        checkNotInterrupted();
        String name = "node-" + (index + 1);
        Path data = Files.createDirectories(folder.dataOf(name));
        var log = folder.logOf(name).toFile();
        long logStart = log.length();
        progress.accept("Starting " + name + " on port " + plan.port(index));
        Process process = new ProcessBuilder(plan.command(index, data))
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log))
                .start();
        var node = new Launched(
                new Node(name, plan.port(index), plan.password(), ProcessId.of(process)), process, logStart);
        launched.add(node);
        // At once, so that "down" finds the node even if this process is killed.
        folder.writeNodes(nodes());
        process.getOutputStream().close();
        return node;
    }

    private void awaitReady(Launched starting) throws IOException {
        Node node = starting.node();
        // A large data set takes as long as it takes; only a node that does nothing runs out of time.
        while (!Polling.until(
                () -> !starting.process().isAlive()
                        || node.info().filter(Startup::isReady).isPresent(),
                READY_PATIENCE)) {
            if (node.info().filter(Startup::isLoading).isEmpty()) {
                throw failure(starting, "was not ready after " + READY_PATIENCE.toSeconds() + " seconds");
            }
            progress.accept(node.name() + " is still loading its data");
        }
        if (!starting.process().isAlive()) {
            throw failure(starting, "exited with status " + starting.process().exitValue());
        }
    }

    private static boolean isReady(Info info) {
        return !isLoading(info) && (info.says("role", "master") || info.says("master_link_status", "up"));
    }

    private static boolean isLoading(Info info) {
        return info.says("loading", "1") || info.says("master_sync_in_progress", "1");
    }

    private synchronized ClusterException failure(Launched failed, String what) throws IOException {
        checkNotInterrupted();
        Path log = folder.logOf(failed.node().name());
        try (InputStream input = Files.newInputStream(log)) {
            input.skipNBytes(failed.logStart());
            List<String> lines = new String(input.readAllBytes(), UTF_8).lines().toList();
            String tail = String.join("\n", lines.subList(Math.max(0, lines.size() - LOG_LINES_SHOWN), lines.size()));
            return new ClusterException(failed.node().name() + " " + what + ", so the cluster was not started. From "
                    + log + ":\n" + tail.indent(2).stripTrailing());
        }
    }

    private synchronized List<Node> commit() {
        checkNotInterrupted();
        state = State.STARTED;
        return nodes();
    }

    private synchronized void interrupt() {
        // Ctrl-C reaches the nodes too, so their exit may have undone the start already.
        if (state != State.STARTED) {
            undo();
            progress.accept("Interrupted: no node is left running");
        }
    }

    private synchronized void undo() {
        if (state != State.STARTING) {
            return;
        }
        state = State.UNDONE;
        for (Launched each : launched) {
            each.process().destroy();
        }
        for (Launched each : launched) {
            if (!Polling.until(() -> !each.process().isAlive(), STOP_PATIENCE)) {
                each.process().destroyForcibly().onExit().join();
            }
        }
        try {
            folder.forgetNodes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void checkNotInterrupted() {
        if (state == State.UNDONE) {
            throw new ClusterException("the cluster was not started.");
        }
    }

    private List<Node> nodes() {
        return launched.stream().map(Launched::node).toList();
    }
}
