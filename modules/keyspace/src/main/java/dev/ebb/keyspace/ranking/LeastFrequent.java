package dev.ebb.keyspace.ranking;

import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.time.Clock;
import dev.ebb.keyspace.store.KeyRecord;
import java.util.random.RandomGenerator;

/**
 * The LFU policies, which count uses as Redis does.
 *
 * <pre>
 * stamp  | minute of the last use: 16 | counter: 8 |
 * </pre>
 *
 * <p>The counter is logarithmic (Morris, 1978): the higher it is, the less likely a use is to raise it.
 */
public final class LeastFrequent implements FrequencyRanking {
    private static final int MINUTES_MASK = (1 << 16) - 1;

    /** A new key starts above zero, so that it gets the time to be used again. */
    private static final int FIRST_FREQUENCY = 5;

    private final Clock clock;
    private final RandomGenerator random;
    private final Directive<Integer> logFactor;
    private final Directive<Integer> decayMinutes;

    public LeastFrequent(Directives directives, Clock clock, RandomGenerator random) {
        this.clock = clock;
        this.random = random;
        logFactor = directives.integer(
                "lfu-log-factor",
                10,
                0,
                Integer.MAX_VALUE,
                "How slowly a key's LFU counter rises: with a higher factor, each step takes more uses.");
        decayMinutes = directives.integer(
                "lfu-decay-time",
                1,
                0,
                Integer.MAX_VALUE,
                "A key's LFU counter falls by one for each so many minutes without use. 0 is never.");
    }

    @Override
    public void stampNew(int database, long hash, KeyRecord record) {
        setFrequency(record, FIRST_FREQUENCY);
    }

    @Override
    public void touch(KeyRecord record) {
        int frequency = frequency(record);
        long odds = (long) Math.max(0, frequency - FIRST_FREQUENCY) * logFactor.get() + 1;
        setFrequency(record, frequency < MAX_FREQUENCY && random.nextLong(odds) == 0 ? frequency + 1 : frequency);
    }

    @Override
    public long score(KeyRecord record) {
        return (long) MAX_FREQUENCY - frequency(record);
    }

    @Override
    public int frequency(KeyRecord record) {
        int idleMinutes = (minutes() - (record.stamp() >>> Byte.SIZE)) & MINUTES_MASK;
        boolean clockWasSetBack = idleMinutes == MINUTES_MASK;
        int decay = decayMinutes.get() == 0 || clockWasSetBack ? 0 : idleMinutes / decayMinutes.get();
        return Math.max(0, (record.stamp() & MAX_FREQUENCY) - decay);
    }

    @Override
    public void setFrequency(KeyRecord record, int frequency) {
        record.stamp((minutes() << Byte.SIZE) | frequency);
    }

    private int minutes() {
        return (int) (clock.nowMs() / 60_000) & MINUTES_MASK;
    }
}
