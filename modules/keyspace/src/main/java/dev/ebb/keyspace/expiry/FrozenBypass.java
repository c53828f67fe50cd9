package dev.ebb.keyspace.expiry;

import dev.ebb.base.time.Budget;
import dev.ebb.base.time.Chore;
import dev.ebb.base.time.Clock;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.index.DeadlineHeap;
import dev.ebb.keyspace.store.KeyRecord;
import dev.ebb.keyspace.store.Table;
import java.util.function.Function;

/**
 * Expires what is due behind a frozen key, on a shard. A frozen key that is due stays at the top of its heap, where it
 * blocks whoever takes the earliest first.
 *
 * <p>For as long as that lasts, this walks the due part of the heap in passes. Its cursor is only a place, so an entry
 * that moves meanwhile may be left to the next pass. Each pass meets all the frozen keys that are due, so it is followed
 * by a rest of three times its length.
 */
final class FrozenBypass {
    /** One of the methods of {@link DueKeys}. */
    interface Step {
        DueKeys.Outcome expireAt(Database database, int place);
    }

    private static final long MIN_REST_NANOS = 10 * Clock.NANOS_PER_MILLI;
    private static final int REST_PER_WORK = 3;

    private final Keyspace keyspace;
    private final Clock clock;
    private final Function<Table, DeadlineHeap> heapOf;
    private final Step step;
    private final ExpirySettings settings;
    private final KeyRecord first;
    private int cursor;
    private long passNanos;
    private long restEndNanos;

    FrozenBypass(Keyspace keyspace, Function<Table, DeadlineHeap> heapOf, Step step, ExpirySettings settings) {
        this.keyspace = keyspace;
        this.heapOf = heapOf;
        this.step = step;
        this.settings = settings;
        clock = keyspace.clock();
        first = new KeyRecord(keyspace.memory());
        restEndNanos = clock.nanos();
    }

    /** Works for one slice, if the heap is blocked, and returns the time until it wants another turn. */
    long run() {
        Database database = keyspace.database(0);
        DeadlineHeap heap = heapOf.apply(database.table());
        if (!isBlocked(heap)) {
            cursor = 0;
            passNanos = 0;
            return Chore.IDLE;
        }
        long startNanos = clock.nanos();
        if (restEndNanos - startNanos > 0) {
            // The key may thaw during a long rest, and nothing else would then ask for a turn.
            return Math.min(restEndNanos - startNanos, MIN_REST_NANOS);
        }
        boolean hasEnded = walk(database, heap);
        long endNanos = clock.nanos();
        passNanos += endNanos - startNanos;
        if (!hasEnded) {
            return Chore.AT_ONCE;
        }
        restEndNanos = endNanos + Math.max(MIN_REST_NANOS, REST_PER_WORK * passNanos);
        passNanos = 0;
        return MIN_REST_NANOS;
    }

    private boolean isBlocked(DeadlineHeap heap) {
        return heap.earliestMs() < clock.nowMs()
                && keyspace.slots().isFrozen(first.bind(heap.refAt(0)).key());
    }

    /** Returns whether the pass has ended. */
    private boolean walk(Database database, DeadlineHeap heap) {
        clock.tick();
        long nowMs = clock.nowMs();
        Budget slice = clock.budget(settings.sliceNanos());
        for (int done = 1; ; done++) {
            boolean isDue = cursor < heap.size() && heap.boundAt(cursor) < nowMs;
            if (!isDue || step.expireAt(database, cursor) != DueKeys.Outcome.DONE) {
                cursor = heap.placeAfter(cursor, nowMs);
                if (cursor == 0) {
                    return true;
                }
            }
            if (done % settings.keysPerBatch == 0 && (slice.isSpent() || keyspace.isCongested())) {
                return false;
            }
        }
    }
}
