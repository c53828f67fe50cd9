package dev.ebb.commands;

import dev.ebb.base.stats.Section;
import dev.ebb.base.stats.Statistics;
import dev.ebb.base.time.Chore;
import dev.ebb.base.time.Clock;
import java.util.Comparator;
import java.util.NavigableSet;
import java.util.TreeSet;

/** The commands that have yet to reply, and their time-outs. Clients that a pause holds count as blocked too. */
public final class Suspensions implements Chore {
    /** About 70 years: as good as never, and safe to add to the monotonic clock. */
    private static final long MAX_TIMEOUT_MS = Long.MAX_VALUE / 4 / Clock.NANOS_PER_MILLI;

    private final NavigableSet<Suspension> timed =
            new TreeSet<>(Comparator.comparingLong(Suspension::deadlineNanos).thenComparingLong(Suspension::sessionId));
    private final Clock clock;
    private int count;
    private int pausedCount;

    Suspensions(Clock clock, Statistics statistics) {
        this.clock = clock;
        statistics.add(
                Section.CLIENTS,
                report -> report.field("blocked_clients", count + pausedCount)
                        .field("clients_in_timeout_table", timed.size()));
    }

    @Override
    public long run() {
        while (!timed.isEmpty()) {
            long leftNanos = timed.first().deadlineNanos() - clock.nanos();
            if (leftNanos > 0) {
                return leftNanos;
            }
            timed.first().timeOut();
        }
        return IDLE;
    }

    Suspension begin(Session session) {
        Suspension suspension = new Suspension(this, session);
        session.suspension(suspension);
        count++;
        return suspension;
    }

    void countPaused(int change) {
        pausedCount += change;
    }

    long deadlineAfter(long timeoutMs) {
        return clock.nanos() + Math.min(timeoutMs, MAX_TIMEOUT_MS) * Clock.NANOS_PER_MILLI;
    }

    void schedule(Suspension suspension) {
        timed.add(suspension);
    }

    void remove(Suspension suspension) {
        timed.remove(suspension);
        count--;
    }
}
