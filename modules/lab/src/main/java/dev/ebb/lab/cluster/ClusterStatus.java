package dev.ebb.lab.cluster;

import dev.ebb.lab.links.LinkEnds;
import dev.ebb.lab.links.LinkFaults;
import dev.ebb.lab.shards.ShardStatus;
import dev.ebb.lab.shards.ShardsStatus;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A whole cluster at one moment. */
public final class ClusterStatus {
    private final Roster roster;
    private final List<NodeStatus> nodes;
    private final LinkFaults faults;
    private final PrimaryHistory primaryHistory;
    private final Optional<ShardsStatus> shards;

    /** Asks the nodes, and changes nothing. */
    ClusterStatus(ClusterFolder folder) throws IOException {
        roster = folder.roster().read();
        faults = folder.faults().read();
        nodes = NodeStatus.of(roster);
        Map<String, String> followed = new HashMap<>();
        nodes.forEach(node -> node.follows().ifPresent(leader -> followed.put(node.name(), leader)));
        PrimaryHistory known = folder.primaryHistory().read();
        primaryHistory = roster.electsPrimaries()
                ? leaderOf(roster.groups().get(0)).map(PrimaryHistory::of).orElse(known)
                : known.seeing(claimants(), followed, new Sentinels(folder).latestElection(roster));
        shards = !roster.isSharded() || roster.isRedisCluster()
                ? Optional.empty()
                : LocalShards.ask(nodes.stream()
                        .filter(NodeStatus::takesCommands)
                        .sorted(Comparator.comparing(NodeStatus::state))
                        .map(NodeStatus::node));
    }

    /** The shards as a leader knows them, shard 0's if it has one. Empty if there are none, or no node answers. */
    public Optional<ShardsStatus> shards() {
        return shards;
    }

    /** The number of a node's shard. */
    public Optional<Integer> shardOf(NodeStatus node) {
        return shards.flatMap(status -> status.shardOf(node.node().address())).map(ShardStatus::number);
    }

    /** The primary of the nodes that hold this one's data. It may be down. A shard may have none. */
    public Optional<String> primaryOf(String node) {
        return roster.isSharded() ? leaderOf(roster.groupOf(node)) : Optional.of(primary());
    }

    public Roster roster() {
        return roster;
    }

    /** None, if no cluster is up. */
    public List<NodeStatus> nodes() {
        return nodes;
    }

    public LinkFaults faults() {
        return faults;
    }

    /** The node that became the primary last. It may be down. In a sharded cluster it is that of the first group. */
    public String primary() {
        return primaryHistory.primary();
    }

    /** The nodes that still report themselves as the primary, though another has replaced them. */
    public List<String> formerPrimaries() {
        return claimants().stream()
                .filter(node -> !primaryOf(node).orElse(node).equals(node))
                .toList();
    }

    /**
     * Whether all members run, no link is cut, each group has one primary and otherwise linked replicas, and no shard is
     * down. A group that has lost its disks runs and has a primary, but is no longer the shard that it was.
     */
    public boolean isHealthy() {
        return roster.groups().stream()
                        .allMatch(group -> count(group, NodeStatus.State.PRIMARY) == 1
                                && count(group, NodeStatus.State.REPLICA) == group.size() - 1)
                && roster.members().stream().allMatch(member -> member.isRunning() && !member.isPaused())
                && faults.cuts().isEmpty()
                && shards.map(ShardsStatus::areAllUp).orElse(!roster.isSharded() || roster.isRedisCluster());
    }

    PrimaryHistory primaryHistory() {
        return primaryHistory;
    }

    public NodeStatus node(String name) {
        return nodes.get(roster.nodes().indexOf(roster.node(name)));
    }

    /** How many of this node's links are cut. The majority side of a partition has the fewest. */
    public long cutsOf(String node) {
        return roster.parties().stream().filter(other -> isCut(node, other)).count();
    }

    public boolean isCut(String one, String other) {
        return faults.cuts().contains(new LinkEnds(one, other));
    }

    /** The node that a member of this consensus group follows, or else one that says that it leads. */
    private Optional<String> leaderOf(List<ClusterProcess> group) {
        List<NodeStatus> members = group.stream()
                .map(member -> node(member.name()))
                .sorted(Comparator.comparingLong(member -> cutsOf(member.name())))
                .toList();
        return Stream.concat(
                        members.stream().flatMap(member -> member.follows().stream()),
                        members.stream()
                                .filter(member -> member.state() == NodeStatus.State.PRIMARY)
                                .map(NodeStatus::name))
                .findFirst();
    }

    private long count(List<ClusterProcess> group, NodeStatus.State state) {
        return group.stream()
                .filter(member -> node(member.name()).state() == state)
                .count();
    }

    private List<String> claimants() {
        return namesOf(NodeStatus.State.PRIMARY);
    }

    private List<String> namesOf(NodeStatus.State state) {
        return nodes.stream()
                .filter(node -> node.state() == state)
                .map(NodeStatus::name)
                .toList();
    }
}
