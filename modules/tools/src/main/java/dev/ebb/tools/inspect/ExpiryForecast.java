package dev.ebb.tools.inspect;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** When keys will expire: a histogram of their deadlines, and the moments at which many fall due together. */
public final class ExpiryForecast {
    /**
     * The keys whose deadlines lie in a span of time.
     *
     * @param fromMs null for the keys that are past their deadline
     * @param toMs the first millisecond after the span; null for the last span
     */
    public record Span(
            String label, @Nullable Long fromMs, @Nullable Long toMs, long keys, long memoryBytes) {}

    private record Limit(String label, Duration fromNow) {}

    private static final List<Limit> LIMITS = List.of(
            new Limit("past the deadline", Duration.ZERO),
            new Limit("within 1 min", Duration.ofMinutes(1)),
            new Limit("in 1 to 10 min", Duration.ofMinutes(10)),
            new Limit("in 10 min to 1 h", Duration.ofHours(1)),
            new Limit("in 1 to 6 h", Duration.ofHours(6)),
            new Limit("in 6 to 24 h", Duration.ofDays(1)),
            new Limit("in 1 to 7 days", Duration.ofDays(7)),
            new Limit("in 7 to 30 days", Duration.ofDays(30)));

    private final long[] limitsMs;
    private final long[] keys = new long[LIMITS.size() + 1];
    private final long[] memoryBytes = new long[keys.length];
    private final ExpiryBursts bursts;

    ExpiryForecast(long nowMs) {
        bursts = new ExpiryBursts(nowMs);
        limitsMs = LIMITS.stream()
                .mapToLong(limit -> nowMs + limit.fromNow().toMillis())
                .toArray();
    }

    /** The moment from which the spans are counted. */
    public Instant now() {
        return Instant.ofEpochMilli(limitsMs[0]);
    }

    /** Earliest first, with the empty ones. */
    public List<Span> spans() {
        List<Span> spans = new ArrayList<>();
        IntStream.range(0, keys.length).forEach(i -> {
            boolean isLast = i == LIMITS.size();
            spans.add(new Span(
                    isLast ? "in over 30 days" : LIMITS.get(i).label(),
                    i == 0 ? null : limitsMs[i - 1],
                    isLast ? null : limitsMs[i],
                    keys[i],
                    memoryBytes[i]));
        });
        return spans;
    }

    /** Those that are still to come, biggest first. */
    public List<ExpiryBursts.Burst> bursts() {
        return bursts.find();
    }

    long keysPastDeadline() {
        return keys[0];
    }

    void count(long deadlineMs, long bytes) {
        int span = 0;
        while (span < limitsMs.length && deadlineMs >= limitsMs[span]) {
            span++;
        }
        keys[span]++;
        memoryBytes[span] += bytes;
        if (span > 0) {
            bursts.count(deadlineMs);
        }
    }
}
