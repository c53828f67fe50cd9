package dev.ebb.keyspace.eviction;

import dev.ebb.base.bytes.Glob;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.settings.ListSyntax;
import dev.ebb.keyspace.AccessStamps;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.EvictionPolicy;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.memory.Memory;
import dev.ebb.keyspace.ranking.Ranking;
import dev.ebb.keyspace.slots.SlotAccess;
import dev.ebb.keyspace.store.KeyRecord;
import dev.ebb.keyspace.store.Table;
import java.util.List;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Chooses keys to evict: by sampling, and by a sweep when samples meet only keys that must stay. */
final class VictimFinder {
    /**
     * The keys that one step of the sweep looks at. No more than fit among the candidates, so that the sweep passes
     * over no victim.
     */
    private static final int SWEEP_KEYS = Candidates.CAPACITY;

    /** The sweep starts anywhere, so it has seen every key once it has ended twice. */
    private static final int LAPS_TO_SEE_ALL = 2;

    private final List<Database> databases;
    private final AccessStamps stamps;
    private final SlotAccess slots;
    private final RandomGenerator random;
    private final Candidates candidates = new Candidates();
    private final KeyRecord record;
    private final Ranking.Nominations nominations;
    private final Directive<Integer> samples;
    private final Directive<List<Glob>> protectedPatterns;
    private @Nullable EvictionPolicy searchPolicy;
    private long searchSlotChanges;
    private int sweptDatabase;
    private long sweepCursor;
    private long laps;
    private long fruitlessLaps;

    VictimFinder(Keyspace keyspace, Directives directives) {
        databases = keyspace.databases();
        stamps = keyspace.stamps();
        slots = keyspace.slots();
        random = keyspace.random();
        record = new KeyRecord(keyspace.memory());
        nominations = (database, ref) -> {
            consider(keyspace.database(database), ref);
            return mayGo(record);
        };
        samples = directives.integer(
                "maxmemory-samples", 5, 1, 64, "Keys sampled for each eviction. More is more exact, and slower.");
        protectedPatterns = directives.declare(
                "maxmemory-protect",
                new ListSyntax<>(
                        "pattern ...",
                        1,
                        true,
                        words -> Glob.of(Slice.of(words.get(0))),
                        glob -> List.of(glob.toString())),
                List.of(),
                "Keys that match one of these patterns are never evicted. They still expire.");
        protectedPatterns.onChange(this::forgetLaps);
    }

    /** The next key to evict, or null if a bounded search found none. */
    Candidates.@Nullable Candidate next() {
        if (searchPolicy != policy() || searchSlotChanges != slots.changes()) {
            // Scores and fruitless laps say nothing about another policy, or about keys that were frozen then.
            searchPolicy = policy();
            searchSlotChanges = slots.changes();
            candidates.clear();
            forgetLaps();
        }
        stamps.ranking().nominate(candidates.bestScore(), nominations);
        sample();
        Candidates.Candidate victim = takeValid();
        if (victim == null) {
            sweep();
            victim = takeValid();
        }
        if (victim != null) {
            fruitlessLaps = 0;
            stamps.ranking().noteVictim(victim.database().index(), victim.hash(), record.bind(victim.ref()));
        }
        return victim;
    }

    /** Whether no key can be evicted: there is none, or the sweep has seen them all without finding a victim. */
    boolean isExhausted() {
        return fruitlessLaps >= LAPS_TO_SEE_ALL || totalPopulation() == 0;
    }

    /** Whether the only victims left are those written since the search began, which could go on for ever. */
    boolean hasTakenAllOldVictims() {
        return laps >= LAPS_TO_SEE_ALL;
    }

    /** Starts the count of laps again, because keys that can be evicted may have been written since the last search. */
    void forgetLaps() {
        laps = 0;
        fruitlessLaps = 0;
    }

    private void sample() {
        long total = totalPopulation();
        int count = stamps.ranking().sampleCount(samples.get(), candidates.bestScore());
        for (int i = 0; total > 0 && i < count; i++) {
            sampleAt(random.nextLong(total));
        }
    }

    /** Samples from the database that holds the key of this rank, so that every key has the same chance. */
    private void sampleAt(long rank) {
        long left = rank;
        for (Database database : databases) {
            if (left < population(database)) {
                sampleFrom(database, (int) left);
                return;
            }
            left -= population(database);
        }
    }

    private void sampleFrom(Database database, int rank) {
        Ranking ranking = stamps.ranking();
        Table table = database.table();
        long best = ranking.bestIn(table);
        if (best != Memory.NULL) {
            consider(database, best);
        }
        consider(database, policy().needsDeadline() ? table.deadlines().refAt(rank) : table.randomRef());
        if (ranking.learnsFromSamples() && mayGo(record)) {
            ranking.noteSample(record);
        }
    }

    private void sweep() {
        Database database = databases.get(sweptDatabase);
        sweepCursor = population(database) == 0
                ? 0
                : database.table().scan(sweepCursor, SWEEP_KEYS, ref -> consider(database, ref));
        if (sweepCursor == 0 && ++sweptDatabase == databases.size()) {
            sweptDatabase = 0;
            laps++;
            fruitlessLaps++;
        }
    }

    /** It leaves {@link #record} bound to the key. */
    private void consider(Database database, long ref) {
        long score = score(record.bind(ref));
        if (candidates.wants(score) && mayGo(record)) {
            candidates.add(new Candidates.Candidate(database, database.table().hashOf(record), ref, score));
        }
    }

    private Candidates.@Nullable Candidate takeValid() {
        Candidates.Candidate best = candidates.takeBest();
        while (best != null && !isStillValid(best)) {
            best = candidates.takeBest();
        }
        return best;
    }

    private boolean isStillValid(Candidates.Candidate candidate) {
        return candidate.database().table().contains(candidate.hash(), candidate.ref())
                && mayGo(record.bind(candidate.ref()))
                && score(record) >= candidate.score();
    }

    private boolean mayGo(KeyRecord key) {
        for (Glob pattern : protectedPatterns.get()) {
            if (pattern.matches(key.key())) {
                return false;
            }
        }
        return !key.isLock() && (key.hasDeadline() || !policy().needsDeadline()) && !slots.isFrozen(key.key());
    }

    private long score(KeyRecord key) {
        return stamps.ranking().score(key);
    }

    private long totalPopulation() {
        return policy().population(databases);
    }

    private long population(Database database) {
        return policy().population(database);
    }

    private EvictionPolicy policy() {
        return stamps.policy();
    }
}
