package dev.ebb.keyspace.ranking;

import dev.ebb.base.settings.Directives;
import dev.ebb.keyspace.memory.Memory;
import dev.ebb.keyspace.store.KeyRecord;
import dev.ebb.keyspace.store.Table;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;
import java.util.function.LongSupplier;

/**
 * The adaptive policies, which find the balance of recency and frequency by themselves. They have the shape of W-TinyLFU
 * (Einziger, Friedman and Manes, 2017), built from stamps and sampling instead of linked lists.
 *
 * <p>Every key is safe for the length of a {@link Window} after each use. A new key is <em>on probation</em>, and goes as
 * soon as its window has passed. It is <em>admitted</em> if, at a use, its {@link Popularity} was already over the {@link
 * AdmissionBar}. The count of a key that has gone lives on among the {@link Ghosts}, so a key can earn that over several
 * stays. Victims come in this order:
 *
 * <ol>
 *   <li>keys on probation that are outside the window, the least recent first;
 *   <li>admitted keys outside the window, the least popular first;
 *   <li>keys inside the window, the least recent first.
 * </ol>
 *
 * <p>A key is judged by its count before the present use, as in LIRS (Jiang and Zhang, 2002). In a loop that is the
 * lowest count of all, so the keys that are stored stay, and hit in every pass.
 *
 * <p>Until the first eviction there are no {@link HistoryBlocks}, and every key is admitted. A use of a stored key
 * touches only its stamp.
 */
public final class Adaptive implements FrequencyRanking {
    /** The scores of the three classes of victims lie this far apart, which no tick reaches. */
    private static final long CLASS_GAP = 1L << 60;

    /** A key that has been used four times counts as popular, even while it is on probation. */
    private static final int POPULAR_BONUS = 2 * Popularity.STEPS_PER_DOUBLING;

    /** Bounds the work of one eviction when the queue is full of keys that have gone, or must stay. */
    private static final int MAX_NEWCOMERS_TRIED = 32;

    /** In a cache that nearly always hits, the clock slows down to this, or stamps would wrap between evictions. */
    private static final int HITS_PER_NEW_KEY = 32;

    /** With no new key at all, hits move the clock through half the range of a stamp. */
    private static final int MAX_ROUNDS_OF_HITS = Popularity.TICKS / AccessPace.TICKS_PER_ROUND / 2;

    /** Keeps the same name in two databases from sharing a ghost. It is 2^64 over the golden ratio. */
    private static final long DATABASE_SPREAD = 0x9E3779B97F4A7C15L;

    private final Popularity popularity = new Popularity();
    private final Window window = new Window();
    private final AdmissionBar bar = new AdmissionBar();
    private final LongSupplier population;
    private final BooleanSupplier needsDeadline;
    private final AccessPace pace;
    private final HistoryBlocks history;
    private final Ghosts ghosts;
    private final RecentVictims rareVictims;
    private final RecentVictims popularVictims;
    private final Newcomers newcomers;
    private final KeyRecord newcomer;

    /**
     * Limits how far hits alone advance the logical clock. Each hit that is counted adds one, and each new key takes
     * off {@link #HITS_PER_NEW_KEY}. At the limit, hits stop moving the clock.
     */
    private long hitsAhead;

    /**
     * @param population counts the keys among which the policy chooses
     * @param needsDeadline whether those are only the keys with a deadline
     */
    public Adaptive(
            Memory memory,
            IntFunction<Table> tables,
            LongSupplier population,
            BooleanSupplier needsDeadline,
            Directives directives) {
        this.population = population;
        this.needsDeadline = needsDeadline;
        pace = new AccessPace(population);
        history = new HistoryBlocks(memory, directives);
        ghosts = new Ghosts(history, popularity);
        rareVictims = new RecentVictims(history, 0);
        popularVictims = new RecentVictims(history, 1);
        newcomers = new Newcomers(history, tables);
        newcomer = new KeyRecord(memory);
    }

    @Override
    public void stampNew(int database, long hash, KeyRecord record) {
        hitsAhead = Math.max(0, Math.min(hitsAhead, maxHitsAhead()) - HITS_PER_NEW_KEY);
        countAccess();
        if (!hasHistory()) {
            popularity.stampFirstUse(record, false);
            return;
        }
        long identity = identity(database, hash);
        long worth = ghosts.take(identity);
        if (worth == Ghosts.UNKNOWN) {
            popularity.stampFirstUse(record, true);
        } else {
            learnFromReturn(identity);
            // A ghost's worth was rounded down to a whole step.
            popularity.stampUse(record, worth + Popularity.STEP_TICKS / 2, !bar.admits(worth));
        }
        if (Popularity.isOnProbation(record)) {
            enqueue(database, hash);
        }
    }

    @Override
    public void touch(KeyRecord record) {
        boolean competes = record.hasDeadline() || !needsDeadline.getAsBoolean();
        if (competes && hitsAhead < maxHitsAhead()) {
            hitsAhead++;
            countAccess();
        }
        window.noteHit();
        if (popularity.age(record) == 0) {
            // Uses in quick succession, such as a write and its EXPIRE, are no sign of popularity.
            return;
        }
        long worth = popularity.worth(record);
        if (competes && isInLine(record) && bar.isAbove(worth)) {
            window.weigh(Window.Evidence.MARGINAL_KEY_USED, pace.roundAccesses());
        }
        popularity.stampUse(record, worth, Popularity.isOnProbation(record) && !bar.admits(worth));
    }

    @Override
    public long score(KeyRecord record) {
        long lastUse = popularity.now() - popularity.age(record);
        if (isInWindow(record)) {
            return -CLASS_GAP - lastUse;
        }
        return Popularity.isOnProbation(record) ? CLASS_GAP - lastUse : -popularity.worth(record);
    }

    /**
     * If the best candidate is on probation, samples serve only to keep the admission bar current, so half the
     * configured number is enough. Otherwise it takes one and a half times that number, since samples inside the window
     * are wasted.
     */
    @Override
    public int sampleCount(int configured, long bestScore) {
        int half = (configured + 1) / 2;
        return isScoreOfProbation(bestScore) ? half : configured + half;
    }

    @Override
    public void nominate(long bestScore, Nominations nominations) {
        for (int tries = 0; tries < MAX_NEWCOMERS_TRIED && !newcomers.isEmpty(); tries++) {
            long ref = newcomers.firstRef();
            boolean isOnProbation = ref != Memory.NULL && Popularity.isOnProbation(newcomer.bind(ref));
            if (isOnProbation && (isScoreOfProbation(bestScore) || isInWindow(newcomer))) {
                return;
            }
            int database = newcomers.firstDatabase();
            newcomers.removeFirst();
            if (isOnProbation && nominations.accept(database, ref)) {
                return;
            }
        }
    }

    @Override
    public boolean learnsFromSamples() {
        return true;
    }

    @Override
    public void noteSample(KeyRecord record) {
        bar.noteSample(popularity.worth(record), isInLine(record));
    }

    @Override
    public void noteVictim(int database, long hash, KeyRecord record) {
        window.noteVictim(popularity.age(record));
        history.fit(population.getAsLong());
        if (hasHistory()) {
            boolean isRare = Popularity.isOnProbation(record) && Popularity.bonus(record) < POPULAR_BONUS;
            (isRare ? rareVictims : popularVictims).add(identity(database, hash));
        }
    }

    /** Keeps the count of a key that is evicted, deleted or expired. There must be {@linkplain #hasHistory a history}. */
    public void noteRemoval(int database, long hash, KeyRecord record) {
        ghosts.remember(identity(database, hash), popularity.worth(record));
    }

    @Override
    public int frequency(KeyRecord record) {
        return popularity.count(record);
    }

    @Override
    public void setFrequency(KeyRecord record, int frequency) {
        popularity.stampCount(record, frequency);
    }

    public boolean hasHistory() {
        return history.count() > 0;
    }

    public long historyBytes() {
        return history.bytes();
    }

    /** Frees some of the history that so many keys are not entitled to, and returns whether there is more. */
    public boolean trimHistory(long keys) {
        return history.trimSome(keys);
    }

    /** Lets compaction move some of the history. It returns the cursor to go on from, 0 at the end. */
    public long relocateHistory(long cursor) {
        return history.relocateSome(cursor);
    }

    /** For how many accesses a key is safe after a use. */
    public long windowAccesses() {
        return Math.round(window.rounds() * (double) pace.roundAccesses());
    }

    private long maxHitsAhead() {
        return MAX_ROUNDS_OF_HITS * pace.roundAccesses();
    }

    private void countAccess() {
        if (pace.countAccess()) {
            popularity.tick();
            window.tick();
        }
    }

    private void learnFromReturn(long identity) {
        if (rareVictims.remove(identity)) {
            window.weigh(Window.Evidence.RARE_VICTIM_RETURNED, pace.roundAccesses());
        }
        if (popularVictims.remove(identity)) {
            window.weigh(Window.Evidence.POPULAR_VICTIM_RETURNED, pace.roundAccesses());
        }
    }

    /** A key that passes through the whole queue and its window is admitted, since no eviction has needed its room. */
    private void enqueue(int database, long hash) {
        if (newcomers.isFull()) {
            long ref = newcomers.firstRef();
            if (ref != Memory.NULL && !isInWindow(newcomer.bind(ref))) {
                Popularity.admit(newcomer);
            }
            newcomers.removeFirst();
        }
        newcomers.add(database, hash);
    }

    private boolean isInWindow(KeyRecord record) {
        return window.covers(popularity.age(record));
    }

    /** Whether the key's worth alone decides when it goes. */
    private boolean isInLine(KeyRecord record) {
        return !Popularity.isOnProbation(record) && !isInWindow(record);
    }

    private static boolean isScoreOfProbation(long score) {
        return score > CLASS_GAP / 2;
    }

    private static long identity(int database, long hash) {
        return hash + database * DATABASE_SPREAD;
    }
}
