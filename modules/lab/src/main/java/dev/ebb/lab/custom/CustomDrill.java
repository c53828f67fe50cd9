package dev.ebb.lab.custom;

import dev.ebb.client.Polling;
import dev.ebb.client.ShutdownHook;
import dev.ebb.lab.cluster.Cluster;
import dev.ebb.lab.cluster.ClusterPlan;
import dev.ebb.lab.cluster.Loopback;
import dev.ebb.lab.judge.Judgement;
import dev.ebb.lab.rig.Rig;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/**
 * Runs the user's clients on a cluster in a temporary folder, causes the faults of a schedule, and judges what the clients
 * have printed. No process or temporary file outlasts it, even after Ctrl-C.
 */
public final class CustomDrill {
    public static final String NAME = "custom";

    private static final Duration INTERRUPT_PATIENCE = Duration.ofSeconds(3);

    private final CustomPlan plan;
    private final Consumer<String> progress;
    private final Path folder;
    private final Cluster cluster;
    private final ClientFleet clients;
    private final RunReview review;
    private final RunNotes notes = new RunNotes();
    private volatile boolean isInterrupted;

    /** Whether the drill's own thread is past the point where it could start a process. */
    private volatile boolean isOver;

    private CustomDrill(CustomPlan plan, Consumer<String> progress) throws IOException {
        this.plan = plan;
        this.progress = line -> {
            if (!isInterrupted) {
                progress.accept(line);
            }
        };
        folder = Files.createTempDirectory("ebb-drill-");
        cluster = new Cluster(folder, line -> {});
        clients = new ClientFleet(plan, folder);
        review = new RunReview(plan, folder, clients, notes);
    }

    /** @throws IOException if the run cannot start, or a client prints a bad line */
    public static CustomResult run(CustomPlan plan, Consumer<String> progress) throws IOException {
        var drill = new CustomDrill(plan, progress);
        ShutdownHook onInterrupt = ShutdownHook.add(drill::interrupt);
        try {
            return drill.run();
        } finally {
            drill.isOver = true;
            if (drill.isInterrupted) {
                // The hook ends the JVM. What failed after Ctrl-C is no news, and half a run gets no verdict.
                Rig.pass(Duration.ofMinutes(1));
            }
            drill.cleanUp();
            onInterrupt.remove();
        }
    }

    private CustomResult run() throws IOException {
        ClusterPlan shape = plan.cluster();
        int addedNodes = plan.schedule().addedShards() * (1 + shape.replicas());
        progress.accept("Starting the servers");
        cluster.up(shape.startingAt(Loopback.freePorts(shape.servers() + addedNodes)));
        ScheduleRunner runner;
        try (var links = new ClientLinks()) {
            links.open(
                    plan.schedule().clientsWithLinkFaults(),
                    cluster.roster(),
                    cluster.roster().nodes().size() + addedNodes);
            runner = new ScheduleRunner(plan, clients, new ClusterActions(plan, cluster, clients, links), () -> false);
            runner.run(notes, progress);
        }
        Duration length = runner.elapsed();
        killAll();
        Judgement judgement = review.judge(runner, length, List.of());
        return new CustomResult(plan, runner.records(), notes.notes(), judgement, null);
    }

    /** The drill's own thread may be about to start a server, so this goes on killing until that thread has given up. */
    private void interrupt() {
        isInterrupted = true;
        Polling.until(
                () -> {
                    killAll();
                    return isOver;
                },
                INTERRUPT_PATIENCE);
        try {
            cleanUp();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The data is thrown away, so no server needs time to save it. */
    private void killAll() {
        try {
            clients.close();
            cluster.killAll();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private synchronized void cleanUp() throws IOException {
        killAll();
        review.deleteFolder();
    }
}
