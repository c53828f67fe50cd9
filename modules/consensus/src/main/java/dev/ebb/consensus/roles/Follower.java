package dev.ebb.consensus.roles;

import dev.ebb.base.buffers.ByteChain;
import dev.ebb.base.buffers.Purpose;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import dev.ebb.base.io.Disk;
import dev.ebb.base.stats.Counter;
import dev.ebb.base.stats.Statistics;
import dev.ebb.base.time.Budget;
import dev.ebb.base.time.Chore;
import dev.ebb.base.time.Clock;
import dev.ebb.consensus.log.GroupState;
import dev.ebb.consensus.log.LogEntry;
import dev.ebb.consensus.log.Mark;
import dev.ebb.consensus.log.Order;
import dev.ebb.consensus.log.SharedLog;
import dev.ebb.consensus.log.StateReader;
import dev.ebb.consensus.storage.Seed;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.effects.ReplayResult;
import dev.ebb.keyspace.effects.Replayer;
import dev.ebb.rdb.Loader;
import dev.ebb.rdb.RdbLoad;
import dev.ebb.rdb.Snapshots;
import dev.ebb.rdb.format.UnsupportedDataException;
import dev.ebb.resp.Request;
import dev.ebb.resp.RequestReader;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Builds the keyspace and the {@link GroupState} from the checkpoint and the committed log, and keeps them up to date. It
 * never expires a key.
 */
public final class Follower {
    /** @param verification completes once it is known whether the checkpoint is damaged */
    private record LoadFailure(SharedLog.Checkpoint checkpoint, IOException cause, CompletableFuture<?> verification) {}

    private static final Logger LOG = LoggerFactory.getLogger(Follower.class);
    private static final int COMMANDS_PER_CLOCK_READING = 64;

    private final Request request = new Request();
    private final Loader loader;
    private final Snapshots snapshots;
    private final Keyspace keyspace;
    private final GroupState state;
    private final StateReader stateReader;
    private final Disk disk;
    private final SharedLog log;
    private final Replayer replayer;
    private final Counter errors;
    private final RequestReader reader;
    private Order order = new Order(0, 0);

    /** The end of the last batch that was read whole. */
    private Mark mark = Mark.START;

    private long readIndex = Mark.START.index();
    private long readTerm;
    private long readBytes;

    /**
     * The entries that this node made as the leader and that are not yet known to have committed, or null. The keyspace
     * already holds their effects, so they are skipped as they are read. If a later term begins before the last of
     * them, some were lost, and the keyspace is rebuilt.
     */
    private @Nullable OwnEntries ahead;

    private boolean isApplying;
    private boolean needsRebuild = true;
    private @Nullable String obstacle;

    private @Nullable LoadFailure loadFailure;

    public Follower(
            Keyspace keyspace,
            GroupState state,
            Replayer replayer,
            Loader loader,
            Snapshots snapshots,
            Disk disk,
            SharedLog log,
            Statistics statistics) {
        this.loader = loader;
        this.snapshots = snapshots;
        this.disk = disk;
        this.log = log;
        this.keyspace = keyspace;
        this.state = state;
        stateReader = new StateReader(state);
        reader = new RequestReader(new ByteChain(keyspace.buffers(), Purpose.EFFECTS));
        this.replayer = replayer;
        errors = statistics.counter("unexpected_error_replies");
    }

    /** Has the keyspace thrown away and built again, as it holds what may never commit. */
    public void rebuild() {
        needsRebuild = true;
        loadFailure = null;
        obstacle = null;
    }

    /** Goes on from the keyspace that a leader has left, which is built again only if some of its entries are lost. */
    public void resumeAfter(OwnEntries own) {
        if (own.committed() != null) {
            goOnFrom(own.committed());
        }
        boolean hasAllCommitted =
                own.sequence() <= (own.committed() == null ? 0 : own.committed().sequence());
        ahead = hasAllCommitted ? null : own;
    }

    /** Goes no further in the log, since this node cannot do what the group has agreed on. */
    public void halt(String reason) {
        obstacle = reason;
        LOG.error("This node serves nothing from now on, and cannot lead, as {}", reason);
    }

    /** Whether the keyspace is being built, or is of no use until it has been. */
    public boolean isRebuilding() {
        return needsRebuild || loader.isLoading() || loadFailure != null || obstacle != null;
    }

    /** Whether the keyspace holds writes from when this node led that are not known to have committed. */
    public boolean isAhead() {
        return ahead != null;
    }

    /** Why it can go no further in the log, or null. A restart would not help, so it stays a voter. */
    public @Nullable String obstacle() {
        return obstacle;
    }

    /** Whether the keyspace holds all that is committed of the terms before this one, and whole batches of this. */
    public boolean hasReached(long term) {
        return isBetweenBatches() && readTerm == term;
    }

    /** Whether the keyspace holds the earlier terms and the log up to an index, and nothing that may not commit. */
    public boolean hasApplied(long index, long term) {
        return !isRebuilding() && ahead == null && readTerm == term && appliedIndex() >= index;
    }

    /** The term of the last batch that it has read whole. */
    public long batchTerm() {
        return mark.term();
    }

    public long appliedIndex() {
        return isApplying ? readIndex - 1 : readIndex;
    }

    /** Where the keyspace stands, or null in the middle of a batch, and before the first: no checkpoint can stand there. */
    public @Nullable Cut cut() {
        return isBetweenBatches() && !mark.equals(Mark.START)
                ? new Cut(mark.sequence(), CompletableFuture.completedFuture(mark))
                : null;
    }

    /** How much of the log it has read since the last call. */
    public long takeReadBytes() {
        long bytes = readBytes;
        readBytes = 0;
        return bytes;
    }

    /**
     * Works for a slice, and returns the nanoseconds until it wants another.
     *
     * @throws IOException if the log or the checkpoint cannot be used
     */
    public long advance() throws IOException {
        if (loadFailure != null && loadFailure.verification().isDone()) {
            judge(loadFailure);
        }
        if (obstacle != null) {
            return Chore.IDLE;
        }
        // A save that is queued would catch the data half loaded.
        if (needsRebuild && !snapshots.isBusy()) {
            startOver();
        }
        if (isRebuilding()) {
            return Clock.NANOS_PER_MILLI;
        }
        if (!isApplying && readIndex >= log.committedIndex()) {
            return Chore.IDLE;
        }
        replayer.beginBatch();
        Budget budget = keyspace.clock().slice();
        while (!budget.isSpent()) {
            if (isApplying && !applySome()) {
                return Clock.NANOS_PER_MILLI;
            }
            if (!isApplying && !readNext()) {
                return needsRebuild ? Chore.AT_ONCE : Chore.IDLE;
            }
        }
        return Chore.AT_ONCE;
    }

    /** Gives back the buffers of a batch that it has not applied. */
    public void close() {
        reader.clear();
    }

    private boolean isBetweenBatches() {
        return !isRebuilding() && !isApplying && ahead == null;
    }

    private void startOver() {
        loader.cancel();
        keyspace.flushAll();
        keyspace.libraries().clear();
        state.clear();
        replayer.reset(0);
        reader.clear();
        isApplying = false;
        needsRebuild = false;
        ahead = null;
        readBytes = 0;
        goOnFrom(Mark.START);
        SharedLog.Checkpoint checkpoint = log.checkpoint();
        if (checkpoint != null) {
            load(checkpoint);
        }
    }

    private void load(SharedLog.Checkpoint checkpoint) {
        Map<String, String> header = new HashMap<>();
        Consumer<@Nullable IOException> done = failure -> {
            if (needsRebuild) {
                return;
            }
            if (failure == null) {
                goOnFrom(checkpoint, header);
            } else if (!checkpoint.equals(log.checkpoint())) {
                // A newer one has taken its file away.
                rebuild();
            } else {
                loadFailure = new LoadFailure(checkpoint, failure, log.verifyCheckpoint());
            }
        };
        try {
            loader.start(
                    new RdbLoad(keyspace, disk, checkpoint.file(), RdbLoad.ExpiredKeys.KEEP).onHeader(header::putAll),
                    done);
        } catch (IOException e) {
            done.accept(e);
        }
    }

    /**
     * Handles a checkpoint that failed to load, once its digest has been verified. A damaged one has been set aside by
     * then, and the rebuild starts over. Damage can look like any error, even like a later release's format, so the
     * error is believed only of a checkpoint that has proved intact.
     */
    private void judge(LoadFailure failure) throws IOException {
        if (!failure.checkpoint().equals(log.checkpoint())) {
            rebuild();
        } else if (failure.cause() instanceof UnsupportedDataException) {
            loadFailure = null;
            halt("it cannot load the group's snapshot: " + failure.cause().getMessage());
        } else {
            throw failure.cause();
        }
    }

    /** The header is believed only now, when the file's checksum has been seen. */
    private void goOnFrom(SharedLog.Checkpoint checkpoint, Map<String, String> header) {
        goOnFrom(new Mark(checkpoint.term(), Compaction.sequenceIn(header), checkpoint.index()));
        try {
            state.readFrom(header);
            if (checkpoint.term() == Seed.TERM) {
                state.noteFounding();
            }
        } catch (IOException e) {
            halt("it cannot load the group's snapshot: " + e.getMessage());
        }
    }

    private void goOnFrom(Mark start) {
        stateReader.dropUnfinished();
        mark = start;
        order = new Order(start.term(), start.sequence());
        readIndex = start.index();
        readTerm = start.term();
    }

    /** Returns false if there is nothing to read for now. */
    private boolean readNext() throws IOException {
        if (readIndex >= log.committedIndex()) {
            return false;
        }
        SharedLog.Slot slot = log.read(readIndex + 1);
        if (slot == null) {
            SharedLog.Checkpoint checkpoint = log.checkpoint();
            needsRebuild = checkpoint != null && checkpoint.index() > readIndex;
            return false;
        }
        if (ahead != null && slot.term() > ahead.term()) {
            LOG.warn("Rebuilding the data from the log, as writes that this node ran as the leader did not commit");
            rebuild();
            return false;
        }
        readIndex++;
        if (slot.term() != readTerm) {
            // The rest of a batch that an earlier leader had begun will never come.
            reader.clear();
            readTerm = slot.term();
        }
        if (slot.entry() != null) {
            take(slot.entry());
        }
        return obstacle == null;
    }

    private void take(LogEntry entry) throws IOException {
        order.take(entry, readTerm);
        if (!entry.hasMore()) {
            mark = new Mark(entry.term(), entry.sequence(), readIndex);
        }
        if (ahead == null) {
            readBytes += entry.bytes();
            reader.input().append(entry.effects());
            isApplying = !entry.hasMore();
            takeStateChanges(entry);
        } else if (entry.sequence() == ahead.sequence()) {
            ahead = null;
        }
    }

    private void takeStateChanges(LogEntry entry) {
        try {
            stateReader.take(entry);
        } catch (IOException e) {
            halt("it cannot apply entry " + readIndex + " of the log: " + e.getMessage());
        }
    }

    /** Returns false if it has to wait for a snapshot, or has halted. */
    private boolean applySome() throws IOException {
        try {
            for (int i = 0; i < COMMANDS_PER_CLOCK_READING; i++) {
                if (!reader.next(request)) {
                    isApplying = false;
                    break;
                }
                if (!apply()) {
                    return false;
                }
                reader.consume(request);
            }
            return true;
        } finally {
            reader.discardConsumed();
        }
    }

    /** Returns false if the request has to wait for a snapshot, or cannot be applied. */
    private boolean apply() throws IOException {
        ReplayResult result = replayer.apply(request);
        if (result == ReplayResult.OUT_OF_MEMORY) {
            throw new IOException("there is no memory to apply entry " + readIndex);
        }
        if (result instanceof ReplayResult.Unsupported unsupported) {
            state.explainLackOf(unsupported.names().get(0))
                    .ifPresentOrElse(this::halt, () -> haltAtCommand(unsupported.error()));
        } else if (result instanceof ReplayResult.Failed failed) {
            haltAtCommand(failed.error());
        }
        return obstacle == null && result != ReplayResult.MUST_WAIT;
    }

    private void haltAtCommand(String error) {
        errors.increment();
        halt("it cannot apply entry " + readIndex + " of the log: " + Words.quote(Slice.of(error)));
    }
}
