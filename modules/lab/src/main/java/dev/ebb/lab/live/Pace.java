package dev.ebb.lab.live;

import dev.ebb.lab.rig.Rig;
import java.time.Duration;

/** Spaces out the commands of many threads. Time that goes unused is not saved up, so no burst follows an outage. */
final class Pace {
    private final long intervalNanos;
    private long nextNanos = System.nanoTime();

    Pace(double commandsPerSecond) {
        intervalNanos = (long) (Duration.ofSeconds(1).toNanos() / commandsPerSecond);
    }

    void awaitTurn() {
        Rig.pass(reserve(System.nanoTime()));
    }

    /** Takes the next turn, and returns the time until then. */
    synchronized Duration reserve(long nowNanos) {
        long waitNanos = Math.max(0, nextNanos - nowNanos);
        nextNanos = nowNanos + waitNanos + intervalNanos;
        return Duration.ofNanos(waitNanos);
    }
}
