package dev.ebb.keyspace;

import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.stats.Section;
import dev.ebb.base.stats.Statistics;
import dev.ebb.base.time.Budget;
import dev.ebb.base.time.Chore;
import dev.ebb.base.time.Clock;
import dev.ebb.keyspace.memory.Memory;
import dev.ebb.keyspace.ranking.Adaptive;
import dev.ebb.keyspace.ranking.AnyKey;
import dev.ebb.keyspace.ranking.FrequencyRanking;
import dev.ebb.keyspace.ranking.LeastFrequent;
import dev.ebb.keyspace.ranking.LeastRecent;
import dev.ebb.keyspace.ranking.Ranking;
import dev.ebb.keyspace.ranking.SoonestDeadline;
import dev.ebb.keyspace.ranking.StampSettler;
import dev.ebb.keyspace.ranking.UsageRanking;
import dev.ebb.keyspace.store.KeyRecord;
import dev.ebb.keyspace.store.Table;
import java.util.List;
import java.util.function.IntFunction;
import java.util.random.RandomGenerator;

/**
 * The 24 bits in each record that say how its key has been used. What they mean is up to the {@link Ranking} that
 * {@code maxmemory-policy} chooses. A policy that doesn't rank by use stores the time of the last use, in seconds, for
 * OBJECT IDLETIME.
 *
 * <p>A change of policy leaves the stamps as they are. Every ranking can read any stamp, though one of another kind
 * means nothing until the key has been used.
 */
public final class AccessStamps {
    public static final int MAX_FREQUENCY = FrequencyRanking.MAX_FREQUENCY;

    private final List<Database> databases;
    private final Clock clock;
    private final Directive<EvictionPolicy> policy;
    private final LeastRecent leastRecent;
    private final LeastFrequent leastFrequent;
    private final Adaptive adaptive;
    private final Ranking soonest;
    private final Ranking any = new AnyKey();
    private final StampSettler settler;
    private boolean touching = true;

    AccessStamps(
            List<Database> databases,
            IntFunction<Database> byIndex,
            Memory memory,
            Clock clock,
            RandomGenerator random,
            Directives directives,
            Statistics statistics) {
        this.databases = databases;
        this.clock = clock;
        policy = directives.choice(
                "maxmemory-policy",
                EvictionPolicy.NOEVICTION,
                "Which keys are evicted when `maxmemory` is reached. With `noeviction`, writes are refused instead.");
        leastRecent = new LeastRecent(clock, () -> EvictionPolicy.ALLKEYS_LRU.population(databases), directives);
        leastFrequent = new LeastFrequent(directives, clock, random);
        adaptive = new Adaptive(
                memory,
                index -> byIndex.apply(index).table(),
                () -> policy().population(databases),
                () -> policy().needsDeadline(),
                directives);
        soonest = new SoonestDeadline(memory);
        settler = new StampSettler(
                leastRecent, () -> databases.stream().map(Database::table).toList(), clock, memory);
        statistics.add(
                Section.MEMORY,
                report -> report.field("eviction_history_bytes", adaptive.historyBytes())
                        .field("eviction_window_accesses", isAdaptive() ? adaptive.windowAccesses() : 0));
    }

    public EvictionPolicy policy() {
        return policy.get();
    }

    public Ranking ranking() {
        return switch (policy().order()) {
            case LEAST_RECENT, LEAST_FREQUENT, ADAPTIVE -> usageRanking();
            case SOONEST -> soonest;
            case ANY -> any;
        };
    }

    /** Whether stamps hold a frequency. If not, they hold an idle time. */
    public boolean tracksFrequency() {
        return policy().order() == EvictionPolicy.Order.LEAST_FREQUENT || isAdaptive();
    }

    public boolean isAdaptive() {
        return policy().order() == EvictionPolicy.Order.ADAPTIVE;
    }

    public int idleSeconds(Value value) {
        return leastRecent.idleSeconds(value.entry.record());
    }

    public int frequency(Value value) {
        return frequencyRanking().frequency(value.entry.record());
    }

    /** For a key that is loaded or restored. It has no effect if stamps hold a frequency. */
    public void setIdleSeconds(Value value, long idleSeconds) {
        if (!tracksFrequency()) {
            leastRecent.setIdleSeconds(value.entry.record(), idleSeconds);
        }
    }

    /** For a key that is loaded or restored. It has an effect only if stamps hold a frequency. */
    public void setFrequency(Value value, int frequency) {
        if (tracksFrequency()) {
            frequencyRanking().setFrequency(value.entry.record(), frequency);
        }
    }

    /** Whether look-ups count as uses from now on. */
    public void setTouching(boolean isTouching) {
        touching = isTouching;
    }

    /** Does a slice of the policies' background work, and returns what a {@link Chore} does. */
    public long maintain() {
        if (adaptive.hasHistory() && trimHistory()) {
            return Chore.AT_ONCE;
        }
        return policy().order() == EvictionPolicy.Order.LEAST_RECENT ? settler.run() : Chore.IDLE;
    }

    /** Lets compaction move some of the policies' own blocks. It returns the cursor to go on from, 0 at the end. */
    public long relocateSome(long cursor) {
        return adaptive.relocateHistory(cursor);
    }

    /** The policies that don't rank by use, the default among them, are spared the call through an interface. */
    void stampNew(int database, long hash, KeyRecord record) {
        if (policy().ranksByUse() && database != Staging.INDEX) {
            usageRanking().stampNew(database, hash, record);
        } else {
            leastRecent.stampSecond(record);
        }
    }

    void touch(KeyRecord record) {
        if (!touching) {
            return;
        }
        if (policy().ranksByUse()) {
            usageRanking().touch(record);
        } else {
            leastRecent.stampSecond(record);
        }
    }

    /**
     * Copies a key's stamp to its new record after a RENAME or MOVE. The {@link StampSettler} may have passed the new
     * name already, so an old stamp is settled here.
     */
    void carryOver(KeyRecord from, KeyRecord to) {
        to.stamp(from.stamp());
        if (!tracksFrequency()) {
            leastRecent.settleIfOld(to);
        }
    }

    void noteRemoval(Entry entry) {
        if (adaptive.hasHistory() && !entry.database().isStaging()) {
            adaptive.noteRemoval(entry.database().index(), entry.table().hashOf(entry.record()), entry.record());
        }
    }

    void noteFlush(Table flushed) {
        settler.forget(flushed);
    }

    /** Returns whether there is more to free than one slice could. */
    private boolean trimHistory() {
        long keys = isAdaptive() ? policy().population(databases) : 0;
        if (!adaptive.trimHistory(keys)) {
            return false;
        }
        Budget slice = clock.slice();
        while (adaptive.trimHistory(keys)) {
            if (slice.isSpent()) {
                return true;
            }
        }
        return false;
    }

    private UsageRanking usageRanking() {
        return tracksFrequency() ? frequencyRanking() : leastRecent;
    }

    private FrequencyRanking frequencyRanking() {
        return isAdaptive() ? adaptive : leastFrequent;
    }
}
