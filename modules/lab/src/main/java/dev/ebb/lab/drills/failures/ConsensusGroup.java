package dev.ebb.lab.drills.failures;

import dev.ebb.lab.cluster.Folders;
import dev.ebb.lab.cluster.Loopback;
import dev.ebb.lab.history.Event;
import dev.ebb.lab.history.TimeToServe;
import dev.ebb.lab.rig.Rig;
import dev.ebb.lab.rig.RigNode;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A consensus group of three, and the node that clients currently treat as its leader. */
final class ConsensusGroup {
    /** A fault that is in force. */
    interface Strike {
        void undo() throws IOException;
    }

    private final Rig rig;
    private final List<RigNode> nodes;
    private volatile RigNode leader;
    private @Nullable RigNode struck;

    /** Starts them. Their logs are compacted often, so that snapshots are part of the drill. */
    ConsensusGroup(Rig rig) throws IOException {
        this.rig = rig;
        nodes = rig.group();
        leader = nodes.get(0);
        for (RigNode node : nodes) {
            node.with("--consensus-compact-size", "256kb").launch();
        }
        awaitWhole();
    }

    RigNode leader() {
        return leader;
    }

    /** Kills, pauses or cuts off the leader, by turns. Clients that lose it try another node. */
    Strike strikeLeader(int turn) throws IOException {
        RigNode victim = leader;
        struck = victim;
        Strike strike = switch (turn % 3) {
            case 0 -> {
                victim.kill();
                yield victim::restart;
            }
            case 1 -> {
                victim.pause();
                yield victim::resume;
            }
            default -> {
                rig.isolate(victim);
                yield () -> rig.rejoin(victim);
            }
        };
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
                                        && node.says("consensus_leader", Loopback.HOST + ":" + leader.port())));
    }

    private boolean isFoundLeading(RigNode node) {
        boolean leads = node.says("consensus_leader", Loopback.HOST + ":" + node.port());
        if (leads) {
            leader = node;
        }
        return leads;
    }
}
