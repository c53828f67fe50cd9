package dev.ebb.lab.cluster;

import dev.ebb.lab.links.Route;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Adds groups to a sharded cluster's roster, with the proxy's routes and every command line.
 *
 * <p>Shards call each other on the Raft port, and the proxy cannot tell the sender from those bytes. So each direction
 * between any two nodes has a port of its own. A node also has a route to itself, which keeps its Raft port on record.
 */
final class ShardWiring {
    /** The proxy's ports grow with the square of this. */
    static final int MAX_NODES = 36;

    static final String ROUTES = "consensus-routes";

    private ShardWiring() {}

    /**
     * @param pattern node-1, whose command line the new ones copy, but for their own addresses and folders
     */
    static Roster grow(Roster roster, ClusterProcess pattern, ShardLayout layout, int groups, ClusterFolder folder) {
        int firstPort = layout.firstPort();
        List<Integer> keptRaftPorts = layout.raftPorts();
        int size = roster.groupSize();
        int before = roster.nodes().size();
        int after = before + groups * size;
        if (after > MAX_NODES || firstPort + after - 1 > Loopback.MAX_PORT) {
            throw new ClusterException("a local cluster has at most " + MAX_NODES + " nodes, on ports up to "
                    + Loopback.MAX_PORT + ", and this would have " + after + ", from port " + firstPort + " on.");
        }
        Set<Integer> taken = new HashSet<>(roster.ports());
        taken.addAll(layout.reservedPorts());
        MetricsPorts metrics = MetricsPorts.in(pattern.command());
        metrics.check(
                after,
                IntStream.concat(
                        IntStream.range(firstPort, firstPort + after),
                        keptRaftPorts.stream().mapToInt(port -> port)));
        taken.addAll(metrics.ofFirst(MAX_NODES));
        // Each new node needs a link port and a Raft port, and each new pair of nodes a route.
        int wanted = 2 * (after - before) + after * after - before * before;
        Iterator<Integer> ports = Loopback.anyFreePorts(taken, wanted).iterator();

        List<Route> routes = new ArrayList<>(roster.routes());
        List<ClusterProcess> members = new ArrayList<>(roster.members());
        for (int index = before; index < after; index++) {
            String name = ClusterProcess.nodeName(index + 1);
            Route link = Route.to(name, firstPort + index, ports.next());
            routes.add(link);
            int raftPort = index < keptRaftPorts.size() ? keptRaftPorts.get(index) : ports.next();
            routes.add(new Route(ports.next(), name, raftPort, name));
            members.add(
                    index,
                    ClusterProcess.planned(
                                    name,
                                    ClusterProcess.Kind.NODE,
                                    link.targetPort(),
                                    metrics.commandFor(index, pattern.command()),
                                    pattern.password())
                            .with("port", Integer.toString(link.targetPort()))
                            .with("dir", folder.dataOf(name).toString())
                            .with("replica-announce-port", Integer.toString(link.port())));
        }
        for (int from = 0; from < after; from++) {
            for (int to = from < before ? before : 0; to < after; to++) {
                if (from != to) {
                    ClusterProcess target = members.get(to);
                    routes.add(new Route(
                            ports.next(),
                            target.name(),
                            raftPort(target, routes),
                            members.get(from).name()));
                }
            }
        }
        Roster grown = new Roster(members, routes, size);
        for (ClusterProcess node : grown.nodes()) {
            grown = grown.with(
                    node.with("consensus-peers", peersOf(node, grown)).with(ROUTES, routesOf(node, grown)));
        }
        return grown;
    }

    /** The value of {@code consensus-routes} that sends all of a node's calls through the proxy. */
    static String routesOf(ClusterProcess node, Roster roster) {
        return roster.routes().stream()
                .filter(route ->
                        node.name().equals(route.source()) && !node.name().equals(route.target()))
                .map(route -> roster.node(route.target()).address() + "=" + Loopback.HOST + ":" + route.port())
                .collect(Collectors.joining(","));
    }

    static List<Integer> raftPorts(Roster roster) {
        return roster.nodes().stream()
                .map(node -> raftPort(node, roster.routes()))
                .toList();
    }

    private static String peersOf(ClusterProcess node, Roster roster) {
        return roster.groupOf(node.name()).stream()
                .map(peer -> peer.address() + ":" + raftPort(peer, roster.routes()))
                .collect(Collectors.joining(","));
    }

    private static int raftPort(ClusterProcess node, List<Route> routes) {
        return routes.stream()
                .filter(route ->
                        node.name().equals(route.source()) && node.name().equals(route.target()))
                .findFirst()
                .orElseThrow()
                .targetPort();
    }
}
