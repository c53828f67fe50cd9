package dev.ebb.consensus.ratis;

import static java.util.Objects.requireNonNull;

import dev.ebb.consensus.log.LogEntry;
import dev.ebb.consensus.log.Mark;
import dev.ebb.consensus.raft.Failures;
import dev.ebb.consensus.raft.FollowerProgress;
import dev.ebb.consensus.raft.Links;
import dev.ebb.consensus.raft.Membership;
import dev.ebb.consensus.raft.PeerView;
import dev.ebb.consensus.raft.Raft;
import dev.ebb.consensus.raft.RaftStatus;
import dev.ebb.consensus.setup.ConsensusSettings;
import dev.ebb.consensus.setup.Endpoint;
import dev.ebb.consensus.setup.PeerAddress;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.SetConfigurationRequest;
import org.apache.ratis.protocol.SnapshotManagementRequest;
import org.apache.ratis.protocol.TransferLeadershipRequest;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;
import org.apache.ratis.util.IOUtils;
import org.apache.ratis.util.JavaUtils;
import org.apache.ratis.util.MD5FileUtil;
import org.apache.ratis.util.function.CheckedSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One node's Ratis server. No call waits for the disk's sync, for the network or for Ratis's lock. */
public final class RatisRaft implements Raft {
    private static final Logger LOG = LoggerFactory.getLogger(RatisRaft.class);
    private static final Duration CLOSE_PATIENCE = Duration.ofSeconds(2);
    private static final Duration REQUEST_PATIENCE = Duration.ofSeconds(30);

    @SuppressWarnings("UnusedVariable") // It holds Ratis's loggers.
    private final RatisLog warnings = RatisLog.install();

    private final RatisThreads threads = new RatisThreads();

    /** One thread, so that entries reach the log in order. */
    private final ExecutorService appending = Executors.newSingleThreadExecutor(daemons("ebb-raft-append"));

    private final ExecutorService errands = Executors.newCachedThreadPool(daemons("ebb-raft"));
    private final RaftServer server;
    private final Division division;
    private final RaftPort port;
    private final DivisionView view;
    private final RaftTimer timer;
    private final PeerAddress self;
    /** A file that exists from this node's removal until it is a member again. */
    private final Path joiningMarker;

    private volatile boolean isJoining;
    private volatile @Nullable Path seed;
    private volatile @Nullable String failure;

    /**
     * @param seedFile an RDB file for a new group to start from, if this node founds one; or null
     * @param onNews is called, on any thread, when this node's status or the committed log may have changed
     */
    public RatisRaft(
            Path folder, Endpoint endpoint, ConsensusSettings settings, @Nullable Path seedFile, Runnable onNews)
            throws IOException {
        RatisThreads.keepProcessAlive();
        RaftProperties properties = Tuning.properties(folder, endpoint.self(), settings.electionTimeout());
        port = new RaftPort(endpoint, settings);
        try {
            server = port.newServer(properties)
                    .setServerId(RaftPeerId.valueOf(endpoint.self().name()))
                    .setThreadGroup(threads)
                    .setOption(RaftStorage.StartupOption.RECOVER)
                    .setStateMachineRegistry(group -> new LogMachine(seed, onNews))
                    .build();
            port.addRoutes(server);
            server.start();
        } catch (RuntimeException e) {
            port.close();
            throw new IOException(
                    "Cannot start Raft on " + endpoint.self().raftAddress() + " with " + folder + ": "
                            + Failures.reason(e),
                    e);
        }
        division = new Division(server, () -> seed = seedFile);
        division.recover();
        self = endpoint.self();
        joiningMarker = folder.resolve("joining");
        isJoining = Files.exists(joiningMarker);
        if (membership() == Membership.MEMBER && !division.isMember()) {
            failure = "its log does not list " + endpoint.self().name()
                    + " as a member. If it was removed or has a new address, delete " + folder + " to join afresh";
        }
        view = new DivisionView(division::get);
        Duration timeout = settings.electionTimeout();
        timer = new RaftTimer(division::get, view, port, errands, timeout, () -> stepDown(timeout), onNews);
        timer.start();
    }

    /** Ebb's own calls, which share this server's port. */
    public Links links() {
        return port.links();
    }

    @Override
    public RaftStatus status() {
        return view.status();
    }

    @Override
    public Membership membership() {
        if (division.get() == null) {
            return Membership.NO_LOG;
        }
        return isJoining ? Membership.JOINING : Membership.MEMBER;
    }

    @Override
    public List<PeerAddress> members() {
        return view.members();
    }

    @Override
    public boolean isChangingMembers() {
        return view.isChangingMembers();
    }

    @Override
    public List<FollowerProgress> followers() {
        return port.feeds().stream().map(FollowerFeed::progress).toList();
    }

    @Override
    public long stalledMs() {
        return view.stalledMs();
    }

    @Override
    public boolean hasDamagedFolder() {
        return false;
    }

    @Override
    public CompletableFuture<?> verifyCheckpoint() {
        return CompletableFuture.completedFuture(null);
    }

    @Override
    public long committedIndexOf(String name) {
        return Stream.ofNullable(division.get())
                .flatMap(own -> own.getCommitInfos().stream())
                .filter(info -> info.getServer().getId().toStringUtf8().equals(name))
                .mapToLong(info -> info.getCommitIndex())
                .findFirst()
                .orElse(-1);
    }

    @Override
    public @Nullable String failure() {
        RaftServer.Division own = division.get();
        if (own != null && machineOf(own).logFailure() != null) {
            return "its log cannot be written: "
                    + Failures.reason(requireNonNull(machineOf(own).logFailure()));
        }
        if (own != null && threads.failureOf(own) != null) {
            return threads.failureOf(own);
        }
        return own != null && !own.getInfo().isAlive()
                ? "it has been removed from the group, or Raft has failed as logged above"
                : failure;
    }

    @Override
    public CompletableFuture<?> handOver(@Nullable String heir, Duration patience) {
        return submit(
                        errands,
                        () -> server.transferLeadershipAsync(new TransferLeadershipRequest(
                                division.client(),
                                server.getId(),
                                Peers.GROUP,
                                division.nextCall(),
                                heir == null ? null : RaftPeerId.valueOf(heir),
                                patience.toMillis())))
                // Ratis starts its own clock only once it has its lock, which a disk that hangs can keep from it.
                .orTimeout(2 * patience.toMillis(), TimeUnit.MILLISECONDS);
    }

    @Override
    public CompletableFuture<PeerView> ask(PeerAddress peer) {
        return port.peers().ask(peer);
    }

    @Override
    public CompletableFuture<?> changeMembers(
            PeerAddress leader, List<PeerAddress> members, List<PeerAddress> newMembers) {
        SetConfigurationRequest.Arguments change = Peers.replacing(members, newMembers);
        if (!leader.equals(self)) {
            return port.peers().change(leader, change).thenCompose(RatisRaft::indexOf);
        }
        return submit(
                errands,
                () -> server.setConfigurationAsync(new SetConfigurationRequest(
                        division.client(), server.getId(), Peers.GROUP, division.nextCall(), change)));
    }

    @Override
    public CompletableFuture<?> found() {
        return errand(() -> {
            Files.deleteIfExists(joiningMarker);
            isJoining = false;
            return division.create(List.of(Peers.member(self)));
        });
    }

    @Override
    public CompletableFuture<?> beginJoining() {
        return errand(() -> {
            Files.writeString(joiningMarker, "");
            isJoining = true;
            return division.create(List.of());
        });
    }

    @Override
    public CompletableFuture<?> finishJoining() {
        return errand(() -> {
            isJoining = false;
            return Files.deleteIfExists(joiningMarker);
        });
    }

    @Override
    public CompletableFuture<Long> append(LogEntry entry) {
        return submit(
                appending,
                () -> server.submitClientRequestAsync(RaftClientRequest.newBuilder()
                        .setClientId(division.client())
                        .setServerId(server.getId())
                        .setGroupId(Peers.GROUP)
                        .setCallId(division.nextCall())
                        .setType(RaftClientRequest.writeRequestType())
                        .setMessage(Message.valueOf(UnsafeByteOperations.unsafeWrap(entry.encode())))
                        .build()));
    }

    @Override
    public long committedIndex() {
        RaftServer.Division own = division.get();
        return own == null ? -1 : machineOf(own).getLastAppliedTermIndex().getIndex();
    }

    @Override
    public @Nullable Slot read(long index) throws IOException {
        RaftServer.Division own = requireNonNull(division.get());
        LogEntryProto found;
        try {
            found = isReplaced(own, index) ? null : own.getRaftLog().get(index);
        } catch (IOException e) {
            if (isReplaced(own, index)) {
                return null;
            }
            throw e;
        }
        if (found == null) {
            if (isReplaced(own, index)) {
                return null;
            }
            throw new IOException("the Raft log lacks entry " + index + ", and no snapshot stands for it");
        }
        return new Slot(
                found.getTerm(),
                found.hasStateMachineLogEntry()
                        ? LogEntry.decode(
                                found.getStateMachineLogEntry().getLogData().asReadOnlyByteBuffer())
                        : null);
    }

    @Override
    public @Nullable Checkpoint checkpoint() {
        RaftServer.Division own = division.get();
        return own == null ? null : machineOf(own).checkpoint();
    }

    @Override
    public CompletableFuture<?> publish(Path snapshot, Mark mark) {
        return submit(errands, () -> {
            machineOf(requireNonNull(division.get()))
                    .stage(new LogMachine.Staged(
                            snapshot,
                            TermIndex.valueOf(mark.term(), mark.index()),
                            MD5FileUtil.computeMd5ForFile(snapshot.toFile())));
            return server.snapshotManagementAsync(SnapshotManagementRequest.newCreate(
                    division.client(),
                    server.getId(),
                    Peers.GROUP,
                    division.nextCall(),
                    REQUEST_PATIENCE.toMillis(),
                    1));
        });
    }

    /** All that was acknowledged is on disk, so it does not wait long for connections to peers that are down. */
    @Override
    public void close() {
        timer.close();
        appending.shutdownNow();
        errands.shutdownNow();
        port.close();
        CompletableFuture.runAsync(
                        () -> IOUtils.cleanup(LOG, server),
                        task -> daemons("ebb-raft-close").newThread(task).start())
                .completeOnTimeout(null, CLOSE_PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Ratis logs a failure.
    private void stepDown(Duration patience) {
        handOver(null, patience);
    }

    private <T> CompletableFuture<T> errand(CheckedSupplier<T, IOException> work) {
        return CompletableFuture.supplyAsync(() -> JavaUtils.callAsUnchecked(work, CompletionException::new), errands);
    }

    private static boolean isReplaced(RaftServer.Division own, long index) {
        LogMachine machine = machineOf(own);
        if (machine.isInstalling()) {
            return true;
        }
        Checkpoint checkpoint = machine.checkpoint();
        return checkpoint != null && checkpoint.index() >= index;
    }

    private static LogMachine machineOf(RaftServer.Division own) {
        return (LogMachine) own.getStateMachine();
    }

    private interface Submission {
        CompletableFuture<RaftClientReply> send() throws IOException;
    }

    /** Gives the log index of a success. */
    private static CompletableFuture<Long> submit(ExecutorService thread, Submission submission) {
        return CompletableFuture.completedFuture(submission)
                .thenComposeAsync(request -> JavaUtils.callAsUnchecked(request::send, CompletionException::new), thread)
                .thenCompose(RatisRaft::indexOf);
    }

    private static CompletableFuture<Long> indexOf(RaftClientReply reply) {
        return reply.isSuccess()
                ? CompletableFuture.completedFuture(reply.getLogIndex())
                : CompletableFuture.failedFuture(Objects.<Exception>requireNonNullElseGet(
                        reply.getException(), () -> new IOException("Raft has refused")));
    }

    private static ThreadFactory daemons(String name) {
        return new DefaultThreadFactory(name, true);
    }
}
