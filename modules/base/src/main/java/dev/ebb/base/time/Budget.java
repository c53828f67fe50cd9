package dev.ebb.base.time;

import org.agrona.concurrent.NanoClock;

/** The time that a slice of work may take. Asking costs a clock reading, so ask once every few dozen small steps. */
public final class Budget {
    private final NanoClock clock;
    private final long endNanos;

    Budget(NanoClock clock, long endNanos) {
        this.clock = clock;
        this.endNanos = endNanos;
    }

    public boolean isSpent() {
        return clock.nanoTime() - endNanos >= 0;
    }
}
