package dev.ebb.commands.hotkeys;

import dev.ebb.commands.Call;
import dev.ebb.commands.Errors;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * The words of HOTKEYS START.
 *
 * @param count how many keys to report for each metric
 * @param maxDurationMs {@code Long.MAX_VALUE} to go on until HOTKEYS STOP
 * @param sampleRatio one command in so many has its keys counted
 */
record SurveyOptions(Set<Metric> metrics, int count, long maxDurationMs, int sampleRatio) {
    private static final int FIRST_METRIC = 4;
    private static final int DEFAULT_COUNT = 10;
    private static final int MAX_COUNT = 64;
    private static final int MAX_SECONDS = 1_000_000;

    enum Metric {
        CPU,
        NET
    }

    static SurveyOptions parse(Call call) {
        if (call.size() < FIRST_METRIC || !call.is(2, "metrics")) {
            throw Errors.of("METRICS parameter is required");
        }
        int end = FIRST_METRIC + (int) call.integer(3, 1, 2, "METRICS count must be > 0 and <= 2");
        Set<Metric> metrics = metricsBefore(call, end);
        long count = DEFAULT_COUNT;
        long maxDurationMs = Long.MAX_VALUE;
        long sampleRatio = 1;
        for (int i = end; i < call.size(); i += 2) {
            if (i + 1 == call.size()) {
                throw Errors.syntax();
            }
            switch (call.keyword(i)) {
                case "count" -> count = call.integer(i + 1, 1, MAX_COUNT, "COUNT must be between 1 and " + MAX_COUNT);
                case "duration" ->
                    maxDurationMs = TimeUnit.SECONDS.toMillis(
                            call.integer(i + 1, 1, MAX_SECONDS, "DURATION must be between 1 and " + MAX_SECONDS));
                case "sample" ->
                    sampleRatio = call.integer(i + 1, 1, Integer.MAX_VALUE, "SAMPLE ratio must be positive");
                case "slots" ->
                    throw Errors.of(
                            call.obeysClusterMode()
                                    ? "Ebb's HOTKEYS has no SLOTS parameter"
                                    : "SLOTS parameter cannot be used in non-cluster mode");
                default -> throw Errors.syntax();
            }
        }
        return new SurveyOptions(metrics, (int) count, maxDurationMs, (int) sampleRatio);
    }

    boolean tracks(Metric metric) {
        return metrics.contains(metric);
    }

    /** As in Redis, an unknown metric beside a known one is passed over. */
    private static Set<Metric> metricsBefore(Call call, int end) {
        if (end > call.size()) {
            throw Errors.of("METRICS count does not match number of metric types provided");
        }
        Set<Metric> metrics = EnumSet.noneOf(Metric.class);
        for (int i = FIRST_METRIC; i < end; i++) {
            for (Metric metric : Metric.values()) {
                if (metric.name().equalsIgnoreCase(call.text(i)) && !metrics.add(metric)) {
                    throw Errors.of("METRICS " + metric + " defined more than once!");
                }
            }
        }
        if (metrics.isEmpty()) {
            throw Errors.of("METRICS no valid metrics passed. Supported: CPU|NET");
        }
        return metrics;
    }
}
