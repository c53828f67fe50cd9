package dev.ebb.lab.drills.failures;

import dev.ebb.lab.cluster.Folders;
import dev.ebb.lab.history.Event;
import dev.ebb.lab.history.TimeToServe;
import dev.ebb.lab.rig.Rig;
import dev.ebb.lab.rig.RigNode;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A consensus group of three, and the node that clients currently treat as its leader. */
final class ConsensusGroup {
    private final Rig rig;
    private final List<RigNode> nodes;
    private volatile RigNode leader;
    private @Nullable RigNode struck;

    ConsensusGroup(Rig rig) throws IOException {
        this(rig, rig.group());
    }

    /** Starts them. Their logs are compacted often, so that snapshots are part of the drill. */
    ConsensusGroup(Rig rig, List<RigNode> nodes) throws IOException {
        this.rig = rig;
        this.nodes = nodes;
        leader = nodes.get(0);
        for (RigNode node : nodes) {
            node.with("--consensus-compact-size", "256kb").launch();
        }
        awaitWhole();
    }

    RigNode leader() {
        return leader;
    }

    /** Clients that lose the leader try another node. */
    NodeFault.Strike strikeLeader(NodeFault fault) throws IOException {
        RigNode victim = leader;
        struck = victim;
        NodeFault.Strike strike = fault.strike(rig, victim);
        leader = nodes.get((nodes.indexOf(victim) + 1) % nodes.size());
        return strike;
    }

    /** Only the leader is sure to have every write, so its disk is the worst one to lose. */
    void restartAllAndWipeLeader() throws IOException {
        nodes.forEach(RigNode::kill);
        Folders.delete(leader.folder());
        long startUs = rig.recorder().nowUs();
        for (RigNode node : nodes) {
            node.endFault();
            node.launch();
        }
        awaitLeader();
        rig.recorder().addSince(startUs, leader.name(), Event.Kind.REPAIR, TimeToServe.RESTART, Event.NONE);
        awaitWhole();
    }

    void awaitLeader() throws IOException {
        Rig.await(
                "a leader",
                () -> nodes.stream().filter(node -> !node.equals(struck)).anyMatch(this::isFoundLeading));
        rig.recorder().addNow(leader.name(), Event.Kind.REPAIR, "leads", Event.NONE);
    }

    /** Waits until all three are members and agree on a leader. */
    void awaitWhole() throws IOException {
        struck = null;
        Rig.await(
                "the group to be whole",
                () -> nodes.stream().anyMatch(this::isFoundLeading)
                        && nodes.stream()
                                .allMatch(node -> node.says("consensus_members", "3")
                                        && node.says("consensus_leader", leader.address())));
    }

    private boolean isFoundLeading(RigNode node) {
        boolean leads = node.says("consensus_leader", node.address());
        if (leads) {
            leader = node;
        }
        return leads;
    }
}
