package dev.ebb.keyspace.expiry;

import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.stats.Section;
import dev.ebb.base.stats.Statistics;
import dev.ebb.base.time.Chore;
import dev.ebb.base.time.Clock;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.ExpiryPermissions;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.memory.Memory;
import dev.ebb.keyspace.slots.SlotAccess;
import dev.ebb.keyspace.store.DeadlineFloor;
import dev.ebb.keyspace.store.Table;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * Deletes the expired keys and hash fields that nobody touches. A primary does so by the chosen strategy. A replica
 * deletes only what its own clients have given a deadline.
 */
public final class ActiveExpiry implements Chore {
    private static final long RETRY_NANOS = 10 * Clock.NANOS_PER_MILLI;
    private static final long MAX_BURST_MS = 10_000;

    private final Clock clock;
    private final ExpiryPermissions permissions;
    private final BooleanSupplier congested;
    private final ExpirySettings settings;
    private final PeriodicExpiry periodic;
    private final TimerExpiry timer;
    private final FieldExpiry fields;
    private final LocalExpiry local;
    private final SlotAccess slots;
    private final FrozenBypass keyBypass;
    private final FrozenBypass fieldBypass;
    private boolean enabled = true;
    private boolean hasBacklog;
    private long backlogSinceMs;

    public ActiveExpiry(Keyspace keyspace, Directives directives, Statistics statistics) {
        List<Database> databases = keyspace.databases();
        clock = keyspace.clock();
        Memory memory = keyspace.memory();
        permissions = keyspace.rules();
        congested = keyspace::isCongested;
        settings = new ExpirySettings(directives);
        DeadlineFloor.Kinds floors = keyspace.deadlineFloors();
        NextDeadline nextKey = new NextDeadline(databases, Table::deadlines, floors.keys());
        periodic = new PeriodicExpiry(keyspace, nextKey, settings, statistics);
        timer = new TimerExpiry(keyspace, nextKey, settings);
        fields = new FieldExpiry(
                keyspace, new NextDeadline(databases, Table::fieldDeadlines, floors.fields()), settings);
        local = new LocalExpiry(keyspace, settings);
        slots = keyspace.slots();
        DueKeys due = new DueKeys(keyspace);
        keyBypass = new FrozenBypass(keyspace, Table::deadlines, due::expireKey, settings);
        fieldBypass = new FrozenBypass(keyspace, Table::fieldDeadlines, due::expireFields, settings);
        statistics.add(Section.STATS, report -> new Overdue(databases, memory, slots, clock.liveMs()).report(report));
        statistics.add(Section.SERVER, report -> report.field("hz", settings.hz.get()));
    }

    /** While active expiry is off, expired keys are deleted only when a look-up finds them, whatever the strategy. */
    public void setEnabled(boolean isEnabled) {
        enabled = isEnabled;
    }

    /** Whether a mass of keys is being deleted. A backlog that has lasted for long is the normal state, and does not count. */
    public boolean isInBurst() {
        // The time of the last tick costs no clock reading. If the clock is set either way, the burst only ends early.
        return hasBacklog && Math.abs(clock.nowMs() - backlogSinceMs) < MAX_BURST_MS;
    }

    @Override
    public long run() {
        if (permissions.takePromotion()) {
            local.forgetAll();
        }
        if (!enabled || congested.getAsBoolean()) {
            return IDLE;
        }
        try {
            if (permissions.mayDeleteLocal()) {
                return local.run();
            }
            return permissions.mayDelete() ? runStrategy() : IDLE;
        } catch (MemoryExhaustedException | OutOfMemoryError e) {
            // A deletion happens whole or not at all, and draining the effect stream will make room for the next.
            return RETRY_NANOS;
        }
    }

    private long runStrategy() {
        return switch (settings.strategy.get()) {
            case PERIODIC -> {
                long waitNanos = periodic.run();
                noteBacklog(periodic.hasBacklog());
                yield Math.min(Math.min(waitNanos, fields.runPeriodically()), bypassFrozenKeys());
            }
            case TIMER -> {
                long waitNanos = timer.run();
                noteBacklog(waitNanos == AT_ONCE);
                yield Math.min(Math.min(waitNanos, fields.run()), bypassFrozenKeys());
            }
            case LAZY -> IDLE;
        };
    }

    private long bypassFrozenKeys() {
        return slots.isSharded() ? Math.min(keyBypass.run(), fieldBypass.run()) : IDLE;
    }

    private void noteBacklog(boolean isLeft) {
        if (isLeft && !hasBacklog) {
            backlogSinceMs = clock.nowMs();
        }
        hasBacklog = isLeft;
    }
}
