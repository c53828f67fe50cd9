package dev.ebb.lab.links;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The Raft links of a consensus group. The proxy cannot tell the sender from Raft's bytes, so each direction between
 * two nodes has its own port.
 *
 * @param nodes give the members' names and their ports for clients
 * @param firstPort the first of {@link #portsFor} consecutive free ports
 */
public record RaftLinks(List<Route> nodes, int firstPort) {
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

    /** The directives that make a node a member, and send its Raft traffic through the proxy. */
    public List<String> directives(int node) {
        return directives(node, 0, nodes.size());
    }

    /** The same where the nodes form several groups. This node's group has {@code size} members, from {@code first} on. */
    public List<String> directives(int node, int first, int size) {
        return List.of(
                "--consensus-peers",
                        IntStream.range(first, first + size)
                                .mapToObj(peer -> address(peer) + ":" + port(peer, peer))
                                .collect(Collectors.joining(",")),
                "--consensus-routes",
                        others(node)
                                .mapToObj(peer -> address(peer) + "=" + LinkProxy.HOST + ":" + port(node, peer))
                                .collect(Collectors.joining(",")));
    }

    /** The port on which a node itself listens for Raft. */
    public int raftPort(int node) {
        return port(node, node);
    }

    /** A node's port to itself is its real Raft port. */
    private int port(int from, int to) {
        return firstPort + from * nodes.size() + to;
    }

    private IntStream others(int node) {
        return IntStream.range(0, nodes.size()).filter(other -> other != node);
    }

    private String address(int node) {
        return LinkProxy.HOST + ":" + nodes.get(node).targetPort();
    }
}
