package dev.ebb.server.clients;

import dev.ebb.base.stats.Section;
import dev.ebb.base.stats.Statistics;
import dev.ebb.base.time.Chore;
import dev.ebb.base.time.Clock;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.ToLongFunction;

/** Commands and bytes per second, over the last second or so. */
public final class TrafficRates implements Chore {
    private static final long SAMPLE_NANOS = 100 * Clock.NANOS_PER_MILLI;
    private static final int SAMPLES = 16;
    private static final double NANOS_PER_SECOND = 1e9;

    private record Sample(long nanos, long commands, long bytesIn, long bytesOut) {}

    private final Deque<Sample> samples = new ArrayDeque<>();
    private final Clients clients;
    private final Clock clock;

    public TrafficRates(Clients clients, Statistics statistics) {
        this.clients = clients;
        clock = clients.executor().keyspace().clock();
        statistics.add(
                Section.STATS,
                report -> report.field("instantaneous_ops_per_sec", Math.round(perSecond(Sample::commands)))
                        .decimal("instantaneous_input_kbps", perSecond(Sample::bytesIn) / 1024)
                        .decimal("instantaneous_output_kbps", perSecond(Sample::bytesOut) / 1024));
        statistics.onReset(samples::clear);
    }

    @Override
    public long run() {
        long nowNanos = clock.nanos();
        if (samples.isEmpty() || nowNanos - samples.getLast().nanos >= SAMPLE_NANOS) {
            if (samples.size() == SAMPLES) {
                samples.remove();
            }
            samples.add(new Sample(
                    nowNanos, clients.executor().commandCount(), clients.bytesIn.get(), clients.bytesOut.get()));
        }
        return SAMPLE_NANOS;
    }

    private double perSecond(ToLongFunction<Sample> total) {
        if (samples.size() < 2) {
            return 0;
        }
        Sample first = samples.getFirst();
        Sample last = samples.getLast();
        return NANOS_PER_SECOND * (total.applyAsLong(last) - total.applyAsLong(first)) / (last.nanos - first.nanos);
    }
}
