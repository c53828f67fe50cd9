package dev.ebb.rdb;

import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.stats.Report;
import dev.ebb.base.stats.Section;
import dev.ebb.base.stats.Statistics;
import dev.ebb.base.time.Chore;
import dev.ebb.base.time.Clock;
import dev.ebb.keyspace.Keyspace;
import java.io.IOException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs one {@link Load} at a time between turns, so that clients are told LOADING instead of being left to wait. */
public final class Loader implements Chore {
    private static final Logger LOG = LoggerFactory.getLogger(Loader.class);

    /** This is longer than other chores take, because clients get only LOADING meanwhile. */
    private static final long SLICE_NANOS = 5 * Clock.NANOS_PER_MILLI;

    private static final long PROGRESS_PERIOD_MS = 2000;

    private record Running(Load load, Consumer<@Nullable IOException> done, long startedMs) {}

    private final Keyspace keyspace;
    private @Nullable Running running;
    private long lastProgressMs;
    private boolean logsProgress = true;

    public Loader(Keyspace keyspace, Statistics statistics) {
        this.keyspace = keyspace;
        statistics.add(Section.PERSISTENCE, this::report);
    }

    /** @param done gets the failure or null, after the load has been closed */
    public void start(Load load, Consumer<@Nullable IOException> done) {
        if (running != null) {
            throw new IllegalStateException("a load is running");
        }
        running = new Running(load, done, keyspace.clock().liveMs());
        lastProgressMs = keyspace.clock().monotonicMs();
        keyspace.rules().setLoading(true);
    }

    /** Stops the running load, if any, where it is. Its callback is not called. */
    public void cancel() {
        if (running != null) {
            close(running.load);
            running = null;
            keyspace.rules().setLoading(false);
        }
    }

    /** For a tool, which shows a load's progress in its own way. */
    public void stopLoggingProgress() {
        logsProgress = false;
    }

    public boolean isLoading() {
        return running != null;
    }

    @Override
    public long run() {
        Running current = running;
        if (current == null) {
            return IDLE;
        }
        IOException failure = null;
        keyspace.clock().tick();
        keyspace.rules().setApplying(true);
        try {
            if (!current.load.advance(keyspace.clock().budget(SLICE_NANOS))) {
                logProgress(current);
                // The worker's completion of the next write wakes the loop.
                return current.load.isWaiting() ? IDLE : AT_ONCE;
            }
        } catch (IOException e) {
            failure = e;
        } catch (MemoryExhaustedException e) {
            failure = new IOException("the data does not fit in memory: " + e.getMessage(), e);
        } finally {
            keyspace.rules().setApplying(false);
        }
        cancel();
        current.done.accept(failure);
        return AT_ONCE;
    }

    private void logProgress(Running current) {
        long nowMs = keyspace.clock().monotonicMs();
        Load load = current.load;
        if (logsProgress && nowMs - lastProgressMs >= PROGRESS_PERIOD_MS && load.totalBytes() > 0) {
            lastProgressMs = nowMs;
            LOG.info(
                    "Loading: {}% of {} bytes, {} keys, about {} s to go",
                    (int) load.percentLoaded(), load.totalBytes(), keyspace.size(), secondsLeft(current));
        }
    }

    private long secondsLeft(Running current) {
        long loaded = current.load.loadedBytes();
        double seconds = Math.max(0, keyspace.clock().liveMs() - current.startedMs) / 1000.0;
        return loaded == 0 ? 1 : (long) Math.ceil(seconds * (current.load.totalBytes() - loaded) / loaded);
    }

    private static void close(Load load) {
        try {
            load.close();
        } catch (IOException e) {
            LOG.warn("Cannot close a file after reading it: {}", e.getMessage());
        }
    }

    private void report(Report report) {
        report.flag("loading", running != null);
        if (running != null) {
            Load load = running.load;
            report.field("loading_start_time", running.startedMs / 1000)
                    .field("loading_total_bytes", load.totalBytes())
                    .field("loading_loaded_bytes", load.loadedBytes())
                    .decimal("loading_loaded_perc", load.percentLoaded())
                    .field("loading_eta_seconds", secondsLeft(running));
        }
    }
}
