package dev.ebb.consensus.ratis;

import java.util.Collection;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.ratis.metrics.LongCounter;
import org.apache.ratis.metrics.MetricRegistries;
import org.apache.ratis.metrics.MetricRegistryInfo;
import org.apache.ratis.metrics.RatisMetricRegistry;
import org.apache.ratis.metrics.Timekeeper;
import org.apache.ratis.util.TimeDuration;

/**
 * Discards Ratis's metrics, which Ebb does not read. Ratis finds this class as a service. Its default would put a dozen
 * timings of each append into sorted reservoirs.
 */
public final class NoMetrics extends MetricRegistries {
    @Override
    public RatisMetricRegistry create(MetricRegistryInfo info) {
        return new Discarding(info);
    }

    @Override
    public Optional<RatisMetricRegistry> get(MetricRegistryInfo info) {
        return Optional.empty();
    }

    @Override
    public boolean remove(MetricRegistryInfo info) {
        return false;
    }

    @Override
    public void clear() {}

    @Override
    public Set<MetricRegistryInfo> getMetricRegistryInfos() {
        return Set.of();
    }

    @Override
    public Collection<RatisMetricRegistry> getMetricRegistries() {
        return Set.of();
    }

    @Override
    public void addReporterRegistration(Consumer<RatisMetricRegistry> start, Consumer<RatisMetricRegistry> stop) {}

    @Override
    public void enableJmxReporter() {}

    @Override
    public void enableConsoleReporter(TimeDuration period) {}

    private record Discarding(MetricRegistryInfo getMetricRegistryInfo) implements RatisMetricRegistry, LongCounter {
        @Override
        public Timekeeper timer(String name) {
            return () -> () -> 0;
        }

        @Override
        public LongCounter counter(String name) {
            return this;
        }

        @Override
        public <T> void gauge(String name, Supplier<Supplier<T>> gauge) {}

        @Override
        public boolean remove(String name) {
            return false;
        }

        @Override
        public void inc(long amount) {}

        @Override
        public void dec(long amount) {}

        @Override
        public long getCount() {
            return 0;
        }
    }
}
