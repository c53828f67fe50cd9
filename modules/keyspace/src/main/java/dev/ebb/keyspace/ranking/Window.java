package dev.ebb.keyspace.ranking;

/**
 * How long a key is safe after each use, however rarely it is used. This is the balance that the adaptive policies find:
 * a window of one tick leaves the choice to frequency, and one that covers all keys makes the policy LRU.
 *
 * <p>Each piece of {@link Evidence} changes the length by a share that is inverse to the number of keys, so a cache of
 * any size adapts within a few rounds. The weights and the lag were chosen by replaying traces.
 */
final class Window {
    enum Evidence {
        /** A rarely used key has returned soon after its eviction. A longer window would have kept it. */
        RARE_VICTIM_RETURNED(18),
        /** A popular key has returned soon after its eviction. A shorter window would have left room for it. */
        POPULAR_VICTIM_RETURNED(-8),
        /** One of the least worthy admitted keys has been used. A longer window would have displaced it. */
        MARGINAL_KEY_USED(-10);

        private final double weight;

        Evidence(double weight) {
            this.weight = weight;
        }
    }

    private static final double MIN_TICKS = 1;
    private static final double MAX_TICKS = Popularity.TICKS / 4.0;

    /** A change is a share of the length plus this, so that a very short window gets going. */
    private static final double BASE_TICKS = 6;

    /** Growing evicts popular keys for good, so it lags behind the evidence, which often comes in bursts that cancel. */
    private static final double LAG_TICKS = 340;

    /** How far the window may reach beyond the oldest keys. */
    private static final double MAX_OVERSHOOT = 1.5;

    private static final int REVIEW_TICKS = AccessPace.TICKS_PER_ROUND / 2;
    private static final int FUTILE_EVICTIONS_PER_HIT = 9;
    private static final double FUTILE_SHORTEST_TICKS = AccessPace.TICKS_PER_ROUND / 4.0;

    private double targetTicks = MIN_TICKS;
    private double ticks = MIN_TICKS;
    private boolean coversAllKeys;
    private int ticksSinceReview;
    private long hits;
    private long evictions;

    boolean covers(int ageTicks) {
        return ageTicks < ticks;
    }

    double rounds() {
        return ticks / AccessPace.TICKS_PER_ROUND;
    }

    void tick() {
        ticks += (targetTicks - ticks) / LAG_TICKS;
        if (++ticksSinceReview == REVIEW_TICKS) {
            review();
        }
    }

    void noteHit() {
        hits++;
    }

    /** If even the victim was inside the window, a longer one would change nothing, and only be slower to come back. */
    void noteVictim(int ageTicks) {
        evictions++;
        coversAllKeys = covers(ageTicks);
        if (coversAllKeys) {
            aimAt(Math.min(targetTicks, MAX_OVERSHOOT * ageTicks));
        }
    }

    void weigh(Evidence evidence, long keys) {
        if (evidence.weight < 0 || !coversAllKeys) {
            double change = evidence.weight * (targetTicks + BASE_TICKS) / (double) keys;
            aimAt(targetTicks + change);
        }
    }

    /**
     * Halves a long window that yields hardly any hits, as happens to LRU on a looping scan. Few hits can be lost that
     * way, and popular keys can show their worth only once a shorter window lets some of them stay.
     */
    private void review() {
        if (hits * FUTILE_EVICTIONS_PER_HIT < evictions && ticks > FUTILE_SHORTEST_TICKS) {
            aimAt(ticks / 2);
        }
        ticksSinceReview = 0;
        hits = 0;
        evictions = 0;
    }

    private void aimAt(double newTicks) {
        targetTicks = Math.max(MIN_TICKS, Math.min(MAX_TICKS, newTicks));
        ticks = Math.min(ticks, targetTicks);
    }
}
