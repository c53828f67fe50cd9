package dev.ebb.lab.cluster;

import dev.ebb.lab.links.LinkProxy;
import dev.ebb.lab.links.Route;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What a cluster consists of from "up" to "down": its programs, and the proxy's routes between them.
 *
 * @param groupSize how many consecutive nodes make a shard, or 0 if the cluster is not sharded
 */
public record Roster(List<ClusterProcess> members, List<Route> routes, int groupSize) {
    static final Roster EMPTY = new Roster(List.of(), List.of());

    Roster(List<ClusterProcess> members, List<Route> routes) {
        this(members, routes, 0);
    }

    public boolean isSharded() {
        return groupSize > 0;
    }

    /** The nodes that hold the same data: those of each shard, or else all of them. */
    public List<List<ClusterProcess>> groups() {
        List<ClusterProcess> nodes = nodes();
        if (!isSharded()) {
            return List.of(nodes);
        }
        return IntStream.range(0, nodes.size() / groupSize)
                .mapToObj(group -> nodes.subList(group * groupSize, (group + 1) * groupSize))
                .toList();
    }

    public List<ClusterProcess> groupOf(String node) {
        return groups().get(isSharded() ? nodes().indexOf(node(node)) / groupSize : 0);
    }

    /** Every port that a member listens on when it runs. */
    public List<Integer> ports() {
        return Stream.concat(
                        members.stream().map(ClusterProcess::port),
                        routes.stream().flatMap(route -> Stream.of(route.port(), route.targetPort())))
                .toList();
    }

    public List<ClusterProcess> nodes() {
        return all(ClusterProcess.Kind.NODE);
    }

    public List<ClusterProcess> sentinels() {
        return all(ClusterProcess.Kind.SENTINEL);
    }

    public List<ClusterProcess> all(ClusterProcess.Kind kind) {
        return members.stream().filter(member -> member.kind() == kind).toList();
    }

    /** Whether the nodes form Raft groups. Only such nodes have links of their own. */
    public boolean isConsensus() {
        return routes.stream().anyMatch(route -> route.source() != null);
    }

    /** Whether the shards are those of real Redis, which replicates where Ebb's shards use Raft. */
    public boolean isRedisCluster() {
        return isSharded() && !isConsensus();
    }

    /** Whether the nodes replace a lost primary themselves, with no Sentinel or operator. */
    public boolean electsPrimaries() {
        return isSharded() || isConsensus();
    }

    /** Takes {@code 2} for {@code node-2}. */
    public ClusterProcess member(String name) {
        return pick(members, name);
    }

    ClusterProcess node(String name) {
        return pick(nodes(), name);
    }

    /** The port of the proxy at which replicas and Sentinels reach this node. */
    public int linkPort(String node) {
        return routes.stream()
                .filter(route -> route.target().equals(node) && route.source() == null)
                .findFirst()
                .orElseThrow(() -> new ClusterException(node + " has no link port. Run 'cluster down', then 'up'."))
                .port();
    }

    /** The node that has this port, as its own or as its link port. */
    Optional<String> nodeAt(long port) {
        return routes.stream()
                .filter(route -> route.port() == port || route.targetPort() == port)
                .map(Route::target)
                .findFirst();
    }

    /** The names that can be an end of a link: each node, and the Sentinels as one. */
    List<String> parties() {
        Stream<String> sentinels = sentinels().isEmpty() ? Stream.empty() : Stream.of(LinkProxy.SENTINELS);
        return Stream.concat(nodes().stream().map(ClusterProcess::name), sentinels)
                .toList();
    }

    /** The command line that starts this member, given which node is the primary. */
    List<String> command(ClusterProcess member, String primary) {
        List<String> command = new ArrayList<>(member.command());
        if (member.kind() == ClusterProcess.Kind.NODE && !member.name().equals(primary) && !electsPrimaries()) {
            command.addAll(List.of("--replicaof", Loopback.HOST, Integer.toString(linkPort(primary))));
        }
        return command;
    }

    Roster with(ClusterProcess changed) {
        return new Roster(
                members.stream()
                        .map(member -> member.name().equals(changed.name()) ? changed : member)
                        .toList(),
                routes,
                groupSize);
    }

    private static ClusterProcess pick(List<ClusterProcess> choices, String name) {
        return choices.stream()
                .filter(member -> member.name().equals(ClusterProcess.fullName(name)))
                .findFirst()
                .orElseThrow(() -> ClusterException.notAmong(
                        name, choices.stream().map(ClusterProcess::name).toList()));
    }
}
