package dev.ebb.commands;

import dev.ebb.base.time.Clock;
import java.util.ArrayList;
import java.util.List;

/**
 * Times commands, for INFO and for those who look for slow ones, and reads the clock as seldom as it can. A reading
 * costs a tenth of a pipelined GET.
 *
 * <p>A command's end time is the next one's start time. And a run of commands that cannot have been slow, as each was
 * {@linkplain Command#isBrief brief} and met only small data, shares one reading and splits the time evenly. Any other
 * command is timed by itself, and so is every command while a threshold is under a millisecond.
 *
 * <p>If the thread stalls during a run, the command that ends the run is charged for that. The stall goes unseen only if
 * the request that was to end the run is refused, queued or put off.
 */
final class CallTimer {
    private static final int MAX_RUN = 32;

    /**
     * The most time that one brief command is charged. If a run has taken longer than this for each of its commands,
     * the excess was a stall.
     */
    private static final long MAX_SHARE_NANOS = 1000;

    private static final long FINE_THRESHOLD_NANOS = Clock.NANOS_PER_MILLI;

    private final Clock clock;
    private final Tally tally;
    private final List<SlowCallObserver> observers = new ArrayList<>();
    private final Command[] run = new Command[MAX_RUN];
    private int runLength;
    private long lastReadingNanos;
    private long lastShareNanos;
    private long thresholdNanos;
    private boolean moreFollows;

    CallTimer(Clock clock, Tally tally) {
        this.clock = clock;
        this.tally = tally;
    }

    void observe(SlowCallObserver observer) {
        observers.add(observer);
    }

    /** Starts afresh, after a time in which no command ran. */
    void restart() {
        // A run is left open only if the command that was to follow it did not run.
        endRun(lastShareNanos);
        lastReadingNanos = clock.nanos();
        readThresholds();
    }

    /** Whether another command is to follow the next one at once, and can end its run. */
    void expectMore(boolean isExpected) {
        moreFollows = isExpected;
    }

    long lastReadingNanos() {
        return lastReadingNanos;
    }

    /** Returns what {@link #stop} is to be given. */
    long start(Command command) {
        if (runLength > 0 && !command.isBrief()) {
            lastReadingNanos += endRun(shareOf(clock.nanos(), runLength));
        }
        return lastReadingNanos;
    }

    /**
     * Adds a brief command to the current run, to be timed with the others. Returns false if it has to be
     * {@linkplain #stop timed} by itself after all.
     */
    boolean addToRun(Command command, boolean isNested) {
        if (runLength == MAX_RUN || thresholdNanos < FINE_THRESHOLD_NANOS || !(moreFollows || isNested)) {
            return false;
        }
        run[runLength++] = command;
        return true;
    }

    void stop(Call call, long startNanos) {
        long nowNanos = clock.nanos();
        long sharedNanos = runLength == 0 ? 0 : endRun(shareOf(nowNanos, runLength + 1));
        lastReadingNanos = nowNanos;
        long nanos = nowNanos - startNanos;
        if (call.command().isBrief()) {
            tally.countTime(call.command(), nanos - sharedNanos, 1);
        } else {
            // A run that has just ended was nested in this command, as in an EXEC, so its time counts here too. The
            // command may also have been a CONFIG SET that changed a threshold.
            tally.countTime(call.command(), nanos, 1);
            readThresholds();
        }
        // Observers get the run's time with it, so that a wrong share cannot hide a slow command.
        for (int i = 0; nanos >= thresholdNanos && i < observers.size(); i++) {
            observers.get(i).took(call, nanos);
        }
    }

    private long shareOf(long nowNanos, int commands) {
        lastShareNanos = Math.min((nowNanos - lastReadingNanos) / commands, MAX_SHARE_NANOS);
        return lastShareNanos;
    }

    /** Charges each command of the run this share, and returns the total. */
    private long endRun(long shareNanos) {
        for (int first = 0, end = 1; first < runLength; end++) {
            if (end == runLength || !run[end].equals(run[first])) {
                tally.countTime(run[first], shareNanos, end - first);
                first = end;
            }
        }
        long totalNanos = runLength * shareNanos;
        runLength = 0;
        return totalNanos;
    }

    private void readThresholds() {
        thresholdNanos = Long.MAX_VALUE;
        for (int i = 0; i < observers.size(); i++) {
            thresholdNanos = Math.min(thresholdNanos, observers.get(i).thresholdNanos());
        }
    }
}
