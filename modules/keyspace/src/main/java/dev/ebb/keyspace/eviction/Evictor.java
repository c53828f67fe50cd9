package dev.ebb.keyspace.eviction;

import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.settings.Syntaxes;
import dev.ebb.base.stats.Section;
import dev.ebb.base.stats.Statistics;
import dev.ebb.base.time.Budget;
import dev.ebb.base.time.Chore;
import dev.ebb.base.time.Clock;
import dev.ebb.keyspace.EvictionPolicy;
import dev.ebb.keyspace.Keyspace;

/** Holds {@code used_memory} under {@code maxmemory}: before each command, and between turns while it is behind. */
public final class Evictor implements Chore {
    private static final long SLICE_NANOS = Clock.NANOS_PER_MILLI / 2;

    private final Keyspace keyspace;
    private final VictimFinder victims;
    private final int keysPerBatch;
    private final Directive<Long> limitBytes;

    public Evictor(Keyspace keyspace, Directives directives, Statistics statistics) {
        this.keyspace = keyspace;
        limitBytes = directives.size(
                "maxmemory", 0, 0, "The limit for `used_memory`: keys, values and their indexes. 0 is no limit.");
        keysPerBatch = directives.threshold("evicted-keys-per-batch", 1, 8);
        victims = new VictimFinder(keyspace, directives);
        statistics.add(
                Section.MEMORY,
                report -> report.size("maxmemory", limitBytes.get())
                        .field(
                                "maxmemory_policy",
                                Syntaxes.spell(keyspace.stamps().policy())));
    }

    /**
     * Evicts for a short while, if that is needed. It must not be called inside a transaction or a script.
     *
     * @return false if memory is over the limit with nothing left to evict; eviction under way is not that
     */
    public boolean makeRoom() {
        return !isBehind() || (evict() && (!isBehind() || !victims.hasTakenAllOldVictims()));
    }

    @Override
    public long run() {
        if (!isBehind() || !keyspace.rules().mayDelete() || keyspace.isCongested()) {
            return IDLE;
        }
        keyspace.clock().tick();
        return evict() && isBehind() ? AT_ONCE : IDLE;
    }

    /** Whether there is evicting to do. When there is none, the search for victims is over. */
    private boolean isBehind() {
        boolean behind = isOverLimit();
        if (!behind) {
            victims.forgetLaps();
        }
        return behind;
    }

    /** A replica's memory is its primary's business. */
    private boolean isOverLimit() {
        long limit = limitBytes.get();
        return limit > 0
                && keyspace.memory().usedBytes() > limit
                && !keyspace.rules().isReplica();
    }

    private boolean evict() {
        if (keyspace.stamps().policy() == EvictionPolicy.NOEVICTION) {
            return false;
        }
        if (!keyspace.rules().mayDelete()) {
            return true;
        }
        Budget slice = keyspace.clock().budget(SLICE_NANOS);
        for (int tries = 1; isBehind() && !keyspace.isCongested(); tries++) {
            Candidates.Candidate victim = victims.next();
            if (victim == null && victims.isExhausted()) {
                return false;
            }
            if (victim != null && !victim.database().evict(victim.ref())) {
                break;
            }
            if (tries % keysPerBatch == 0 && slice.isSpent()) {
                break;
            }
        }
        return true;
    }
}
