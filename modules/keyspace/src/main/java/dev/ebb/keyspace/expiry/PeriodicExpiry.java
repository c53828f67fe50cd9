package dev.ebb.keyspace.expiry;

import dev.ebb.base.stats.Counter;
import dev.ebb.base.stats.Statistics;
import dev.ebb.base.time.Budget;
import dev.ebb.base.time.Chore;
import dev.ebb.base.time.Clock;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.ExpiryStreams;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.Prefetcher;
import dev.ebb.keyspace.Reaper;
import dev.ebb.keyspace.index.DeadlineHeap;
import dev.ebb.keyspace.memory.Memory;
import dev.ebb.keyspace.slots.SlotAccess;
import dev.ebb.keyspace.store.KeyRecord;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.IntToLongFunction;
import java.util.random.RandomGenerator;

/**
 * Finds expired keys by sampling, as Redis does.
 *
 * <p>A cycle visits the databases in turn, and samples each until no more than a set share of a round had expired. A
 * slow cycle starts {@code hz} times a second and may use a quarter of that period. If it runs out of time, fast cycles
 * of 1 ms follow, 2 ms apart, until one gets through every database. Either kind works in slices.
 *
 * <p>Once a whole sample has expired, keys are taken from the end of the deadline heap for as long as most of those have
 * expired too. That is cheaper, since removing the last entry of a heap moves no other. Sampling then resumes, and
 * decides when to go on to the next database.
 */
final class PeriodicExpiry {
    private static final long SECOND_NANOS = 1000 * Clock.NANOS_PER_MILLI;
    private static final long FAST_CYCLE_NANOS = Clock.NANOS_PER_MILLI;
    private static final long FAST_PERIOD_NANOS = 2 * FAST_CYCLE_NANOS;

    private final List<Database> databases;
    private final NextDeadline next;
    private final Reaper reaper;
    private final ExpiryStreams expiryStreams;
    private final SlotAccess slots;
    private final Clock clock;
    private final BooleanSupplier congested;
    private final Memory memory;
    private final Prefetcher prefetcher;
    private final RandomGenerator random;
    private final ExpirySettings settings;
    private final Counter timeCapReached;
    private final KeyRecord record;
    private int[] places = new int[0];
    private long[] chosen = new long[0];
    private long[] neighbours = new long[0];
    private long lastSlowNanos;
    private long lastFastNanos;
    private long cycleLeftNanos;
    private int databasesLeft;
    private int nextDatabase;
    private boolean behind;
    private boolean sweeping;

    PeriodicExpiry(Keyspace keyspace, NextDeadline next, ExpirySettings settings, Statistics statistics) {
        databases = keyspace.databases();
        reaper = keyspace.reaper();
        expiryStreams = keyspace.expiryStreams();
        slots = keyspace.slots();
        clock = keyspace.clock();
        congested = keyspace::isCongested;
        memory = keyspace.memory();
        prefetcher = keyspace.newPrefetcher();
        random = keyspace.random();
        this.next = next;
        this.settings = settings;
        timeCapReached = statistics.counter("expired_time_cap_reached_count");
        record = new KeyRecord(memory);
        lastSlowNanos = clock.nanos();
        lastFastNanos = lastSlowNanos;
    }

    long run() {
        long periodNanos = SECOND_NANOS / settings.hz.get();
        long now = clock.nanos();
        if (now - lastSlowNanos >= periodNanos) {
            lastSlowNanos = now;
            beginCycle(periodNanos / 4);
        } else if (behind && databasesLeft == 0 && now - lastFastNanos >= FAST_PERIOD_NANOS) {
            lastFastNanos = now;
            beginCycle(FAST_CYCLE_NANOS);
        }
        if (databasesLeft > 0) {
            now = runSlice(now);
        }
        if (databasesLeft > 0) {
            return Chore.AT_ONCE;
        }
        long untilSlow = lastSlowNanos + periodNanos - now;
        return Math.max(0, behind ? Math.min(untilSlow, lastFastNanos + FAST_PERIOD_NANOS - now) : untilSlow);
    }

    /** Whether it knows of more expired keys than it has had time for. */
    boolean hasBacklog() {
        return behind || databasesLeft > 0;
    }

    private void beginCycle(long nanos) {
        clock.tick();
        boolean isAnyDue = next.dueAt(clock.nowMs()) != null;
        cycleLeftNanos = nanos;
        databasesLeft = isAnyDue ? databases.size() : 0;
        behind &= isAnyDue;
        sweeping &= isAnyDue;
    }

    /** Returns the time at its end. */
    private long runSlice(long startNanos) {
        Budget slice = clock.budget(Math.min(settings.sliceNanos(), cycleLeftNanos));
        clock.tick();
        do {
            if (!isStaleAfterRound(databases.get(nextDatabase))) {
                nextDatabase = (nextDatabase + 1) % databases.size();
                databasesLeft--;
            }
        } while (databasesLeft > 0 && !slice.isSpent() && !congested.getAsBoolean());
        long endNanos = clock.nanos();
        cycleLeftNanos -= endNanos - startNanos;
        if (databasesLeft == 0) {
            behind = false;
        } else if (cycleLeftNanos <= 0) {
            behind = true;
            databasesLeft = 0;
            timeCapReached.increment();
        }
        return endNanos;
    }

    /** Deletes the expired keys of one round, and returns whether to stay in this database. */
    private boolean isStaleAfterRound(Database database) {
        expiryStreams.expireOverdueStreams(database);
        DeadlineHeap deadlines = database.table().deadlines();
        if (deadlines.earliestMs() >= clock.nowMs()) {
            sweeping = false;
            return false;
        }
        int count = Math.min(settings.samples.get(), deadlines.size());
        if (chosen.length < count) {
            places = new int[count];
            chosen = new long[count];
            neighbours = new long[count];
        }
        if (sweeping) {
            chooseLast(deadlines, count);
            sweeping = 2 * retireExpired(database, count) > count;
            return true;
        }
        chooseSample(deadlines, count);
        int expired = retireExpired(database, count);
        boolean stale = expired * 100 > count * settings.stalePercent.get();
        sweeping = stale && expired == count;
        return stale;
    }

    private int retireExpired(Database database, int count) {
        memory.touch(chosen, count);
        for (int i = 0; i < count; i++) {
            prefetcher.add(record.bind(chosen[i]).key());
        }
        prefetcher.warmSlots(database);
        long nowMs = clock.nowMs();
        int expired = 0;
        for (int i = 0; i < count; i++) {
            if (record.bind(chosen[i]).isExpiredAt(nowMs)
                    && !slots.isFrozen(record.key())
                    && !expiryStreams.mustWaitToExpire(database, record.key())) {
                reaper.expireIfDue(database, chosen[i]);
                expired++;
            }
        }
        return expired;
    }

    private void chooseLast(DeadlineHeap deadlines, int count) {
        for (int i = 0; i < count; i++) {
            chosen[i] = deadlines.refAt(deadlines.size() - 1 - i);
        }
    }

    /** One key from each of so many equal stretches of the heap: an even sample in which no key comes twice. */
    private void chooseSample(DeadlineHeap deadlines, int count) {
        for (int i = 0; i < count; i++) {
            int from = (int) ((long) deadlines.size() * i / count);
            int to = (int) ((long) deadlines.size() * (i + 1) / count);
            places[i] = random.nextInt(from, to);
        }
        // Deleting a key misses the cache on its place, on the one above, and on the record that fills the gap.
        warm(count, i -> deadlines.homeOf(places[i]));
        warm(count, i -> deadlines.homeAbove(places[i]));
        warm(count, i -> deadlines.refAt(deadlines.size() - 1 - i));
        for (int i = 0; i < count; i++) {
            chosen[i] = deadlines.refAt(places[i]);
        }
    }

    private void warm(int count, IntToLongFunction refs) {
        for (int i = 0; i < count; i++) {
            neighbours[i] = refs.applyAsLong(i);
        }
        memory.touch(neighbours, count);
    }
}
