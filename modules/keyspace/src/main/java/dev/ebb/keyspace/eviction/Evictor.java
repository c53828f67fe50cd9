package dev.ebb.keyspace.eviction;

import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.settings.Syntaxes;
import dev.ebb.base.stats.Section;
import dev.ebb.base.stats.Statistics;
import dev.ebb.base.time.Budget;
import dev.ebb.base.time.Chore;
import dev.ebb.base.time.Clock;
import dev.ebb.keyspace.AccessStamps;
import dev.ebb.keyspace.EvictionPolicy;
import dev.ebb.keyspace.ExpiryPermissions;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.Reaper;
import dev.ebb.keyspace.memory.Memory;
import java.util.function.BooleanSupplier;

/** Holds {@code used_memory} under {@code maxmemory}: before each command, and between turns while it is behind. */
public final class Evictor implements Chore {
    private static final long SLICE_NANOS = Clock.NANOS_PER_MILLI / 2;

    private final Memory memory;
    private final Clock clock;
    private final ExpiryPermissions permissions;
    private final AccessStamps stamps;
    private final BooleanSupplier congested;
    private final VictimFinder victims;
    private final DepartingKeys departing;
    private final Reaper reaper;
    private final int keysPerBatch;
    private final Directive<Long> limitBytes;

    public Evictor(Keyspace keyspace, Directives directives, Statistics statistics) {
        memory = keyspace.memory();
        clock = keyspace.clock();
        permissions = keyspace.rules();
        stamps = keyspace.stamps();
        reaper = keyspace.reaper();
        congested = keyspace::isCongested;
        limitBytes = directives.size(
                "maxmemory", 0, 0, "The limit for `used_memory`: keys, values and their indexes. 0 is no limit.");
        keysPerBatch = directives.threshold("evicted-keys-per-batch", 1, 8);
        victims = new VictimFinder(keyspace, directives);
        departing = new DepartingKeys(keyspace);
        statistics.add(
                Section.MEMORY,
                report -> report.size("maxmemory", limitBytes.get())
                        .field("maxmemory_policy", Syntaxes.spell(stamps.policy())));
    }

    /**
     * Evicts for a short while, if that is needed. It must not be called inside a transaction or a script.
     *
     * @return false if memory is over the limit and nothing can be evicted; true while eviction is still under way
     */
    public boolean makeRoom() {
        return !isBehind() || (evict() && (!isBehind() || !victims.hasTakenAllOldVictims()));
    }

    public long limitBytes() {
        return limitBytes.get();
    }

    /** The most that new keys could take, if all that may be evicted were. With no limit it is {@link Long#MAX_VALUE}. */
    public long roomBytes() {
        long limit = limitBytes.get();
        if (limit == 0) {
            return Long.MAX_VALUE;
        }
        long keptBytes = stamps.policy() == EvictionPolicy.NOEVICTION ? memory.usedBytes() - departing.bytes() : 0;
        return Math.max(0, limit - keptBytes);
    }

    @Override
    public long run() {
        return Math.min(stamps.maintain(), catchUp());
    }

    private long catchUp() {
        if (!isBehind() || !permissions.mayDelete() || congested.getAsBoolean()) {
            return IDLE;
        }
        clock.tick();
        return evict() && isBehind() ? AT_ONCE : IDLE;
    }

    /** Whether there is evicting to do. If there is none, it also resets the search for victims. */
    private boolean isBehind() {
        boolean behind = isOverLimit();
        if (!behind) {
            victims.forgetLaps();
        }
        return behind;
    }

    /** A replica is never over the limit: it evicts nothing, and holds whatever its primary does. */
    public boolean isOverLimit() {
        long limit = limitBytes.get();
        return limit > 0
                && memory.usedBytes() > limit
                && !permissions.isReplica()
                && memory.usedBytes() - departing.bytes() > limit;
    }

    private boolean evict() {
        if (stamps.policy() == EvictionPolicy.NOEVICTION) {
            return false;
        }
        if (!permissions.mayDelete()) {
            return true;
        }
        try {
            return evictForOneSlice();
        } catch (MemoryExhaustedException | OutOfMemoryError e) {
            // The stream has no room for a DEL, so the victim stays. Writes that need memory are refused meanwhile.
            return false;
        }
    }

    private boolean evictForOneSlice() {
        Budget slice = clock.budget(SLICE_NANOS);
        for (int tries = 1; isBehind() && !congested.getAsBoolean(); tries++) {
            Candidates.Candidate victim = victims.next();
            if (victim == null && victims.isExhausted()) {
                return false;
            }
            if (victim != null && !reaper.evict(victim.database(), victim.ref())) {
                break;
            }
            if (tries % keysPerBatch == 0 && slice.isSpent()) {
                break;
            }
        }
        return true;
    }
}
