package dev.ebb.base.time;

import org.agrona.concurrent.EpochClock;
import org.agrona.concurrent.NanoClock;

/**
 * The only source of time. Deadlines use the wall clock as it stood at the last {@link #tick()}, so it stands still for
 * a command, a transaction or a script. Budgets and time-outs use the monotonic clock.
 */
public final class Clock {
    public static final long NANOS_PER_MILLI = 1_000_000;

    private final EpochClock wall;
    private final NanoClock monotonic;
    private long nowMs;

    public Clock(EpochClock wall, NanoClock monotonic) {
        this.wall = wall;
        this.monotonic = monotonic;
        this.nowMs = wall.time();
    }

    public void tick() {
        nowMs = wall.time();
    }

    /** Milliseconds since 1970, as of the last tick. */
    public long nowMs() {
        return nowMs;
    }

    /** The wall clock itself, which moves during a command. */
    public long liveMs() {
        return wall.time();
    }

    public long nanos() {
        return monotonic.nanoTime();
    }

    public long monotonicMs() {
        return nanos() / NANOS_PER_MILLI;
    }

    /** The usual slice of long work: a millisecond from now. */
    public Budget slice() {
        return budget(NANOS_PER_MILLI);
    }

    public Budget budget(long nanos) {
        return new Budget(monotonic, nanos() + nanos);
    }
}
