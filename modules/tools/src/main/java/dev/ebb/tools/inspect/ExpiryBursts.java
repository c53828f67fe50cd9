package dev.ebb.tools.inspect;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.LongStream;
import org.agrona.collections.Long2LongHashMap;

/**
 * Finds the moments at which many keys fall due together.
 *
 * <p>A burst is a short run of seconds in which keys expire at ten times the rate of the minute before and after it.
 * So deadlines that are spread evenly make none, however many they are.
 *
 * <p>It counts the keys of each second. When there are too many seconds, it forgets the emptier half of them, and notes
 * how many keys a second may thereby have lost. That is added to a burst's surroundings, so forgetting never raises an alarm.
 */
public final class ExpiryBursts {
    /** @param start a whole second */
    public record Burst(Instant start, long seconds, long keys) {}

    static final int MAX_SECONDS = 40_000;

    private static final int MAX_BURSTS = 10;
    private static final int MAX_BURST_SECONDS = 60;
    private static final int SURROUNDING_SECONDS = 60;
    private static final int MIN_RATIO = 10;
    private static final int MIN_KEYS = 500;

    /** A smaller burst counts only if it has a hundredth of the keys that are still to expire. */
    private static final int ALWAYS_MANY_KEYS = 10_000;

    private final Long2LongHashMap keysBySecond = new Long2LongHashMap(0);
    private final long nowSecond;
    private long keys;
    private long maxForgotten;

    ExpiryBursts(long nowMs) {
        nowSecond = nowMs / 1000;
    }

    void count(long deadlineMs) {
        long second = deadlineMs / 1000;
        keys++;
        keysBySecond.put(second, keysBySecond.get(second) + 1);
        if (keysBySecond.size() > MAX_SECONDS) {
            forgetEmptierHalf();
        }
    }

    int seconds() {
        return keysBySecond.size();
    }

    List<Burst> find() {
        List<Long> peaks = Arrays.stream(allSeconds())
                .filter(second -> keysBySecond.get(second) >= MIN_KEYS / MAX_BURST_SECONDS)
                .boxed()
                .sorted(Comparator.<Long>comparingLong(second -> -keysBySecond.get(second.longValue()))
                        .thenComparingLong(second -> second))
                .toList();
        List<Burst> found = new ArrayList<>();
        for (long peak : peaks) {
            Burst run = runAround(peak);
            if (found.size() < MAX_BURSTS && isBurst(run) && found.stream().noneMatch(other -> overlap(run, other))) {
                found.add(run);
            }
        }
        found.sort(Comparator.comparingLong(burst -> -burst.keys()));
        return found;
    }

    /** The seconds next to a peak that have over a tenth of its keys, as far as a burst can reach and a little further. */
    private Burst runAround(long peak) {
        long least = keysBySecond.get(peak) / MIN_RATIO;
        long first = peak;
        long end = peak + 1;
        while (end - first <= MAX_BURST_SECONDS && keysBySecond.get(first - 1) > least) {
            first--;
        }
        while (end - first <= MAX_BURST_SECONDS && keysBySecond.get(end) > least) {
            end++;
        }
        return new Burst(Instant.ofEpochSecond(first), end - first, keysIn(first, end));
    }

    private boolean isBurst(Burst run) {
        if (run.seconds() > MAX_BURST_SECONDS
                || run.keys() < Math.max(MIN_KEYS, Math.min(ALWAYS_MANY_KEYS, keys / 100))) {
            return false;
        }
        long first = run.start().getEpochSecond();
        // Steady writes with a short TTL fill every second from now to that TTL, and the keys before them are gone.
        if (first - nowSecond < run.seconds()) {
            return false;
        }
        long around = keysIn(first - SURROUNDING_SECONDS, first + run.seconds() + SURROUNDING_SECONDS) - run.keys();
        double usualRate = around / (2.0 * SURROUNDING_SECONDS) + maxForgotten;
        return (double) run.keys() / run.seconds() >= MIN_RATIO * usualRate;
    }

    private static boolean overlap(Burst one, Burst other) {
        return one.start().isBefore(other.start().plusSeconds(other.seconds()))
                && other.start().isBefore(one.start().plusSeconds(one.seconds()));
    }

    private long keysIn(long first, long end) {
        return LongStream.range(first, end).map(keysBySecond::get).sum();
    }

    private void forgetEmptierHalf() {
        long[] seconds = allSeconds();
        long median = Arrays.stream(seconds).map(keysBySecond::get).sorted().toArray()[seconds.length / 2];
        for (long second : seconds) {
            if (keysBySecond.get(second) <= median) {
                keysBySecond.remove(second);
            }
        }
        maxForgotten += median;
    }

    private long[] allSeconds() {
        LongStream.Builder seconds = LongStream.builder();
        keysBySecond.forEachLong((second, count) -> seconds.add(second));
        return seconds.build().toArray();
    }
}
