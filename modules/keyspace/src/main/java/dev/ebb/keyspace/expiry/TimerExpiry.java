package dev.ebb.keyspace.expiry;

import dev.ebb.base.time.Budget;
import dev.ebb.base.time.Chore;
import dev.ebb.base.time.Clock;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.index.DeadlineHeap;
import dev.ebb.keyspace.memory.Memory;
import dev.ebb.keyspace.store.KeyRecord;
import dev.ebb.keyspace.store.Table;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Deletes keys as they fall due, earliest first across all databases, and sleeps until the next. */
final class TimerExpiry {

    /** The wall clock may be set forward, so no sleep is longer than this. */
    private static final long MAX_SLEEP_MS = 100;

    private final List<Database> databases;
    private final Clock clock;
    private final BooleanSupplier congested;
    private final ExpirySettings settings;
    private final KeyRecord record;

    TimerExpiry(
            List<Database> databases, Clock clock, BooleanSupplier congested, Memory memory, ExpirySettings settings) {
        this.databases = databases;
        this.clock = clock;
        this.congested = congested;
        this.settings = settings;
        record = new KeyRecord(memory);
    }

    long run() {
        clock.tick();
        Budget slice = clock.budget(settings.sliceNanos());
        for (int done = 1; ; done++) {
            Database database = earliest(databases, Table::deadlines);
            if (database == null) {
                return Chore.IDLE;
            }
            long leftMs = database.table().deadlines().earliestMs() - clock.nowMs();
            if (leftMs >= 0) {
                return sleepNanos(leftMs);
            }
            expireFirst(database);
            if (done % settings.keysPerBatch == 0 && (slice.isSpent() || congested.getAsBoolean())) {
                return Chore.AT_ONCE;
            }
        }
    }

    private void expireFirst(Database database) {
        DeadlineHeap deadlines = database.table().deadlines();
        record.bind(deadlines.refAt(0));
        if (record.deadlineMs() > deadlines.earliestMs()) {
            database.table().tighten(record);
        } else {
            database.expireIfDue(record.ref());
        }
    }

    /** How long to sleep when the next deadline is so far off. */
    static long sleepNanos(long leftMs) {
        return (Math.min(leftMs, MAX_SLEEP_MS - 1) + 1) * Clock.NANOS_PER_MILLI;
    }

    /** The database whose heap has the earliest deadline, if any has one. */
    static @Nullable Database earliest(List<Database> databases, Function<Table, DeadlineHeap> heap) {
        Database first = null;
        long firstMs = Long.MAX_VALUE;
        for (Database database : databases) {
            long earliestMs = heap.apply(database.table()).earliestMs();
            if (earliestMs < firstMs) {
                first = database;
                firstMs = earliestMs;
            }
        }
        return first;
    }
}
