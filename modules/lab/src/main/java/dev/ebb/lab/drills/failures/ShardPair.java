package dev.ebb.lab.drills.failures;

import dev.ebb.base.slots.SlotSet;
import dev.ebb.lab.rig.RigNode;
import java.io.IOException;
import java.util.List;

/**
 * A running cluster in which slots move between two shards. Shard 0 starts with the lower half of the slots. It can fail
 * over, and is the one that the faults strike.
 */
interface ShardPair {
    List<RigNode> nodes();

    /** @param target 0 or 1. The other shard has the slots. */
    void beginMove(SlotSet slots, int target) throws IOException;

    /** Returns once the target has the slots. Shard 0 may have changed its leader since the move began. */
    void finishMove(SlotSet slots, int target) throws IOException;

    /** Makes the leader of shard 0 fail, and returns once another node has taken its place. */
    NodeFault.Strike failOver(NodeFault fault) throws IOException;

    /** Waits until a node whose fault has been undone follows the new leader. */
    void awaitWhole() throws IOException;
}
