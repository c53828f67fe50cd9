package dev.ebb.aof;

import static java.util.Objects.requireNonNull;

import dev.ebb.aof.AofSettings.FsyncPolicy;
import dev.ebb.aof.format.Amendment;
import dev.ebb.aof.format.AofBatch;
import dev.ebb.aof.format.Succession;
import dev.ebb.base.buffers.ChunkPool;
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
 * <p><b>Positions.</b> Three positions in the effect stream follow each other: {@code synced <= written <= encoded}.
 * Writing happens on the keyspace's thread, before the turn's replies leave, so a killed process loses nothing that it
 * acknowledged. Syncing happens on a worker, and starts only when that is idle. What is written meanwhile shares the
 * next sync, which is the group commit. Nothing queues up in memory behind a slow disk: a slow write stalls the turn,
 * and a slow sync delays only the replies that wait for it.
 *
 * <p><b>States.</b> The <em>live</em> increment is the last file that the manifest lists.
 *
 * <pre>
 * OFF -- a log is expected --> AWAITING_LOG -- commit --> APPENDING <-- retry succeeds --+
 *                                   |                      ^  |  +---- write fails --> RETRYING
 *                             rewrite fails           commit  sync fails                 |
 *                                   |                      |  v                      a batch is
 *                                   +--------------------> BROKEN <-------------------- dropped
 * </pre>
 *
 * A failed write can be retried, because the file's contents are known once it has been cut back. A failed sync cannot:
 * the OS may have dropped the dirty pages, and would call a second sync a success. So only a new set of files leads out
 * of {@code BROKEN}. On the way into either failed state, the replies that are waiting are lost, since their writes may
 * or may not last. From then on writes are refused, and reads wait for nothing.
 *
 * <p><b>Rewrites.</b> During a rewrite each batch also goes to the live increment's <em>successor</em>. Either set of
 * files is then complete on its own, so it does not matter which manifest a crash leaves, and the switch needs no sync
 * on this thread. Until the commit begins, a failure of the successor costs only the rewrite. After that the successor
 * may be the AOF at any moment, so its failures count as the live increment's do.
 *
 * <p>{@link #checkInvariants()} holds all this in every turn, and stops the server before a reply can rely on a broken
 * promise.
 */
final class Appender {
    private enum State {
        /** No log is wanted, and none is live. */
        OFF,
        /** A log is wanted, and its first rewrite has yet to commit. Changes are not durable until then. */
        AWAITING_LOG,
        /** The live increment holds every batch. */
        APPENDING,
        /** A write has failed, and its batch and the later ones are kept in memory. */
        RETRYING,
        /** There is no log to trust, and no live increment. */
        BROKEN
    }

    private enum Successor {
        NONE,
        /** It takes every batch, while its base is being written. */
        FOLLOWING,
        /** The worker may list it in the manifest at any moment. */
        COMMITTING
    }

    private static final Logger LOG = LoggerFactory.getLogger(Appender.class);
    private static final long SYNC_PERIOD_MS = 1000;
    private static final long RETRY_PERIOD_MS = 100;

    // A quick sync of a few writes costs more CPU than those do, so larger groups pay. A slow or a large one is better
    // overlapped with the next commands.
    private static final long MAX_LINGERING_MS = 2;
    private static final long MAX_LINGERING_BYTES = 32 * 1024;

    private final AofBatch batch;
    private final ChunkPool pool;
    private final EffectStream effects;
    private final Clock clock;
    private final Worker worker;
    private final AofSettings settings;
    private final Supplier<@Nullable SavedPosition> position;
    private State state = State.OFF;
    private @Nullable Increment live;
    private Successor successorState = Successor.NONE;
    private @Nullable Increment successor;
    private boolean logExpected;

    /** Why the state is {@code BROKEN}. */
    private @Nullable IOException logFailure;

    private boolean repliesLost;

    /** Whether commands have been written since the last sync started. */
    private boolean dirty;

    private int pendingSyncs;

    /** How many of the pending syncs the worker has completed without an error. Their callbacks have yet to run. */
    private final AtomicInteger succeededSyncs = new AtomicInteger();

    private long writtenOffset;
    private long syncedOffset;

    /** The synced offset at the last check. It never goes back. */
    private long checkedOffset;

    private long lastSyncMs;
    private long syncedMs;
    /** When all that had been written was last known to be on disk. */
    private long cleanMs;

    /** When a sound log was last stopped, by the wall clock. */
    private long stoppedMs = Succession.NONE;

    private long lastRetryMs;
    private long slowSyncs;

    Appender(
            EffectStream effects,
            ChunkPool pool,
            Clock clock,
            Worker worker,
            AofSettings settings,
            Supplier<@Nullable SavedPosition> position) {
        this.worker = worker;
        this.settings = settings;
        this.position = position;
        this.effects = effects;
        this.clock = clock;
        this.pool = pool;
        batch = new AofBatch(pool);
    }

    Increment newIncrement(WritableFile file, long sizeBytes) {
        return new Increment(file, sizeBytes, pool, settings);
    }

    void expectLog(boolean expected) {
        if (logExpected != expected) {
            logExpected = expected;
            refresh();
        }
    }

    /** Goes on with the last increment of an AOF that has just been loaded. */
    void resume(Increment increment, @Nullable SavedPosition last) {
        batch.startAt(last);
        live = increment;
        lastSyncMs = clock.monotonicMs();
        syncedMs = lastSyncMs;
        refresh();
    }

    /** Sends what comes from now on to a second file too, and says where the live increment stands. */
    Succession addSuccessor(Increment increment) {
        write();
        successor = increment;
        successorState = Successor.FOLLOWING;
        batch.startAt(position.get());
        refresh();
        return live == null
                ? new Succession(clock.liveMs(), Succession.NONE, stoppedMs)
                : new Succession(clock.liveMs(), live.sizeBytes() + live.unwrittenBytes(), Succession.NONE);
    }

    void dropSuccessor() {
        release(successor);
        successor = null;
        successorState = Successor.NONE;
        refresh();
    }

    /** Syncs the successor, runs the task that lists it in the manifest, and goes on with it alone. */
    void commit(Worker.Task publish, Consumer<@Nullable IOException> done) {
        Increment candidate = requireNonNull(successor);
        if (candidate.failure() != null) {
            done.accept(candidate.failure());
            return;
        }
        successorState = Successor.COMMITTING;
        Worker.Task task = () -> {
            candidate.file().sync();
            publish.run();
        };
        sync(task, failure -> {
            if (failure == null && candidate.equals(successor)) {
                promote(candidate);
            }
            done.accept(failure);
        });
    }

    /** Writes and syncs what there is, and closes the files. */
    void stop() {
        write();
        if (state == State.APPENDING) {
            stoppedMs = clock.liveMs();
        }
        syncAllFiles();
        release(live);
        live = null;
        logFailure = null;
        state = soundState();
        dropSuccessor();
    }

    /** Gives up the live increment, if there is one, and fails until the next commit. */
    void abandonLive(IOException failure) {
        LOG.error("Writes are refused until the AOF has been rewritten: {}", failure.toString());
        fail(State.BROKEN);
        logFailure = failure;
        release(live);
        live = null;
        refresh();
    }

    /** An amendment is dropped if there is no file to take it, because the next base's header will have the value. */
    void amend(Amendment amendment) {
        if (live != null || successor != null) {
            amendment.writeTo(batch);
        }
    }

    /** Hands all whole units to the OS, as one batch. */
    void write() {
        effects.drain();
        if (batch.failure() != null) {
            dropBatch(batch.failure());
        } else if (!batch.isEmpty() || live != null || successor != null) {
            appendBatch();
        }
        batch.clear();
        followWriteFailure();
        if (writeFailure() == null) {
            writtenOffset = effects.offset();
        }
        if (pendingSyncs == 0 && (live == null ? !logExpected : !dirty)) {
            syncedOffset = writtenOffset;
        }
        checkInvariants();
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

    long lingerNanos() {
        boolean isSmallSync = pendingSyncs > 0 && writtenOffset - syncedOffset <= MAX_LINGERING_BYTES;
        return isSmallSync ? (lastSyncMs + MAX_LINGERING_MS - clock.monotonicMs()) * Clock.NANOS_PER_MILLI : 0;
    }

    long syncedOffset() {
        return syncedOffset;
    }

    long releasedOffset() {
        boolean waits = settings.fsync.get() == FsyncPolicy.ALWAYS && failure() == null;
        return waits ? syncedOffset : effects.offset();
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

    /** Whether all up to an offset is synced, but for what a failed write holds back, which was never acknowledged. */
    boolean hasSynced(long offset) {
        return syncedOffset >= Math.min(offset, writtenOffset);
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
        batch.clear();
        Stream.of(live, successor).filter(Objects::nonNull).forEach(Increment::dropUnwritten);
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

    private void appendBatch() {
        // A line without commands is worth no sync: losing its position costs a full resync, but no data.
        if (!batch.isEmpty()) {
            cleanMs = isClean() ? clock.monotonicMs() : cleanMs;
            dirty = true;
        }
        if (batch.seal(position.get(), clock.liveMs())) {
            if (live != null) {
                live.append(batch);
            }
            if (successor != null) {
                successor.append(batch);
            }
        }
    }

    private void dropBatch(IOException cause) {
        Stream.of(live, successor).filter(Objects::nonNull).forEach(increment -> increment.leaveGap(cause));
    }

    /** Why a file that is or may be the AOF lacks a batch, or null. */
    private @Nullable IOException writeFailure() {
        if (live != null && live.failure() != null) {
            return live.failure();
        }
        return successorState == Successor.COMMITTING
                ? requireNonNull(successor).failure()
                : null;
    }

    /** Moves into and out of {@code RETRYING}. */
    private void followWriteFailure() {
        if (state == State.RETRYING) {
            retryIfDue();
        } else if (state != State.BROKEN && writeFailure() != null) {
            LOG.error("Cannot write to the AOF, so writes are refused for now: {}", String.valueOf(writeFailure()));
            fail(State.RETRYING);
            lastRetryMs = clock.monotonicMs();
        }
        if (live != null && live.hasGap()) {
            abandonLive(requireNonNull(live.failure()));
        }
    }

    private void retryIfDue() {
        if (live != null && clock.monotonicMs() - lastRetryMs >= RETRY_PERIOD_MS) {
            lastRetryMs = clock.monotonicMs();
            live.retry();
            dirty = true;
        }
        if (writeFailure() == null) {
            state = soundState();
            if (state == State.APPENDING) {
                LOG.info("The AOF takes writes again");
            }
        }
    }

    private void fail(State failed) {
        // In a failed state no reply waits, so a second failure loses none, and must not close the readers'
        // connections.
        repliesLost |= !hasFailed();
        state = failed;
    }

    private boolean hasFailed() {
        return state == State.RETRYING || state == State.BROKEN;
    }

    private State soundState() {
        if (live != null) {
            return State.APPENDING;
        }
        return logExpected ? State.AWAITING_LOG : State.OFF;
    }

    private void promote(Increment committed) {
        release(live);
        live = committed;
        successor = null;
        successorState = Successor.NONE;
        logFailure = null;
        state = committed.failure() == null ? State.APPENDING : State.RETRYING;
    }

    private void checkInvariants() {
        boolean hasRightFiles = switch (state) {
            case OFF, AWAITING_LOG -> state == soundState() && failure() == null;
            case APPENDING -> live != null && live.unwrittenBytes() == 0 && failure() == null;
            case RETRYING -> logFailure == null && writeFailure() != null;
            case BROKEN -> logFailure != null && live == null;
        };
        if (!hasRightFiles || (successor == null) != (successorState == Successor.NONE)) {
            throw new IllegalStateException("the AOF's files do not match its state " + state + ", with successor "
                    + successorState + " and failure " + failure());
        }
        if (syncedOffset < checkedOffset || syncedOffset > writtenOffset || writtenOffset > effects.offset()) {
            throw new IllegalStateException("the AOF's offsets are out of order: synced " + checkedOffset + " and then "
                    + syncedOffset + ", written " + writtenOffset + ", encoded " + effects.offset());
        }
        checkedOffset = syncedOffset;
    }

    /** Starts a sync of each file that is or may be the AOF. */
    void syncAllFiles() {
        Stream.of(live, successorState == Successor.COMMITTING ? successor : null)
                .filter(Objects::nonNull)
                .forEach(increment -> sync(increment.file()::sync, failure -> {}));
    }

    private void sync(Worker.Task task, Consumer<@Nullable IOException> done) {
        long offset = writtenOffset;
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
                syncedOffset = offset;
                syncedMs = clock.monotonicMs();
                cleanMs = startedMs;
            }
            done.accept(failure);
        });
    }

    /** Gives up an increment. The worker closes its file, after any sync of it that is still queued. */
    private void release(@Nullable Increment increment) {
        if (increment != null) {
            increment.dropUnwritten();
            worker.submit(increment.file()::close, failure -> {
                if (failure != null) {
                    LOG.warn("Cannot close a file of the AOF: {}", failure.toString());
                }
            });
        }
    }

    /** Follows a change of the files, or of whether a log is expected. */
    private void refresh() {
        state = hasFailed() ? state : soundState();
        effects.attachLog(logExpected || live != null || successor != null ? batch : null);
    }
}
