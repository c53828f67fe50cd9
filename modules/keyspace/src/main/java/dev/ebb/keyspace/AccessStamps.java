package dev.ebb.keyspace;

import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.time.Clock;
import dev.ebb.keyspace.store.KeyRecord;
import java.util.random.RandomGenerator;

/**
 * The 24 bits in each record that say how it has been used, as the eviction policy needs them.
 *
 * <pre>
 * by recency    | second of the last use: 24                |   wraps after 194 days
 * by frequency  | minute of the last use: 16 | counter: 8   |
 * </pre>
 *
 * <p>The counter is logarithmic (Morris, 1978): the higher it is, the less likely a use is to raise it.
 */
public final class AccessStamps {
    public static final int MAX_FREQUENCY = 0xff;

    private static final int SECONDS_MASK = (1 << 24) - 1;
    private static final int MINUTES_MASK = (1 << 16) - 1;

    /** A new key starts above zero, so that it gets the time to be used again. */
    private static final int FIRST_FREQUENCY = 5;

    private final Clock clock;
    private final RandomGenerator random;
    private final Directive<EvictionPolicy> policy;
    private final Directive<Integer> logFactor;
    private final Directive<Integer> decayMinutes;
    private boolean touching = true;

    AccessStamps(Directives directives, Clock clock, RandomGenerator random) {
        this.clock = clock;
        this.random = random;
        policy = directives.choice("maxmemory-policy", EvictionPolicy.NOEVICTION, "Which keys go at `maxmemory`.");
        logFactor = directives.integer(
                "lfu-log-factor",
                10,
                0,
                Integer.MAX_VALUE,
                "The higher, the more uses it takes to raise an LFU counter.");
        decayMinutes = directives.integer(
                "lfu-decay-time",
                1,
                0,
                Integer.MAX_VALUE,
                "Idle minutes that lower an LFU counter by one; 0 is never.");
    }

    public EvictionPolicy policy() {
        return policy.get();
    }

    public boolean tracksFrequency() {
        return policy().order() == EvictionPolicy.Order.LEAST_FREQUENT;
    }

    public int idleSeconds(KeyRecord record) {
        int idle = (seconds() - record.stamp()) & SECONDS_MASK;
        // A stamp from the next minute means that the clock was set back, not that it has wrapped.
        return idle > SECONDS_MASK - 60 ? 0 : idle;
    }

    public int frequency(KeyRecord record) {
        int idleMinutes = (minutes() - (record.stamp() >>> Byte.SIZE)) & MINUTES_MASK;
        boolean clockWasSetBack = idleMinutes == MINUTES_MASK;
        int decay = decayMinutes.get() == 0 || clockWasSetBack ? 0 : idleMinutes / decayMinutes.get();
        return Math.max(0, (record.stamp() & MAX_FREQUENCY) - decay);
    }

    public int idleSeconds(Value value) {
        return idleSeconds(value.entry.record());
    }

    public int frequency(Value value) {
        return frequency(value.entry.record());
    }

    /** For a key that is loaded or restored. It has no effect under an LFU policy. */
    public void setIdleSeconds(Value value, long idleSeconds) {
        if (!tracksFrequency()) {
            value.entry.record().stamp((seconds() - (int) Math.min(idleSeconds, SECONDS_MASK - 60)) & SECONDS_MASK);
        }
    }

    /** For a key that is loaded or restored. It has an effect only under an LFU policy. */
    public void setFrequency(Value value, int frequency) {
        if (tracksFrequency()) {
            value.entry.record().stamp(frequencyStamp(frequency));
        }
    }

    int initial() {
        return tracksFrequency() ? frequencyStamp(FIRST_FREQUENCY) : seconds();
    }

    /** Whether look-ups count as uses from now on. */
    public void setTouching(boolean isTouching) {
        touching = isTouching;
    }

    void touch(KeyRecord record) {
        if (touching) {
            record.stamp(tracksFrequency() ? frequencyStamp(raise(frequency(record))) : seconds());
        }
    }

    private int raise(int frequency) {
        long odds = (long) Math.max(0, frequency - FIRST_FREQUENCY) * logFactor.get() + 1;
        return frequency < MAX_FREQUENCY && random.nextLong(odds) == 0 ? frequency + 1 : frequency;
    }

    private int frequencyStamp(int frequency) {
        return (minutes() << Byte.SIZE) | frequency;
    }

    private int seconds() {
        return (int) (clock.nowMs() / 1000) & SECONDS_MASK;
    }

    private int minutes() {
        return (int) (clock.nowMs() / 60_000) & MINUTES_MASK;
    }
}
