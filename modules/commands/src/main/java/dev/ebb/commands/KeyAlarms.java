package dev.ebb.commands;

import dev.ebb.base.time.Chore;
import dev.ebb.base.time.Clock;
import dev.ebb.commands.BlockedKeys.AwaitedKey;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Consumer;

/**
 * The times at which the clients that wait for a key should try again, though the key has not changed: a lock's lease
 * ends, or a stream's pending entry has been idle for long enough. Both go by the wall clock.
 *
 * <p>A key has at most one alarm, the earliest that was asked for since its waiters last tried. A waiter that tries and
 * still finds nothing sets the next alarm.
 */
final class KeyAlarms {
    /** The wall clock may jump while the server sleeps, so it is read at least this often. */
    private static final long LONGEST_SLEEP_MS = 100;

    /** @param serial tells apart the alarms that ring together */
    private record Alarm(long afterMs, long serial, AwaitedKey key) {}

    private final NavigableSet<Alarm> byTime =
            new TreeSet<>(Comparator.comparingLong(Alarm::afterMs).thenComparingLong(Alarm::serial));
    private final Map<AwaitedKey, Alarm> byKey = new HashMap<>();
    private final Clock clock;
    private long lastSerial;

    KeyAlarms(Clock clock) {
        this.clock = clock;
    }

    /** The alarm rings once this millisecond is over, just as a key lives through the millisecond of its deadline. */
    void set(AwaitedKey key, long afterMs) {
        Alarm old = byKey.get(key);
        if (old == null || afterMs < old.afterMs) {
            cancel(key);
            Alarm alarm = new Alarm(afterMs, ++lastSerial, key);
            byKey.put(key, alarm);
            byTime.add(alarm);
        }
    }

    void cancel(AwaitedKey key) {
        Alarm alarm = byKey.isEmpty() ? null : byKey.remove(key);
        if (alarm != null) {
            byTime.remove(alarm);
        }
    }

    /** Removes the alarms that are due, and passes on their keys. */
    void ring(Consumer<AwaitedKey> wake) {
        while (nanosUntilNext() == 0) {
            AwaitedKey key = byTime.first().key;
            cancel(key);
            wake.accept(key);
        }
    }

    long nanosUntilNext() {
        if (byTime.isEmpty()) {
            return Chore.IDLE;
        }
        long leftMs = Math.min(byTime.first().afterMs - clock.liveMs(), LONGEST_SLEEP_MS) + 1;
        return Math.max(0, leftMs) * Clock.NANOS_PER_MILLI;
    }
}
