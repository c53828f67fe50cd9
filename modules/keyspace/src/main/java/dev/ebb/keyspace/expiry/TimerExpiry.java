package dev.ebb.keyspace.expiry;

import dev.ebb.base.time.Budget;
import dev.ebb.base.time.Chore;
import dev.ebb.base.time.Clock;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.ExpiryStreams;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.Reaper;
import dev.ebb.keyspace.index.DeadlineHeap;
import dev.ebb.keyspace.store.KeyRecord;
import java.util.function.BooleanSupplier;

/** Deletes keys as they fall due, earliest first across all databases, and sleeps until the next. */
final class TimerExpiry {

    private final NextDeadline next;
    private final Reaper reaper;
    private final ExpiryStreams expiryStreams;
    private final Clock clock;
    private final BooleanSupplier congested;
    private final ExpirySettings settings;
    private final KeyRecord record;

    TimerExpiry(Keyspace keyspace, NextDeadline next, ExpirySettings settings) {
        reaper = keyspace.reaper();
        expiryStreams = keyspace.expiryStreams();
        clock = keyspace.clock();
        congested = keyspace::isCongested;
        record = new KeyRecord(keyspace.memory());
        this.next = next;
        this.settings = settings;
    }

    long run() {
        clock.tick();
        Budget slice = clock.budget(settings.sliceNanos());
        for (int done = 1; ; done++) {
            Database database = next.dueAt(clock.nowMs());
            if (database == null) {
                return next.sleepNanos(clock.nowMs());
            }
            if (!expireFirst(database)) {
                return Clock.NANOS_PER_MILLI;
            }
            if (done % settings.keysPerBatch == 0 && (slice.isSpent() || congested.getAsBoolean())) {
                return Chore.AT_ONCE;
            }
        }
    }

    /** Returns false if that has to wait for a snapshot. */
    private boolean expireFirst(Database database) {
        DeadlineHeap deadlines = database.table().deadlines();
        record.bind(deadlines.refAt(0));
        if (record.deadlineMs() > deadlines.earliestMs()) {
            database.table().tighten(record);
        } else if (expiryStreams.mustWaitToExpire(database, record.key())) {
            return false;
        } else {
            reaper.expireIfDue(database, record.ref());
        }
        return true;
    }
}
