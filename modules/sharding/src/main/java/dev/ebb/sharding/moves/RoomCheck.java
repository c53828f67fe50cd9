package dev.ebb.sharding.moves;

import dev.ebb.base.slots.SlotSet;
import dev.ebb.base.time.Budget;
import dev.ebb.keyspace.Database;
import dev.ebb.sharding.context.ShardContext;
import org.jspecify.annotations.Nullable;

/**
 * Finds out whether the moving slots fit the target, before anything is sent. A target that evicts would otherwise give up
 * all its own keys for a move that fails in the end.
 *
 * <p>Memory is not counted by slot, so this takes a scan. None is needed if the whole source would fit.
 */
final class RoomCheck {
    private static final int KEYS_PER_STEP = 64;

    private final ShardContext context;
    private final SlotSet slots;
    private final long roomBytes;

    private long cursor;
    private long bytes;
    private boolean isDone;

    RoomCheck(ShardContext context, SlotSet slots, long roomBytes) {
        this.context = context;
        this.slots = slots;
        this.roomBytes = roomBytes;
        isDone = context.keyspace().memory().usedBytes() <= roomBytes;
    }

    boolean isDone() {
        return isDone;
    }

    /** Scans for a slice. It returns null unless it has found that the slots do not fit. */
    @Nullable
    MoveReport advance() {
        Database database = context.keyspace().database(0);
        Budget budget = context.keyspace().clock().slice();
        do {
            cursor = database.scan(cursor, KEYS_PER_STEP, slots::containsKey, value -> bytes += value.memoryBytes());
        } while (cursor != 0 && !budget.isSpent());
        isDone = cursor == 0;
        if (!isDone || bytes <= roomBytes) {
            return null;
        }
        return MoveReport.failed(
                "the slots hold " + bytes + " bytes, and the target's maxmemory leaves room for " + roomBytes);
    }
}
