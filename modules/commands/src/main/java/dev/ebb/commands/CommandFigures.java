package dev.ebb.commands;

import java.util.Locale;

/** How often one command has run, and for how long. */
public final class CommandFigures {
    private long calls;
    private long nanos;
    private long rejected;
    private long failed;

    void countCall(long durationNanos, boolean hasFailed) {
        calls++;
        nanos += durationNanos;
        if (hasFailed) {
            failed++;
        }
    }

    void countRejection() {
        rejected++;
    }

    long calls() {
        return calls;
    }

    boolean isEmpty() {
        return calls == 0 && rejected == 0;
    }

    void reset() {
        calls = 0;
        nanos = 0;
        rejected = 0;
        failed = 0;
    }

    String describe() {
        return String.format(
                Locale.ROOT,
                "calls=%d,usec=%d,usec_per_call=%.2f,rejected_calls=%d,failed_calls=%d",
                calls,
                nanos / 1000,
                nanos / 1000.0 / Math.max(1, calls),
                rejected,
                failed);
    }
}
