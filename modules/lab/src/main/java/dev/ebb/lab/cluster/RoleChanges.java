package dev.ebb.lab.cluster;

import dev.ebb.client.Polling;
import dev.ebb.lab.links.LinkProxy;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;

/** Restarts and promotions, which change who replicates from whom. The caller holds the folder's lock. */
final class RoleChanges {
    private static final Duration LINK_PATIENCE = Duration.ofSeconds(10);

    private final ClusterFolder folder;
    private final Supervisor supervisor;
    private final Consumer<String> progress;

    RoleChanges(ClusterFolder folder, Consumer<String> progress) {
        this.folder = folder;
        this.supervisor = new Supervisor(folder, progress);
        this.progress = progress;
    }

    /** Asks the nodes, and notes which is the primary. */
    ClusterStatus observe() throws IOException {
        var status = new ClusterStatus(folder);
        folder.primaryHistory().write(status.primaryHistory());
        return status;
    }

    void restart(String name) throws IOException {
        ClusterProcess member = folder.roster().read().member(name);
        observe();
        supervisor.stop(member);
        if (member.kind() != ClusterProcess.Kind.PROXY) {
            supervisor.enforceFaults();
        }
        // The nodes are asked again, because the Sentinels may have replaced this one while it stopped.
        ClusterStatus status = observe();
        folder.primaryHistory().write(status.primaryHistory().rejoinedBy(Set.of(member.name())));
        ClusterProcess started = supervisor.start(member);
        String primary = status.primary();
        if (member.kind() != ClusterProcess.Kind.NODE) {
            progress.accept(member.name() + " is running");
        } else if (status.roster().electsPrimaries()) {
            boolean isInSync =
                    Polling.until(() -> started.info().filter(Launch::isInSync).isPresent(), LINK_PATIENCE);
            progress.accept(member.name()
                    + (isInSync ? " is back in its group" : " is running, but not in step with a leader yet"));
        } else if (member.name().equals(primary)) {
            progress.accept(primary + " is the primary");
        } else if (status.node(primary).takesCommands() && !status.isCut(member.name(), primary)) {
            awaitLink(started, primary);
        } else {
            progress.accept(member.name() + " is a replica of " + primary + ", which it cannot reach");
        }
    }

    void promote(String name) throws IOException {
        ClusterStatus status = observe();
        NodeStatus heir = status.node(name);
        checkFit(heir, status);
        supervisor.enforceFaults();
        if (status.roster().electsPrimaries()) {
            handOver(heir, status);
            return;
        }
        // Sentinels undo a promotion that they did not make, so they start afresh after it.
        List<ClusterProcess> watching = status.roster().sentinels().stream()
                .filter(ClusterProcess::isRunning)
                .toList();
        watching.forEach(supervisor::kill);
        try {
            heir.node().call("REPLICAOF", "NO", "ONE");
            new Sentinels(folder).configure(status.roster(), heir.name());
            folder.primaryHistory().write(status.primaryHistory().passedTo(heir.name(), 0));
            progress.accept(heir.name() + " is the primary");
            gather(heir.name(), status);
        } finally {
            for (ClusterProcess sentinel : watching) {
                supervisor.start(sentinel);
            }
        }
        observe();
    }

    private void handOver(NodeStatus heir, ClusterStatus status) throws IOException {
        NodeStatus leader = status.node(status.primaryOf(heir.name()).orElse(heir.name()));
        boolean isLeading = leader.state() == NodeStatus.State.PRIMARY;
        if (status.roster().isRedisCluster()) {
            if (heir.state() != NodeStatus.State.PRIMARY) {
                RedisClusterNodes.promote(heir.node(), isLeading && !status.isCut(heir.name(), leader.name()));
            }
        } else if (!isLeading) {
            throw new ClusterException(
                    "only a leader can hand over, and the group has none. It elects one when a majority is connected.");
        } else if (!leader.name().equals(heir.name())) {
            leader.node()
                    .call(
                            "FAILOVER",
                            "TO",
                            Loopback.HOST,
                            Integer.toString(heir.node().port()));
        }
        if (!Polling.until(
                () -> heir.node()
                        .info()
                        .filter(info -> info.says("role", "master"))
                        .isPresent(),
                LINK_PATIENCE)) {
            throw new ClusterException(heir.name() + " has not taken over. See 'cluster logs'.");
        }
        progress.accept(heir.name() + " is the primary");
    }

    private static void checkFit(NodeStatus heir, ClusterStatus status) {
        if (!heir.takesCommands()) {
            throw new ClusterException(heir.name() + " cannot be promoted: it is "
                    + heir.state().name().toLowerCase(Locale.ROOT) + ".");
        }
        if (status.isCut(heir.name(), LinkProxy.SENTINELS)) {
            throw new ClusterException(
                    heir.name() + " is cut off from the Sentinels, which would replace it. Heal the partition first.");
        }
    }

    /** Points every node that can reach the primary at it. */
    private void gather(String primary, ClusterStatus status) throws IOException {
        String linkPort = Integer.toString(status.roster().linkPort(primary));
        List<ClusterProcess> replicas = new ArrayList<>();
        for (NodeStatus other : status.nodes()) {
            if (other.name().equals(primary)) {
                continue;
            }
            if (other.takesCommands() && !status.isCut(other.name(), primary)) {
                other.node().call("REPLICAOF", Loopback.HOST, linkPort);
                replicas.add(other.node());
            } else {
                progress.accept(other.name() + " is out of reach and was not told. It rejoins when it is restarted.");
            }
        }
        replicas.forEach(replica -> awaitLink(replica, primary));
    }

    /**
     * Waits a while for the sync, and reports how far it got. A slow link or a large data set may take longer, which is
     * not an error.
     */
    private void awaitLink(ClusterProcess replica, String primary) {
        boolean isLinked =
                Polling.until(() -> replica.info().filter(Launch::isInSync).isPresent(), LINK_PATIENCE);
        progress.accept(replica.name() + " is a replica of " + primary + (isLinked ? "" : ", but not in sync yet"));
    }
}
