package dev.ebb.sharding.moves;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.slots.HashSlots;
import dev.ebb.base.slots.SlotSet;
import dev.ebb.base.time.Budget;
import dev.ebb.keyspace.effects.ReplayResult;
import dev.ebb.keyspace.effects.Replayer;
import dev.ebb.keyspace.store.KeyRecord;
import dev.ebb.resp.Request;
import dev.ebb.sharding.context.ShardContext;
import dev.ebb.sharding.state.ShardRecord;
import dev.ebb.sharding.state.Tenure;
import java.util.ArrayList;
import java.util.List;

/**
 * Deletes, in slices, the keys of slots that the shard neither owns nor imports: those that have moved away, and those of
 * an aborted move. The leader logs an UNLINK for them, so every member has dropped them before the slots can come back.
 */
public final class Purge {
    private static final Slice UNLINK = Slice.of("UNLINK");

    private final List<Slice> words = new ArrayList<>();
    private final ShardContext context;
    private final Tenure tenure;
    private final Replayer replayer;
    private final KeyRecord record;
    private long seenRevision;
    private SlotSet foreign = SlotSet.NONE;
    private boolean isNeeded;
    private long cursor;

    public Purge(ShardContext context, Tenure tenure, Replayer replayer) {
        this.context = context;
        this.tenure = tenure;
        this.replayer = replayer;
        record = new KeyRecord(context.keyspace().memory());
    }

    /** Returns whether it has more to do at once. */
    public boolean advance() {
        ShardRecord shard = tenure.record();
        if (shard.revision() != seenRevision) {
            seenRevision = shard.revision();
            foreign = SlotSet.ALL.without(shard.slots()).without(shard.incoming());
            isNeeded = context.table().sizeOf(foreign) > 0;
        }
        // The purge waits for the release to commit. Until then the clients of those slots are waiting, and its work on
        // this thread would only delay them.
        if (!isNeeded || !tenure.isSettled() || context.pausesWrites()) {
            return false;
        }
        replayer.beginBatch();
        Budget budget = context.keyspace().clock().slice();
        do {
            if (!step()) {
                return false;
            }
        } while (isNeeded && !budget.isSpent());
        return isNeeded;
    }

    /** Returns false if it has to wait for a snapshot, or for memory. */
    private boolean step() {
        words.clear();
        words.add(UNLINK);
        long next = context.table().scan(cursor, context.limits().keysPerPurge(), ref -> {
            Slice key = record.bind(ref).key();
            if (foreign.contains(HashSlots.of(key))) {
                words.add(key.copy());
            }
        });
        if (words.size() > 1 && replayer.apply(Request.of(words)) != ReplayResult.APPLIED) {
            return false;
        }
        cursor = next;
        isNeeded = cursor != 0 || context.table().sizeOf(foreign) > 0;
        return true;
    }
}
