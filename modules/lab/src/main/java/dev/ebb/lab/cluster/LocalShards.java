package dev.ebb.lab.cluster;

import dev.ebb.client.NodeDialer;
import dev.ebb.client.Polling;
import dev.ebb.lab.shards.ShardAdmin;
import dev.ebb.lab.shards.ShardsStatus;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Makes the groups of a local cluster its shards, and adds more. The caller holds the folder's lock. */
final class LocalShards {
    /** All the nodes share this machine's cores, and a JVM that is starting takes much of them. */
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private final ClusterFolder folder;
    private final Consumer<String> progress;

    LocalShards(ClusterFolder folder, Consumer<String> progress) {
        this.folder = folder;
        this.progress = progress;
    }

    ShardAdmin admin() throws IOException {
        Roster roster = folder.roster().read();
        return ShardAdmin.connect(answering(roster.nodes()).address(), dialer(roster), PATIENCE, progress);
    }

    /** Makes shards of the groups that have yet to become any, and waits until every node serves the cluster. */
    void form() throws IOException {
        ShardLayout layout = folder.shardLayout().read();
        Roster roster = folder.roster().read();
        if (layout.finished() == 0) {
            List<String> firsts = roster.groups().stream()
                    .map(group -> group.get(0).address())
                    .toList();
            ShardAdmin.create(firsts, dialer(roster), PATIENCE, progress);
            folder.shardLayout().write(layout.allFinished());
        } else if (layout.finished() < layout.groups()) {
            finishLastGroup();
        }
        for (ClusterProcess node : roster.nodes()) {
            if (!Polling.until(() -> seesAllShards(node), PATIENCE)) {
                throw new ClusterException(node.name() + " has not heard from every shard. See 'cluster logs'.");
            }
        }
    }

    /** Starts a group, adds it and rebalances. If the last call was interrupted, it goes on with that group instead. */
    void addShard() throws IOException {
        ShardLayout layout = folder.shardLayout().read();
        Roster roster = folder.roster().read();
        if (roster.groups().size() == layout.finished()) {
            roster = ShardWiring.grow(roster, roster.nodes().get(0), layout, 1, folder);
            Startup.checkPortsFree(lastGroupOf(roster));
            checkNonePaused(roster);
            folder.roster().write(roster);
        }
        folder.shardLayout().write(layout.covering(roster));
        checkNonePaused(roster);
        new Supervisor(folder, progress).enforceFaults();
        for (ClusterProcess node : roster.nodes()) {
            if (node.isRunning()) {
                node.call("CONFIG", "SET", ShardWiring.ROUTES, ShardWiring.routesOf(node, roster));
            }
        }
        List<Launch> launches = new ArrayList<>();
        for (ClusterProcess node : lastGroupOf(roster)) {
            if (!node.isRunning()) {
                progress.accept("Starting " + node.name() + " on port " + node.port());
                launches.add(Launch.of(node, folder));
            }
        }
        for (Launch launch : launches) {
            launch.awaitServing(progress);
        }
        for (Launch launch : launches) {
            launch.awaitInGroupOf(roster.groupSize(), progress);
        }
        finishLastGroup();
    }

    /** What the first of these nodes that knows the cluster says of it. */
    static Optional<ShardsStatus> ask(Stream<ClusterProcess> nodes) {
        return nodes.flatMap(node -> statusOf(node).stream()).findFirst();
    }

    private void finishLastGroup() throws IOException {
        ShardAdmin admin = admin();
        admin.add(answering(lastGroupOf(folder.roster().read())).address());
        admin.awaitIdle();
        admin.run(admin.planRebalance());
        ShardLayout layout = folder.shardLayout().read();
        folder.shardLayout().write(layout.allFinished());
    }

    /** A paused node could not be told its routes to the new ones, and its links to them would escape the faults. */
    private static void checkNonePaused(Roster roster) {
        for (ClusterProcess node : roster.nodes()) {
            if (node.isPaused()) {
                throw new ClusterException(node.name() + " is paused. Resume or kill it first.");
            }
        }
    }

    private static boolean seesAllShards(ClusterProcess node) {
        // A group that has been removed from the cluster hears from nobody.
        return statusOf(node)
                .filter(status -> status.ownShard() < 0 || status.areAllUp())
                .isPresent();
    }

    private static Optional<ShardsStatus> statusOf(ClusterProcess node) {
        try {
            return ShardsStatus.of(node.call("SHARDS", "STATUS"));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    private static List<ClusterProcess> lastGroupOf(Roster roster) {
        return roster.groups().get(roster.groups().size() - 1);
    }

    private static ClusterProcess answering(List<ClusterProcess> nodes) {
        return nodes.stream()
                .filter(node -> node.info().isPresent())
                .findFirst()
                .orElseThrow(() -> new ClusterException("no node answers. See 'cluster status'."));
    }

    /** A paused node is not dialled, which spares the wait for its reply. */
    private NodeDialer dialer(Roster roster) {
        return address -> {
            int port = Integer.parseInt(address.substring(address.lastIndexOf(':') + 1));
            Roster now = folder.roster().read();
            ClusterProcess node = now.nodeAt(port).map(now::node).orElse(null);
            if (node != null && node.isPaused()) {
                throw new IOException(address + " is paused");
            }
            return roster.nodes().get(0).connectTo(port);
        };
    }
}
