package dev.ebb.keyspace.expiry;

import dev.ebb.base.time.Budget;
import dev.ebb.base.time.Chore;
import dev.ebb.base.time.Clock;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.store.LocalDeadlines;
import java.util.List;
import java.util.function.BooleanSupplier;

/** Deletes, as they fall due, the keys and fields that a replica's own clients have given {@link LocalDeadlines}. */
final class LocalExpiry {
    private final List<Database> databases;
    private final Clock clock;
    private final BooleanSupplier congested;
    private final ExpirySettings settings;

    LocalExpiry(List<Database> databases, Clock clock, BooleanSupplier congested, ExpirySettings settings) {
        this.databases = databases;
        this.clock = clock;
        this.congested = congested;
        this.settings = settings;
    }

    /** Works for one slice in each database that has any, and returns the time until the next is due. */
    long run() {
        long waitNanos = Chore.IDLE;
        for (int i = 0; i < databases.size(); i++) {
            if (!databases.get(i).table().localDeadlines().isEmpty()) {
                waitNanos = Math.min(waitNanos, runIn(databases.get(i)));
            }
        }
        return waitNanos;
    }

    /** For a primary, whose keys are all its own. If it becomes a replica again, they are its new primary's. */
    void forgetAll() {
        for (int i = 0; i < databases.size(); i++) {
            databases.get(i).forgetLocalDeadlines();
        }
    }

    private long runIn(Database database) {
        LocalDeadlines local = database.table().localDeadlines();
        clock.tick();
        Budget slice = clock.budget(settings.sliceNanos());
        for (LocalDeadlines.Note note = local.nextToCheck(clock.nowMs());
                note != null;
                note = local.nextToCheck(clock.nowMs())) {
            if (!database.expireIfDue(note, clock.nowMs())) {
                return Clock.NANOS_PER_MILLI;
            }
            if (slice.isSpent() || congested.getAsBoolean()) {
                return Chore.AT_ONCE;
            }
        }
        return local.isEmpty() ? Chore.IDLE : TimerExpiry.sleepNanos(local.earliestMs() - clock.nowMs());
    }
}
