package dev.ebb.aof;

import static java.util.Objects.requireNonNull;

import dev.ebb.aof.format.AofFolder;
import dev.ebb.base.stats.Report;
import dev.ebb.base.time.Clock;
import java.io.IOException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts rewrites, one at a time, and remembers how they went. */
final class Rewrites {
    private static final Logger LOG = LoggerFactory.getLogger(Rewrites.class);
    private static final long FIRST_PAUSE_MS = 1000;
    private static final int MAX_DOUBLINGS = 5;

    private final AofStorage storage;
    private final Appender appender;
    private final Retention retention;
    private final AofSettings settings;
    private final Clock clock;
    private final BooleanSupplier isDataWhole;
    private final Consumer<@Nullable IOException> listener;
    private @Nullable Rewrite running;
    private boolean queuedBehindOthers;
    private long generation;
    private long startedMs;
    private long endedMs;
    private long lastDurationSeconds = -1;
    private long count;
    private long consecutiveFailures;

    /** The size of all the files but the live increment. */
    private long closedBytes;

    /** The size that {@code auto-aof-rewrite-percentage} measures growth from. */
    private long baselineBytes;

    Rewrites(
            AofStorage storage,
            Appender appender,
            Retention retention,
            AofSettings settings,
            Clock clock,
            BooleanSupplier isDataWhole,
            Consumer<@Nullable IOException> listener) {
        this.storage = storage;
        this.appender = appender;
        this.retention = retention;
        this.settings = settings;
        this.clock = clock;
        this.isDataWhole = isDataWhole;
        this.listener = listener;
    }

    void noteLoaded(long baseBytes, long totalBytes) {
        baselineBytes = baseBytes;
        closedBytes = totalBytes - appender.liveBytes();
    }

    void start(AofFolder folder) {
        startedMs = clock.monotonicMs();
        count++;
        try {
            folder.claim();
            // A cancelled rewrite's number is not used again, since its files may yet be being removed.
            generation = Math.max(generation, folder.highestGeneration()) + 1;
        } catch (IOException e) {
            finish(e);
            return;
        }
        queuedBehindOthers = storage.snapshots().isBusy();
        running = new Rewrite(storage, folder, appender, retention, generation, isDataWhole, this::finish);
        storage.snapshots().request(running);
    }

    void cancel() {
        consecutiveFailures = 0;
        if (running != null) {
            running.cancel();
            running = null;
        }
    }

    boolean isIdle() {
        return running == null;
    }

    boolean isInProgress() {
        return running != null && (running.hasBegun() || !queuedBehindOthers);
    }

    /** Whether automatic rewrites are backing off. The pause doubles with each failure, to spare a failing disk. */
    boolean isPausing() {
        return consecutiveFailures > 0
                && clock.monotonicMs() - endedMs < FIRST_PAUSE_MS << Math.min(consecutiveFailures - 1, MAX_DOUBLINGS);
    }

    boolean hasOutgrownBase() {
        int percentage = settings.rewritePercentage.get();
        return percentage > 0
                && currentBytes() > settings.rewriteMinBytes.get()
                && 100.0 * (currentBytes() - baselineBytes) >= (double) percentage * baselineBytes;
    }

    void report(Report report) {
        report.field("aof_last_rewrite_time_sec", lastDurationSeconds)
                .field("aof_current_rewrite_time_sec", isInProgress() ? (clock.monotonicMs() - startedMs) / 1000 : -1)
                .field("aof_last_bgrewrite_status", consecutiveFailures > 0 ? "err" : "ok")
                .field("aof_rewrites", count)
                .field("aof_rewrites_consecutive_failures", consecutiveFailures);
    }

    void reportSizes(Report report) {
        report.field("aof_current_size", currentBytes()).field("aof_base_size", baselineBytes);
    }

    private long currentBytes() {
        return closedBytes + appender.liveBytes();
    }

    private void finish(@Nullable IOException failure) {
        endedMs = clock.monotonicMs();
        lastDurationSeconds = (endedMs - startedMs) / 1000;
        if (failure == null) {
            consecutiveFailures = 0;
            closedBytes = requireNonNull(running).baseBytes();
            baselineBytes = currentBytes();
            LOG.info("Rewrote the AOF, with a base of {} bytes", closedBytes);
        } else {
            consecutiveFailures++;
            LOG.error("Cannot rewrite the AOF: {}", failure.toString());
        }
        running = null;
        listener.accept(failure);
    }
}
