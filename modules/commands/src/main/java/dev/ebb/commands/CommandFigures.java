package dev.ebb.commands;

import dev.ebb.base.bytes.Doubles;
import dev.ebb.base.stats.Report;
import dev.ebb.base.time.Clock;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.HistogramIterationValue;
import org.jspecify.annotations.Nullable;

/** How often one command has run, and for how long. */
public final class CommandFigures {
    private static final long NANOS_PER_MICRO = 1000;
    private static final long FINEST_NANOS = 128;
    private static final long LONGEST_NANOS = 1000 * Clock.NANOS_PER_MILLI;
    private static final int SIGNIFICANT_DIGITS = 2;

    private long calls;
    private long nanos;
    private long rejected;
    private long failed;
    /** The histogram of latencies. It takes tens of kilobytes, so it is made only when the command first runs. */
    private @Nullable Histogram spread;

    public boolean hasLatencies() {
        return spread != null;
    }

    /**
     * The cumulative histogram: for each power of two of microseconds, how many calls took no longer. Empty buckets are
     * left out.
     */
    public NavigableMap<Long, Long> callsByMicros() {
        NavigableMap<Long, Long> buckets = new TreeMap<>();
        if (spread != null) {
            for (HistogramIterationValue bucket : spread.logarithmicBucketValues(8 * FINEST_NANOS, 2)) {
                if (bucket.getCountAddedInThisIterationStep() > 0) {
                    buckets.put(bucket.getValueIteratedTo() / NANOS_PER_MICRO, bucket.getTotalCountToThisValue());
                }
            }
        }
        return buckets;
    }

    void countCall(boolean hasFailed) {
        calls++;
        if (hasFailed) {
            failed++;
        }
    }

    void countUntimedCalls(int count) {
        calls += count;
    }

    void addTime(long durationNanos) {
        nanos += durationNanos;
    }

    void recordLatency(long durationNanos, int count) {
        if (spread == null) {
            spread = new Histogram(FINEST_NANOS, LONGEST_NANOS, SIGNIFICANT_DIGITS);
        }
        spread.recordValueWithCount(Math.min(durationNanos, LONGEST_NANOS), count);
    }

    /** For a call that was counted when it blocked. */
    void countLateFailure() {
        failed++;
    }

    void countRejection() {
        rejected++;
    }

    void reset() {
        calls = 0;
        nanos = 0;
        rejected = 0;
        failed = 0;
        spread = null;
    }

    void reportCounts(String name, Report report) {
        if (calls > 0 || rejected > 0) {
            report.field(
                    "cmdstat_" + name,
                    "calls=" + calls + ",usec=" + nanos / NANOS_PER_MICRO + ",usec_per_call="
                            + Report.fixedPoint((double) nanos / NANOS_PER_MICRO / Math.max(1, calls), 2)
                            + ",rejected_calls=" + rejected + ",failed_calls=" + failed);
        }
    }

    void reportPercentiles(String name, List<Double> percentiles, Report report) {
        Histogram recorded = spread;
        if (recorded != null) {
            report.field(
                    "latency_percentiles_usec_" + name,
                    percentiles.stream()
                            .map(percentile -> "p" + Doubles.format(percentile) + "="
                                    + Report.fixedPoint(
                                            (double) recorded.getValueAtPercentile(percentile) / NANOS_PER_MICRO, 3))
                            .collect(Collectors.joining(",")));
        }
    }
}
