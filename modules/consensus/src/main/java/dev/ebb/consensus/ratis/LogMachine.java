package dev.ebb.consensus.ratis;

import static java.util.Objects.requireNonNull;

import dev.ebb.consensus.log.LogEntry;
import dev.ebb.consensus.log.Order;
import dev.ebb.consensus.log.SharedLog;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.ratis.io.MD5Hash;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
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
import org.apache.ratis.statemachine.StateMachineStorage;
import org.apache.ratis.statemachine.TransactionContext;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.apache.ratis.statemachine.impl.SimpleStateMachineStorage;
import org.apache.ratis.statemachine.impl.SingleFileSnapshotInfo;
import org.apache.ratis.util.LifeCycle;
import org.apache.ratis.util.MD5FileUtil;
import org.jspecify.annotations.Nullable;

/**
 * What Ratis takes for the state machine. It only notes how far the log has committed, and keeps the checkpoint: the
 * server's thread reads the entries at its own pace, so a slow one never holds up Raft.
 */
final class LogMachine extends BaseStateMachine {
    /** Where an RDB file that a group starts from stands. */
    private static final TermIndex SEED = TermIndex.valueOf(1, 1);

    record Staged(Path file, TermIndex position, MD5Hash digest) {}

    private final SimpleStateMachineStorage checkpoints = new SimpleStateMachineStorage();
    private final Order order = new Order(0, 0);
    private final Runnable onNews;
    private final @Nullable Path seed;
    private volatile @Nullable RaftStorageDirectory folders;
    private volatile @Nullable Staged staged;
    private volatile SharedLog.@Nullable Checkpoint checkpoint;
    private volatile @Nullable Throwable logFailure;
    private volatile long lastLeaderTerm = -1;

    LogMachine(@Nullable Path seed, Runnable onNews) {
        this.seed = seed;
        this.onNews = onNews;
    }

    SharedLog.@Nullable Checkpoint checkpoint() {
        return checkpoint;
    }

    /** Whether a checkpoint from the leader is replacing the log. */
    boolean isInstalling() {
        return getLifeCycleState() != LifeCycle.State.RUNNING;
    }

    @Nullable
    Throwable logFailure() {
        return logFailure;
    }

    /** Sets what the next {@link #takeSnapshot} publishes. */
    void stage(Staged snapshot) {
        staged = snapshot;
    }

    @Override
    public void initialize(RaftServer server, RaftGroupId group, RaftStorage storage) throws IOException {
        super.initialize(server, group, storage);
        folders = storage.getStorageDir();
        checkpoints.init(storage);
        if (seed != null) {
            Path copy = Files.copy(
                    seed,
                    storage.getStorageDir().getRoot().toPath().resolve("seed"),
                    StandardCopyOption.REPLACE_EXISTING);
            sync(copy);
            publish(new Staged(copy, SEED, MD5FileUtil.computeMd5ForFile(copy.toFile())));
        }
        resume();
    }

    /** Ratis calls this when a checkpoint has arrived whole, and then drops the log without having synced that. */
    @Override
    public synchronized void pause() {
        getLifeCycle().compareAndTransition(LifeCycle.State.RUNNING, LifeCycle.State.PAUSING);
        getLifeCycle().compareAndTransition(LifeCycle.State.PAUSING, LifeCycle.State.PAUSED);
        try (Stream<Path> arrived =
                Files.walk(requireNonNull(folders).getTmpDir().toPath())) {
            for (Path path : arrived.toList()) {
                sync(path);
            }
        } catch (IOException e) {
            notifyLogFailed(e, null);
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public synchronized void reinitialize() throws IOException {
        sync(requireNonNull(folders).getRoot().toPath());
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
            // What is left over from an earlier term is no reason to give up this one.
            throw new StateMachineException(String.valueOf(e.getMessage()), e, false);
        }
        return transaction;
    }

    @Override
    public CompletableFuture<Message> applyTransaction(TransactionContext transaction) {
        LogEntryProto entry = transaction.getLogEntry();
        updateLastAppliedTermIndex(entry.getTerm(), entry.getIndex());
        // A leader hears of it through its append.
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

    private void publish(Staged snapshot) throws IOException {
        Path target = checkpoints
                .getSnapshotFile(snapshot.position.getTerm(), snapshot.position.getIndex())
                .toPath();
        Files.move(snapshot.file, target, StandardCopyOption.ATOMIC_MOVE);
        MD5FileUtil.saveMD5File(target.toFile(), snapshot.digest);
        sync(requireNonNull(target.getParent()));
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

    private static void sync(Path path) throws IOException {
        try (FileChannel channel = FileChannel.open(path)) {
            channel.force(true);
        }
    }
}
