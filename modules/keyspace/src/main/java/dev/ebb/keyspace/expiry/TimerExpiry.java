package dev.ebb.keyspace.expiry;

import dev.ebb.base.time.Budget;
import dev.ebb.base.time.Chore;
import dev.ebb.base.time.Clock;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.Keyspace;
import java.util.function.BooleanSupplier;

/** Deletes keys as they fall due, earliest first across all databases, and sleeps until the next. */
final class TimerExpiry {

    private final NextDeadline next;
    private final DueKeys due;
    private final Clock clock;
    private final BooleanSupplier congested;
    private final ExpirySettings settings;

    TimerExpiry(Keyspace keyspace, NextDeadline next, ExpirySettings settings) {
        due = new DueKeys(keyspace);
        clock = keyspace.clock();
        congested = keyspace::isCongested;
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
            DueKeys.Outcome outcome = due.expireKey(database, 0);
            if (outcome != DueKeys.Outcome.DONE) {
                return outcome.waitNanos();
            }
            if (done % settings.keysPerBatch == 0 && (slice.isSpent() || congested.getAsBoolean())) {
                return Chore.AT_ONCE;
            }
        }
    }
}
