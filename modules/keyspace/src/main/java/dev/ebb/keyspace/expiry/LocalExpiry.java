package dev.ebb.keyspace.expiry;

import dev.ebb.base.time.Budget;
import dev.ebb.base.time.Chore;
import dev.ebb.base.time.Clock;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.Reaper;
import dev.ebb.keyspace.store.DeadlineFloor;
import dev.ebb.keyspace.store.LocalDeadlines;
import java.util.List;
import java.util.function.BooleanSupplier;

/** Deletes, as they fall due, the keys and fields that a replica's own clients have given {@link LocalDeadlines}. */
final class LocalExpiry {
    private final List<Database> databases;
    private final DeadlineFloor floor;
    private final Reaper reaper;
    private final Clock clock;
    private final BooleanSupplier congested;
    private final ExpirySettings settings;

    LocalExpiry(Keyspace keyspace, ExpirySettings settings) {
        databases = keyspace.databases();
        reaper = keyspace.reaper();
        floor = keyspace.deadlineFloors().local();
        clock = keyspace.clock();
        congested = keyspace::isCongested;
        this.settings = settings;
    }

    /** Works for one slice in each database that has any, and returns the time until the next is due. */
    long run() {
        if (floor.timeMs() == DeadlineFloor.NONE) {
            return Chore.IDLE;
        }
        clock.tick();
        if (floor.timeMs() < clock.nowMs()) {
            long waitNanos = Chore.IDLE;
            long earliestMs = DeadlineFloor.NONE;
            for (int i = 0; i < databases.size(); i++) {
                LocalDeadlines local = databases.get(i).table().localDeadlines();
                if (!local.isEmpty()) {
                    waitNanos = Math.min(waitNanos, runIn(databases.get(i)));
                    earliestMs = Math.min(earliestMs, local.earliestMs());
                }
            }
            if (waitNanos != Chore.IDLE) {
                return waitNanos;
            }
            floor.reset(earliestMs);
        }
        return floor.timeMs() < clock.nowMs() ? Chore.AT_ONCE : NextDeadline.sleepNanos(floor, clock.nowMs());
    }

    /**
     * Forgets which deadlines are local, after a promotion. A primary expires all keys alike, and if it becomes a
     * replica again, their expiry is up to its new primary.
     */
    void forgetAll() {
        for (int i = 0; i < databases.size(); i++) {
            reaper.forgetLocalDeadlines(databases.get(i));
        }
    }

    /** Returns how soon to go on, if it has left any work. */
    private long runIn(Database database) {
        LocalDeadlines local = database.table().localDeadlines();
        clock.tick();
        Budget slice = clock.budget(settings.sliceNanos());
        for (LocalDeadlines.Note note = local.nextToCheck(clock.nowMs());
                note != null;
                note = local.nextToCheck(clock.nowMs())) {
            if (!reaper.expireIfDue(database, note, clock.nowMs())) {
                return Clock.NANOS_PER_MILLI;
            }
            if (slice.isSpent() || congested.getAsBoolean()) {
                return Chore.AT_ONCE;
            }
        }
        return Chore.IDLE;
    }
}
