package dev.ebb.lab.cluster;

import dev.ebb.base.slots.HashSlots;
import dev.ebb.client.Info;
import dev.ebb.client.Polling;
import dev.ebb.lab.links.Route;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/**
 * Makes a Redis Cluster of real Redis or Valkey servers. Each node announces ports of the proxy, both for clients and
 * for the cluster bus, so that faults reach replication and gossip alike.
 */
final class RedisClusterNodes {
    /** The same as the lab's Sentinels wait. With Redis's default of 15 s, a short fault would cause no failover. */
    private static final String NODE_TIMEOUT_MS = "2000";

    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private RedisClusterNodes() {}

    /** Each node has a bus port, and the proxy has one that leads there. */
    static int portsFor(int nodes) {
        return 2 * nodes;
    }

    static Route busRoute(Route toNode, int firstPort) {
        return Route.to(toNode.target(), firstPort, firstPort + 1);
    }

    static List<String> directives(Route toNode, Route bus) {
        return List.of(
                "--cluster-enabled",
                "yes",
                "--cluster-node-timeout",
                NODE_TIMEOUT_MS,
                "--cluster-port",
                Integer.toString(bus.targetPort()),
                "--cluster-announce-ip",
                Loopback.HOST,
                "--cluster-announce-port",
                Integer.toString(toNode.port()),
                "--cluster-announce-bus-port",
                Integer.toString(bus.port()));
    }

    /** Shares the slots among the first nodes of the groups, and makes the other nodes their replicas. */
    static void form(Roster roster) throws IOException {
        List<List<ClusterProcess>> groups = roster.groups();
        for (int shard = 0; shard < groups.size(); shard++) {
            ClusterProcess primary = groups.get(shard).get(0);
            int first = shard * HashSlots.COUNT / groups.size();
            int last = (shard + 1) * HashSlots.COUNT / groups.size() - 1;
            primary.call("CLUSTER", "SET-CONFIG-EPOCH", Integer.toString(shard + 1));
            primary.call("CLUSTER", "ADDSLOTSRANGE", Integer.toString(first), Integer.toString(last));
        }
        List<ClusterProcess> nodes = roster.nodes();
        for (ClusterProcess other : nodes.subList(1, nodes.size())) {
            nodes.get(0)
                    .call(
                            "CLUSTER",
                            "MEET",
                            Loopback.HOST,
                            other.valueOf("cluster-announce-port"),
                            other.valueOf("cluster-announce-bus-port"));
        }
        for (List<ClusterProcess> group : groups) {
            String primaryId = group.get(0).call("CLUSTER", "MYID").text();
            for (ClusterProcess replica : group.subList(1, group.size())) {
                // A node refuses this until gossip has told it of the primary.
                await(
                        replica,
                        "has not met its primary",
                        () -> !replica.call("CLUSTER", "REPLICATE", primaryId)
                                .text()
                                .isEmpty());
            }
        }
        for (ClusterProcess node : nodes) {
            await(node, "has not joined the cluster", () -> seesWholeCluster(node, nodes.size() - groups.size()));
        }
    }

    /** @param isPrimaryReachable if not, the replica does not ask it to hand over, and only seeks the others' votes */
    static void promote(ClusterProcess heir, boolean isPrimaryReachable) throws IOException {
        if (isPrimaryReachable) {
            heir.call("CLUSTER", "FAILOVER");
        } else {
            heir.call("CLUSTER", "FAILOVER", "FORCE");
        }
    }

    /** A primary votes only for a replica that it knows as one. */
    private static boolean seesWholeCluster(ClusterProcess node, int replicas) throws IOException {
        return Info.parse(node.call("CLUSTER", "INFO").text()).says("cluster_state", "ok")
                && node.call("CLUSTER", "NODES")
                                .text()
                                .lines()
                                .filter(line -> line.contains("slave"))
                                .count()
                        == replicas
                && node.info().filter(Launch::isInSync).isPresent();
    }

    private interface Probe {
        boolean holds() throws IOException;
    }

    private static void await(ClusterProcess node, String failure, Probe probe) {
        if (!Polling.until(() -> !node.isRunning() || holds(probe), PATIENCE) || !node.isRunning()) {
            throw new ClusterException(node.name() + " " + failure + ".");
        }
    }

    private static boolean holds(Probe probe) {
        try {
            return probe.holds();
        } catch (IOException e) {
            return false;
        }
    }
}
