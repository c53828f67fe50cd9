package dev.ebb.lab.links;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The Raft links of a consensus group. Raft's traffic does not say whose it is, so each node gets a port of the proxy
 * of its own for each other node.
 *
 * @param nodes give the members' names and their ports for clients
 * @param firstPort of as many free ones as {@link #portsFor} says
 */
public record Mesh(List<Route> nodes, int firstPort) {
    public static int portsFor(int size) {
        return size * size;
    }

    public List<Route> routes() {
        return IntStream.range(0, nodes.size())
                .boxed()
                .flatMap(from -> others(from)
                        .mapToObj(to -> new Route(
                                port(from, to),
                                nodes.get(to).target(),
                                port(to, to),
                                nodes.get(from).target())))
                .toList();
    }

    /** What makes a node a member, with its links through the proxy. */
    public List<String> directives(int node) {
        return List.of(
                "--consensus-peers",
                        IntStream.range(0, nodes.size())
                                .mapToObj(peer -> address(peer) + ":" + port(peer, peer))
                                .collect(Collectors.joining(",")),
                "--consensus-routes",
                        others(node)
                                .mapToObj(peer -> address(peer) + "=" + Links.HOST + ":" + port(node, peer))
                                .collect(Collectors.joining(",")));
    }

    /** A node's port to itself is its real Raft port. */
    private int port(int from, int to) {
        return firstPort + from * nodes.size() + to;
    }

    private IntStream others(int node) {
        return IntStream.range(0, nodes.size()).filter(other -> other != node);
    }

    private String address(int node) {
        return Links.HOST + ":" + nodes.get(node).targetPort();
    }
}
