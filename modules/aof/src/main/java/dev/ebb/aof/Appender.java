package dev.ebb.aof;

import static java.util.Objects.requireNonNull;

import dev.ebb.aof.AofSettings.FsyncPolicy;
import dev.ebb.aof.format.Amendment;
import dev.ebb.aof.format.AofBatch;
import dev.ebb.base.io.Worker;
import dev.ebb.base.io.WritableFile;
import dev.ebb.base.stats.Report;
import dev.ebb.base.time.Clock;
import dev.ebb.keyspace.effects.EffectStream;
import dev.ebb.rdb.SavedPosition;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes the effect stream once a turn, has it synced, and knows how far replies may go.
 *
 * <p>Batches go to the <em>live</em> increment, which the manifest lists, and during a rewrite also to its
 * <em>successor</em>. Either set of files is then complete on its own, so it doesn't matter which manifest a crash
 * leaves, and the switch needs no fsync on this thread.
 *
 * <p>A sync starts only when the worker is idle. What is written meanwhile shares the next: that is the group commit.
 */
final class Appender {
    private static final Logger LOG = LoggerFactory.getLogger(Appender.class);
    private static final long SYNC_PERIOD_MS = 1000;
    private static final long RETRY_PERIOD_MS = 100;

    private final AofBatch batch = new AofBatch();
    private final AofBatch.Writer increments = this::append;
    private final EffectStream effects;
    private final Clock clock;
    private final Worker worker;
    private final AofSettings settings;
    private final Supplier<@Nullable SavedPosition> position;
    private @Nullable Increment live;
    private @Nullable Increment successor;
    private boolean committing;
    /** While a log is expected and none is live, changes move the stream, and are not durable until a commit. */
    private boolean logExpected;

    /** Why there is no log to trust. Only a commit clears this: the OS could call a second fsync a success. */
    private @Nullable IOException logFailure;

    private boolean writesFailing;
    private boolean repliesLost;
    private boolean dirty;
    private int pendingSyncs;

    /** How many of the pending syncs the worker has completed without an error. Their callbacks have yet to run. */
    private final AtomicInteger succeededSyncs = new AtomicInteger();

    private long writtenPosition;
    private long syncedPosition;
    private long lastSyncMs;
    private long syncedMs;
    /** When all that had been written was last known to be on disk. */
    private long cleanMs;

    private long lastRetryMs;
    private long slowSyncs;

    Appender(
            EffectStream effects,
            Clock clock,
            Worker worker,
            AofSettings settings,
            Supplier<@Nullable SavedPosition> position) {
        this.worker = worker;
        this.settings = settings;
        this.position = position;
        this.effects = effects;
        this.clock = clock;
    }

    Increment newIncrement(WritableFile file, long sizeBytes) {
        return new Increment(file, sizeBytes, settings.maxUnwrittenBytes);
    }

    void expectLog(boolean expected) {
        if (logExpected != expected) {
            logExpected = expected;
            attach();
        }
    }

    /** Goes on with the last increment of an AOF that has just been loaded. */
    void resume(Increment increment, @Nullable SavedPosition last) {
        batch.startAt(last);
        live = increment;
        lastSyncMs = clock.monotonicMs();
        syncedMs = lastSyncMs;
        attach();
    }

    /** Sends what comes from now on to a second file too. */
    void addSuccessor(Increment increment) {
        write();
        successor = increment;
        batch.startAt(position.get());
        attach();
    }

    void dropSuccessor() {
        release(successor);
        successor = null;
        committing = false;
        attach();
    }

    /** Syncs the successor, runs the task that lists it in the manifest, and goes on with it alone. */
    void commit(Worker.Task publish, Consumer<@Nullable IOException> done) {
        Increment candidate = requireNonNull(successor);
        if (candidate.failure() != null) {
            done.accept(candidate.failure());
            return;
        }
        committing = true;
        Worker.Task task = () -> {
            candidate.file().sync();
            publish.run();
        };
        sync(task, failure -> {
            if (failure == null && candidate.equals(successor)) {
                release(live);
                live = candidate;
                successor = null;
                committing = false;
                logFailure = null;
            }
            done.accept(failure);
        });
    }

    /** Writes and syncs what there is, and closes the files. */
    void stop() {
        write();
        syncAllFiles();
        release(live);
        live = null;
        logFailure = null;
        dropSuccessor();
    }

    /** Gives up the live increment, if there is one, and fails until the next commit. */
    void abandonLive(IOException failure) {
        LOG.error("Writes are refused until the AOF has been rewritten: {}", failure.toString());
        // No reply has waited since an earlier failure, and reads must go on.
        repliesLost |= logFailure == null && !writesFailing;
        logFailure = failure;
        release(live);
        live = null;
        attach();
    }

    /** With no file to take it, it is dropped: the next base has the value. */
    void amend(Amendment amendment) {
        if (live != null || successor != null) {
            amendment.writeTo(batch);
        }
    }

    void write() {
        effects.drain();
        if (!batch.isEmpty() || live != null || successor != null) {
            // A position alone is worth no fsync: losing it costs a full sync, and no data.
            if (!batch.isEmpty() && isClean()) {
                cleanMs = clock.monotonicMs();
            }
            dirty |= !batch.isEmpty();
            batch.seal(position.get(), clock.liveMs(), increments);
        }
        if (writeFailure() != null || writesFailing) {
            handleWriteFailure();
        }
        if (!writesFailing) {
            writtenPosition = effects.position();
        }
        if (pendingSyncs == 0 && (live == null ? !logExpected : !dirty)) {
            syncedPosition = writtenPosition;
        }
    }

    void syncIfDue(boolean isUrgent, boolean isSnapshotRunning) {
        if (live != null && dirty && pendingSyncs == 0 && (isUrgent || isSyncDue(isSnapshotRunning))) {
            sync(live.file()::sync, failure -> {});
        }
    }

    /** Blocks until all that was written is synced. Returns false if there is no log yet, or if any sync has failed. */
    boolean syncNow() {
        syncAllFiles();
        worker.awaitTasks();
        return live != null && succeededSyncs.get() == pendingSyncs;
    }

    long syncedPosition() {
        return syncedPosition;
    }

    long releasedPosition() {
        boolean waits = settings.fsync.get() == FsyncPolicy.ALWAYS && failure() == null;
        return waits ? syncedPosition : effects.position();
    }

    /** Whether a failure has struck since the last call. The replies that were waiting then can never be sent. */
    boolean takeRepliesLost() {
        boolean lost = repliesLost;
        repliesLost = false;
        return lost;
    }

    boolean isLive() {
        return live != null;
    }

    /** It leaves out what a failed write holds back, since none of that was acknowledged. */
    boolean hasSynced(long position) {
        return syncedPosition >= Math.min(position, writtenPosition);
    }

    @Nullable
    IOException failure() {
        return logFailure != null ? logFailure : writeFailure();
    }

    long liveBytes() {
        return live == null ? 0 : live.sizeBytes();
    }

    void report(Report report) {
        report.field("aof_buffer_length", live == null ? 0 : live.unwrittenBytes())
                .field("aof_pending_bio_fsync", pendingSyncs)
                .field("aof_delayed_fsync", slowSyncs);
        if (live != null) {
            report.field("aof_last_fsync_age_ms", clock.monotonicMs() - syncedMs)
                    .field("aof_unsynced_age_ms", isClean() ? 0 : clock.monotonicMs() - cleanMs);
        }
    }

    /** Closes the files at once, when no worker will run again. */
    void close() throws IOException {
        if (live != null) {
            live.file().close();
        }
        if (successor != null) {
            successor.file().close();
        }
    }

    private boolean isClean() {
        return !dirty && pendingSyncs == 0;
    }

    private boolean isSyncDue(boolean isSnapshotRunning) {
        return switch (settings.fsync.get()) {
            case ALWAYS -> true;
            case EVERYSEC ->
                clock.monotonicMs() - lastSyncMs >= SYNC_PERIOD_MS
                        && !(isSnapshotRunning && settings.sparesSnapshots.get());
            case NO -> false;
        };
    }

    private void append(byte[] bytes, int from, int length) {
        if (live != null) {
            live.append(bytes, from, length);
        }
        if (successor != null) {
            successor.append(bytes, from, length);
        }
    }

    /** Once its commit has begun the successor may be the AOF, so its failures count. */
    private @Nullable IOException writeFailure() {
        if (live != null && live.failure() != null) {
            return live.failure();
        }
        return committing ? requireNonNull(successor).failure() : null;
    }

    private void handleWriteFailure() {
        long nowMs = clock.monotonicMs();
        if (!writesFailing) {
            LOG.error("Cannot write to the AOF, so writes are refused for now: {}", String.valueOf(writeFailure()));
            repliesLost |= logFailure == null;
            lastRetryMs = nowMs;
        } else if (live != null && nowMs - lastRetryMs >= RETRY_PERIOD_MS) {
            lastRetryMs = nowMs;
            live.retry();
            dirty = true;
        }
        if (live != null && live.hasOverflowed()) {
            abandonLive(requireNonNull(live.failure()));
        }
        writesFailing = writeFailure() != null;
        if (live != null && !writesFailing) {
            LOG.info("The AOF takes writes again");
        }
    }

    private void syncAllFiles() {
        Stream.of(live, committing ? successor : null)
                .filter(Objects::nonNull)
                .forEach(increment -> sync(increment.file()::sync, failure -> {}));
    }

    private void sync(Worker.Task task, Consumer<@Nullable IOException> done) {
        long position = writtenPosition;
        long startedMs = clock.monotonicMs();
        lastSyncMs = startedMs;
        dirty = false;
        pendingSyncs++;
        Worker.Task counted = () -> {
            task.run();
            succeededSyncs.incrementAndGet();
        };
        worker.submit(counted, failure -> {
            pendingSyncs--;
            if (failure == null) {
                succeededSyncs.decrementAndGet();
            }
            if (clock.monotonicMs() - startedMs > SYNC_PERIOD_MS) {
                slowSyncs++;
            }
            if (failure != null) {
                abandonLive(failure);
            } else if (pendingSyncs == 0) {
                syncedPosition = position;
                syncedMs = clock.monotonicMs();
                cleanMs = startedMs;
            }
            done.accept(failure);
        });
    }

    /** The worker closes it, behind any sync that it has yet to run. */
    private void release(@Nullable Increment increment) {
        if (increment != null) {
            worker.submit(increment.file()::close, failure -> {
                if (failure != null) {
                    LOG.warn("Cannot close a file of the AOF: {}", failure.toString());
                }
            });
        }
    }

    private void attach() {
        effects.attachLog(logExpected || live != null || successor != null ? batch : null);
    }
}
