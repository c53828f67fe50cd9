package dev.ebb.lab.cluster;

import dev.ebb.lab.links.LinkEnds;
import dev.ebb.lab.links.LinkFaults;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A whole cluster at one moment. */
public final class ClusterStatus {
    private final Roster roster;
    private final List<NodeStatus> nodes;
    private final LinkFaults faults;
    private final PrimaryHistory primaryHistory;

    /** Asks the nodes, and changes nothing. */
    ClusterStatus(ClusterFolder folder) throws IOException {
        roster = folder.roster().read();
        faults = folder.faults().read();
        nodes = NodeStatus.of(roster);
        Map<String, String> followed = new HashMap<>();
        nodes.forEach(node -> node.follows().ifPresent(leader -> followed.put(node.name(), leader)));
        PrimaryHistory known = folder.primaryHistory().read();
        primaryHistory = roster.isConsensus()
                ? followed.values().stream().findFirst().map(PrimaryHistory::of).orElse(known)
                : known.seeing(claimants(), followed, new Sentinels(folder).latestElection(roster));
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

    /** The node that became the primary last. It may be down. */
    public String primary() {
        return primaryHistory.primary();
    }

    /** The nodes that still report themselves as the primary, though another has replaced them. */
    public List<String> formerPrimaries() {
        return claimants().stream().filter(node -> !node.equals(primary())).toList();
    }

    /** Whether all members run, no link is cut, and one node is the primary and the others are linked replicas. */
    public boolean isHealthy() {
        return claimants().size() == 1
                && namesOf(NodeStatus.State.REPLICA).size() == nodes.size() - 1
                && roster.members().stream().allMatch(member -> member.isRunning() && !member.isPaused())
                && faults.cuts().isEmpty();
    }

    PrimaryHistory primaryHistory() {
        return primaryHistory;
    }

    NodeStatus node(String name) {
        return nodes.get(roster.nodes().indexOf(roster.node(name)));
    }

    boolean isCut(String one, String other) {
        return faults.cuts().contains(new LinkEnds(one, other));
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
