package dev.ebb.keyspace.expiry;

import dev.ebb.base.time.Budget;
import dev.ebb.base.time.Chore;
import dev.ebb.base.time.Clock;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.Keyspace;
import java.util.function.BooleanSupplier;

/**
 * Deletes the fields and members that are due, earliest key first. They are in deadline order anyway, so there is nothing to
 * sample, and the strategies differ only in when they look.
 */
final class FieldExpiry {
    private static final long SECOND_NANOS = 1000 * Clock.NANOS_PER_MILLI;

    private final NextDeadline next;
    private final DueKeys due;
    private final Clock clock;
    private final BooleanSupplier congested;
    private final ExpirySettings settings;
    private long nextCycleNanos;

    FieldExpiry(Keyspace keyspace, NextDeadline next, ExpirySettings settings) {
        due = new DueKeys(keyspace);
        clock = keyspace.clock();
        congested = keyspace::isCongested;
        this.next = next;
        this.settings = settings;
        nextCycleNanos = clock.nanos();
    }

    /**
     * Runs {@code hz} times a second. While fields are still due, it rests for three slices after each slice of work, and
     * so takes a quarter of the thread's time.
     */
    long runPeriodically() {
        if (!next.mayExist()) {
            return Chore.IDLE;
        }
        long periodNanos = SECOND_NANOS / settings.hz.get();
        long leftNanos = nextCycleNanos - clock.nanos();
        if (leftNanos > 0 && leftNanos <= periodNanos) {
            return leftNanos;
        }
        boolean behind = run() <= Clock.NANOS_PER_MILLI;
        long restNanos = behind ? Math.min(3 * settings.sliceNanos(), periodNanos) : periodNanos;
        nextCycleNanos = clock.nanos() + restNanos;
        return restNanos;
    }

    /** Works for one slice, and returns the time until the next field is due. */
    long run() {
        if (!next.mayExist()) {
            return Chore.IDLE;
        }
        clock.tick();
        Budget slice = clock.budget(settings.sliceNanos());
        for (Database database = next.dueAt(clock.nowMs()); database != null; database = next.dueAt(clock.nowMs())) {
            DueKeys.Outcome outcome = due.expireFields(database, 0);
            if (outcome != DueKeys.Outcome.DONE) {
                return outcome.waitNanos();
            }
            if (slice.isSpent() || congested.getAsBoolean()) {
                return Chore.AT_ONCE;
            }
        }
        return next.sleepNanos(clock.nowMs());
    }
}
