package dev.ebb.lab.custom;

import dev.ebb.client.Polling;
import dev.ebb.lab.cluster.Cluster;
import dev.ebb.lab.cluster.ClusterStatus;
import dev.ebb.lab.cluster.NodeStatus;
import dev.ebb.lab.schedule.RoleWord;
import dev.ebb.lab.schedule.RoleWord.NodeRole;
import dev.ebb.lab.schedule.ScheduleStep;
import dev.ebb.lab.schedule.Verb;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Finds the node that a word such as {@code primary} means at this moment.
 *
 * <p>A fault changes the roles, so a repair looks back: after {@code pause primary} and a failover, {@code resume primary}
 * means the node that was paused, and not its successor.
 */
final class TargetResolver {
    private static final Duration ELECTION_PATIENCE = Duration.ofSeconds(10);

    private final Cluster cluster;

    /** The nodes that faults have hit under each word, the latest first. */
    private final Map<RoleWord, List<String>> victims = new HashMap<>();

    private final ClusterStatus atStart;

    TargetResolver(Cluster cluster) throws IOException {
        this.cluster = cluster;
        this.atStart = cluster.status();
    }

    /** The step's targets, with a node's name for each role. */
    List<String> resolve(ScheduleStep step) throws IOException {
        List<String> names = new ArrayList<>();
        for (String target : step.targets()) {
            Optional<RoleWord> word = RoleWord.parse(target);
            if (word.isEmpty()) {
                names.add(target);
                continue;
            }
            String node = nodeFor(word.get(), step.verb(), names)
                    .orElseThrow(() -> new IOException("no node is the " + target + " now"));
            names.add(node);
            if (step.verb() == Verb.KILL || step.verb() == Verb.PAUSE || step.verb() == Verb.PARTITION) {
                victims.computeIfAbsent(word.get(), unused -> new ArrayList<>()).add(0, node);
            }
        }
        return names.stream().distinct().toList();
    }

    /** Only a leader can hand over. So if this node's group is holding an election, it waits for the result. */
    void awaitLeaderOf(String node) {
        awaitStatus(status -> status.primaryOf(node)
                .filter(leader -> isLeading(leader, status) && !status.isCut(leader, node))
                .isPresent());
    }

    private Optional<String> nodeFor(RoleWord word, Verb verb, List<String> chosen) throws IOException {
        ClusterStatus status = cluster.status();
        if (word.shard() >= status.roster().groups().size()) {
            return Optional.empty();
        }
        List<NodeStatus> group = status.roster().groups().get(word.shard()).stream()
                .map(node -> status.node(node.name()))
                .toList();
        String first = group.get(0).name();
        Optional<String> victim = victims.getOrDefault(word, List.of()).stream()
                .filter(node -> !chosen.contains(node) && needs(verb, status.node(node)))
                .findFirst();
        if (victim.isPresent()) {
            return victim;
        }
        return switch (word.role()) {
            case PRIMARY -> primaryOf(first, status);
            case OLD_PRIMARY ->
                victims.getOrDefault(new RoleWord(word.shard(), NodeRole.PRIMARY), List.of()).stream()
                        .findFirst()
                        .or(() -> word.shard() < atStart.roster().groups().size()
                                ? atStart.primaryOf(first)
                                : Optional.empty());
            case REPLICA ->
                group.stream()
                        .filter(node -> !chosen.contains(node.name()) && node.state() != NodeStatus.State.PRIMARY)
                        .filter(node -> !status.primaryOf(first).equals(Optional.of(node.name())))
                        .filter(node -> node.takesCommands() || needs(verb, node))
                        .min(preferenceFor(verb, status))
                        .map(NodeStatus::name);
        };
    }

    private Optional<String> primaryOf(String member, ClusterStatus status) throws IOException {
        Predicate<ClusterStatus> hasLeader = now ->
                now.primaryOf(member).filter(leader -> isLeading(leader, now)).isPresent();
        if (!status.roster().isConsensus() || hasLeader.test(status)) {
            return status.primaryOf(member);
        }
        awaitStatus(hasLeader);
        return cluster.status().primaryOf(member);
    }

    /** Among equals, the replica with the lowest number is taken. */
    private static Comparator<NodeStatus> preferenceFor(Verb verb, ClusterStatus status) {
        if (verb == Verb.PROMOTE) {
            return Comparator.comparingLong((NodeStatus node) -> status.cutsOf(node.name()))
                    .thenComparingLong(node -> -node.offset().orElse(0));
        }
        return Comparator.comparing(node -> !needs(verb, node));
    }

    /** Whether the verb is a repair, and the node has the fault that it repairs. */
    private static boolean needs(Verb verb, NodeStatus node) {
        return (node.state() == NodeStatus.State.PAUSED && (verb == Verb.RESUME || verb == Verb.RESTART))
                || (node.state() == NodeStatus.State.DOWN && verb == Verb.RESTART);
    }

    private static boolean isLeading(String node, ClusterStatus status) {
        return status.node(node).state() == NodeStatus.State.PRIMARY;
    }

    private void awaitStatus(Predicate<ClusterStatus> condition) {
        Polling.until(
                () -> {
                    try {
                        return condition.test(cluster.status());
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                },
                ELECTION_PATIENCE);
    }
}
