package dev.ebb.consensus.ratis;

import static java.util.Objects.requireNonNull;

import dev.ebb.consensus.log.LogEntry;
import dev.ebb.consensus.log.Mark;
import dev.ebb.consensus.log.Order;
import dev.ebb.consensus.log.SharedLog;
import dev.ebb.consensus.storage.DamageCheck;
import dev.ebb.consensus.storage.FileTrees;
import dev.ebb.consensus.storage.MemberFolder;
import dev.ebb.consensus.storage.Seed;
import dev.ebb.consensus.storage.StoredSnapshot;
import dev.ebb.consensus.storage.Watermark;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.ratis.io.MD5Hash;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RaftConfigurationProto;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftGroupMemberId;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.exceptions.StateMachineException;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.server.storage.FileInfo;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.server.storage.RaftStorageDirectory;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.statemachine.StateMachineStorage;
import org.apache.ratis.statemachine.TransactionContext;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.apache.ratis.statemachine.impl.SimpleStateMachineStorage;
import org.apache.ratis.statemachine.impl.SingleFileSnapshotInfo;
import org.apache.ratis.util.LifeCycle;
import org.apache.ratis.util.MD5FileUtil;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The state machine that Ratis sees. It applies nothing: it only notes how far the log has committed, and keeps the
 * checkpoint. The server's thread reads the committed entries at its own pace, so a slow command never holds up Raft.
 */
final class LogMachine extends BaseStateMachine {
    private static final Logger LOG = LoggerFactory.getLogger(LogMachine.class);

    private record Staged(Path file, TermIndex position, MD5Hash digest) {}

    private final SimpleStateMachineStorage checkpoints = new SimpleStateMachineStorage();
    private final Order order = new Order(0, 0);
    private final Runnable onNews;
    private final MemberFolder folder;
    private final DamageCheck check;
    private final CompletableFuture<Void> setAside = new CompletableFuture<>();
    private volatile Watermark known = Watermark.NONE;
    private volatile @Nullable RaftStorageDirectory folders;
    private volatile @Nullable Staged staged;
    private volatile SharedLog.@Nullable Checkpoint checkpoint;
    private volatile @Nullable Throwable logFailure;
    private volatile long lastLeaderTerm = -1;

    LogMachine(MemberFolder folder, Runnable onNews) {
        this.folder = folder;
        this.onNews = onNews;
        check = folder.newDamageCheck();
    }

    static LogMachine of(RaftServer.Division division) {
        return (LogMachine) division.getStateMachine();
    }

    SharedLog.@Nullable Checkpoint checkpoint() {
        return checkpoint;
    }

    /** Whether a checkpoint from the leader is replacing the log. */
    boolean isInstalling() {
        return getLifeCycleState() != LifeCycle.State.RUNNING;
    }

    /** Whether a checkpoint has taken an entry's place, or is about to. */
    boolean isReplaced(long index) {
        if (isInstalling()) {
            return true;
        }
        SharedLog.Checkpoint last = checkpoint;
        return last != null && last.index() >= index;
    }

    /** What was found wrong with the log or the checkpoint, or null. The {@link Caretaker} then sets them aside. */
    @Nullable
    String damage() {
        return check.damage();
    }

    void noteSetAside() {
        setAside.complete(null);
    }

    /** Reads the checkpoint through. The result completes at once if that is sound, and else once it has been set aside. */
    CompletableFuture<Void> verifyCheckpoint() {
        SharedLog.Checkpoint last = checkpoint;
        try {
            if (last != null) {
                check.verify(
                        new StoredSnapshot(last.file(), last.term(), last.index()), () -> isCheckpoint(last.index()));
            }
        } catch (IOException e) {
            return CompletableFuture.failedFuture(e);
        }
        return damage() == null ? CompletableFuture.completedFuture(null) : setAside;
    }

    /** @throws IOException if the snapshot must not be sent */
    void verifyBeforeSending(SnapshotInfo snapshot) throws IOException {
        check.verifyUnlessRecent(
                new StoredSnapshot(snapshot.getFiles().get(0).getPath(), snapshot.getTerm(), snapshot.getIndex()),
                () -> isCheckpoint(snapshot.getIndex()));
        String damage = damage();
        if (damage != null) {
            throw new IOException(damage);
        }
    }

    /**
     * Looks for damage in the log after Ratis has failed to read an entry. The failure may also be harmless, if
     * compaction has just dropped the entry.
     */
    void verifyLogFrom(RaftServer.Division division, long index) {
        RaftLog log = division.getRaftLog();
        // A missing entry is damage only if it had reached the disk, and has not been purged for a checkpoint.
        BooleanSupplier isInLog = () -> index <= log.getFlushIndex()
                && (!isReplaced(index) || (log.getStartIndex() >= 0 && log.getStartIndex() <= index));
        try {
            check.verifyLogFrom(index, isInLog);
        } catch (IOException e) {
            LOG.warn("Cannot verify the log from entry {} on: {}", index, e.toString());
        }
    }

    Watermark watermark() {
        Watermark last = known;
        return last.withCommitted(
                Math.max(last.committedIndex(), getLastAppliedTermIndex().getIndex()));
    }

    @Nullable
    Throwable logFailure() {
        return logFailure;
    }

    /** Sets what the next {@link #takeSnapshot} publishes. */
    void stage(Path snapshot, Mark mark) throws IOException {
        staged = new Staged(snapshot, TermIndex.valueOf(mark.term(), mark.index()), StoredSnapshot.digestOf(snapshot));
    }

    @Override
    public void initialize(RaftServer server, RaftGroupId group, RaftStorage storage) throws IOException {
        super.initialize(server, group, storage);
        folders = storage.getStorageDir();
        checkpoints.init(storage);
        known = folder.watermark();
        Path seed = folder.stagedSeed().orElse(null);
        if (seed != null) {
            publish(new Staged(seed, TermIndex.valueOf(Seed.TERM, Seed.INDEX), StoredSnapshot.digestOf(seed)));
        }
        resume();
    }

    /**
     * Syncs a checkpoint that has arrived from the leader. Ratis calls this once the last chunk is there, and then
     * drops the log, but never syncs the checkpoint itself.
     */
    @Override
    public synchronized void pause() {
        getLifeCycle().compareAndTransition(LifeCycle.State.RUNNING, LifeCycle.State.PAUSING);
        getLifeCycle().compareAndTransition(LifeCycle.State.PAUSING, LifeCycle.State.PAUSED);
        try (Stream<Path> arrived =
                Files.walk(requireNonNull(folders).getTmpDir().toPath())) {
            for (Path path : arrived.toList()) {
                FileTrees.sync(path);
            }
        } catch (IOException e) {
            notifyLogFailed(e, null);
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public synchronized void reinitialize() throws IOException {
        FileTrees.sync(requireNonNull(folders).getRoot().toPath());
        resume();
    }

    @Override
    public TransactionContext preAppendTransaction(TransactionContext transaction) throws IOException {
        long term = getServer().join().getDivision(getGroupId()).getInfo().getCurrentTerm();
        try {
            order.take(
                    LogEntry.decode(transaction
                            .getClientRequest()
                            .getMessage()
                            .getContent()
                            .asReadOnlyByteBuffer()),
                    term);
        } catch (IOException e) {
            // The argument false keeps Ratis from stepping down: an append left over from an earlier term is no reason
            // to give up the current one.
            throw new StateMachineException(String.valueOf(e.getMessage()), e, false);
        }
        return transaction;
    }

    @Override
    public CompletableFuture<Message> applyTransaction(TransactionContext transaction) {
        LogEntryProto entry = transaction.getLogEntry();
        updateLastAppliedTermIndex(entry.getTerm(), entry.getIndex());
        // The leader that made this entry needs no wake-up, because the future of its append completes.
        if (transaction.getClientRequest() == null) {
            onNews.run();
        }
        return CompletableFuture.completedFuture(Message.EMPTY);
    }

    @Override
    public void notifyTermIndexUpdated(long term, long index) {
        super.notifyTermIndexUpdated(term, index);
        onNews.run();
    }

    /** The last term in which this node has known a leader. */
    long lastLeaderTerm() {
        return lastLeaderTerm;
    }

    @Override
    public void notifyLeaderChanged(RaftGroupMemberId self, RaftPeerId leader) {
        try {
            lastLeaderTerm =
                    getServer().join().getDivision(getGroupId()).getInfo().getCurrentTerm();
        } catch (IOException e) {
            // The division is being removed, and follows nobody any more.
        }
        onNews.run();
    }

    @Override
    public void notifyConfigurationChanged(long term, long index, RaftConfigurationProto members) {
        known = known.withList(index, members);
    }

    @Override
    public void notifyNotLeader(Collection<TransactionContext> pending) {
        onNews.run();
    }

    @Override
    public void notifyLogFailed(Throwable cause, @Nullable LogEntryProto entry) {
        logFailure = cause;
        onNews.run();
    }

    @Override
    public synchronized long takeSnapshot() throws IOException {
        Staged snapshot = staged;
        SharedLog.Checkpoint last = checkpoint;
        staged = null;
        if (snapshot == null || isInstalling() || (last != null && last.index() >= snapshot.position.getIndex())) {
            return RaftLog.INVALID_LOG_INDEX;
        }
        publish(snapshot);
        return snapshot.position.getIndex();
    }

    @Override
    public StateMachineStorage getStateMachineStorage() {
        return checkpoints;
    }

    /** Whether the checkpoint still ends at this index, and none from the leader is about to replace it. */
    private boolean isCheckpoint(long index) {
        if (isInstalling()) {
            return false;
        }
        SharedLog.Checkpoint last = checkpoint;
        return last != null && last.index() == index;
    }

    /** The digest comes first, so a snapshot never lacks one. */
    private void publish(Staged snapshot) throws IOException {
        Path target = checkpoints
                .getSnapshotFile(snapshot.position.getTerm(), snapshot.position.getIndex())
                .toPath();
        MD5FileUtil.saveMD5File(target.toFile(), snapshot.digest);
        FileTrees.move(snapshot.file, target);
        adopt(checkpoints.updateLatestSnapshot(
                new SingleFileSnapshotInfo(new FileInfo(target, snapshot.digest), snapshot.position)));
    }

    /** The checkpoint is set first, so that whoever sees the new index knows not to read the log up to it. */
    private void resume() throws IOException {
        getLifeCycle()
                .startAndTransition(
                        () -> {
                            SingleFileSnapshotInfo latest = checkpoints.loadLatestSnapshot();
                            if (latest != null) {
                                adopt(latest);
                                setLastAppliedTermIndex(latest.getTermIndex());
                            }
                        },
                        IOException.class);
        onNews.run();
    }

    private void adopt(SingleFileSnapshotInfo snapshot) throws IOException {
        Path file = snapshot.getFile().getPath();
        checkpoint = new SharedLog.Checkpoint(file, Files.size(file), snapshot.getTerm(), snapshot.getIndex());
    }
}
