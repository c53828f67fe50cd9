package dev.ebb.lab.cluster;

import dev.ebb.client.Polling;
import dev.ebb.client.ShutdownHook;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * One attempt to start a cluster. It ends with every member ready or with none running.
 *
 * <p>An interrupt undoes it from another thread. Starting and undoing share one lock, so no member can start unseen
 * after the others have been stopped.
 */
final class Startup {
    private static final Duration STOP_PATIENCE = Duration.ofSeconds(10);

    private final ClusterFolder folder;
    private final Roster roster;
    private final ShardLayout layout;
    private final Consumer<String> progress;
    private final List<Process> launched = new ArrayList<>();
    private State state = State.STARTING;

    private enum State {
        STARTING,
        STARTED,
        UNDONE
    }

    Startup(ClusterFolder folder, Roster roster, ShardLayout layout, Consumer<String> progress) {
        this.layout = layout;
        this.folder = folder;
        this.roster = roster;
        this.progress = progress;
    }

    void run() throws IOException {
        String primary = folder.primaryHistory().read().primary();
        check(primary);
        ShutdownHook onInterrupt = ShutdownHook.add(this::interrupt);
        try {
            prepare(primary);
            if (roster.isConsensus()) {
                startGroups();
            } else if (roster.isRedisCluster()) {
                for (Launch launch : launch(roster.members())) {
                    launch.awaitServing(progress);
                }
                RedisClusterNodes.form(folder.roster().read());
            } else {
                startReplication(primary);
            }
            if (roster.isSharded() && roster.isConsensus()) {
                new LocalShards(folder, progress).form();
            }
            for (Launch sentinel : launch(roster.sentinels())) {
                sentinel.awaitServing(progress);
            }
            commit();
        } catch (ClusterException e) {
            // An interrupt stops the members, so it is reported instead of their exit.
            checkNotInterrupted();
            throw e;
        } finally {
            undo();
            onInterrupt.remove();
        }
    }

    private void startReplication(String primary) throws IOException {
        // The replicas start after the primary. A bad directive then fails only once, and they connect at their first
        // try.
        for (Launch launch : launch(List.of(roster.node(primary), roster.member(ClusterProcess.PROXY_NAME)))) {
            launch.awaitServing(progress);
        }
        for (Launch replica : launch(roster.nodes().stream()
                .filter(node -> !node.name().equals(primary))
                .toList())) {
            replica.awaitInSync(progress);
        }
    }

    /**
     * No node can be in sync without the others, so it first waits for each to serve, which notices one that exits. No
     * more groups start at once than there are cores for, or those that run already would starve and hold elections.
     */
    private void startGroups() throws IOException {
        List<Launch> proxy = launch(roster.all(ClusterProcess.Kind.PROXY));
        List<ClusterProcess> nodes = roster.nodes();
        int groupSize = roster.groups().get(0).size();
        int atOnce = groupSize * Math.max(1, Runtime.getRuntime().availableProcessors() / groupSize);
        List<Launch> launches = new ArrayList<>();
        for (int first = 0; first < nodes.size(); first += atOnce) {
            List<Launch> wave = launch(nodes.subList(first, Math.min(nodes.size(), first + atOnce)));
            launches.addAll(wave);
            for (Launch launch : wave) {
                launch.awaitServing(progress);
            }
        }
        proxy.get(0).awaitServing(progress);
        for (Launch launch : launches) {
            launch.awaitInGroupOf(groupSize, progress);
        }
    }

    private void check(String primary) {
        if (roster.nodes().stream().noneMatch(node -> node.name().equals(primary))) {
            throw new ClusterException(primary + " was the primary last, so it has the newest data, and --replicas "
                    + (roster.nodes().size() - 1) + " leaves it out. Start with more replicas, then promote node-1.");
        }
        checkPortsFree(roster.members());
    }

    static void checkPortsFree(List<ClusterProcess> members) {
        for (ClusterProcess member : members) {
            if (!Loopback.isFree(member.port())) {
                throw new ClusterException("port " + member.port()
                        + " is not free. Stop what uses it, or choose other ports with --port.");
            }
            for (int port : member.metricsPort().stream().toArray()) {
                if (!Loopback.isFree(port)) {
                    throw new ClusterException("port " + port + ", for the metrics of " + member.name()
                            + ", is not free. Stop what uses it, or choose other ports with --metrics-port.");
                }
            }
        }
    }

    private synchronized void prepare(String primary) throws IOException {
        checkNotInterrupted();
        folder.roster().write(roster);
        if (roster.isSharded() && roster.isConsensus()) {
            folder.shardLayout().write(layout.covering(roster));
        }
        folder.faults().delete();
        folder.primaryHistory().write(PrimaryHistory.of(primary));
        new Sentinels(folder).configure(roster, primary);
    }

    private synchronized List<Launch> launch(List<ClusterProcess> members) throws IOException {
        checkNotInterrupted();
        List<Launch> launches = new ArrayList<>();
        for (ClusterProcess member : members) {
            if (member.kind() != ClusterProcess.Kind.PROXY) {
                progress.accept("Starting " + member.name() + " on port " + member.port());
            }
            Launch launch = Launch.of(member, folder);
            launched.add(launch.process());
            launches.add(launch);
        }
        return launches;
    }

    private synchronized void commit() {
        checkNotInterrupted();
        state = State.STARTED;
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
        launched.forEach(Process::destroy);
        for (Process process : launched) {
            if (!Polling.until(() -> !process.isAlive(), STOP_PATIENCE)) {
                process.destroyForcibly().onExit().join();
            }
        }
        try {
            folder.forgetRun();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private synchronized void checkNotInterrupted() {
        if (state == State.UNDONE) {
            throw new ClusterException("the cluster was not started.");
        }
    }
}
