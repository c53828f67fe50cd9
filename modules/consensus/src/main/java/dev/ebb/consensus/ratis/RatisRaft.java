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
import dev.ebb.consensus.storage.MemberFolder;
import dev.ebb.consensus.storage.Seed;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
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
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientAsynchronousProtocol;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.SetConfigurationRequest;
import org.apache.ratis.protocol.SnapshotManagementRequest;
import org.apache.ratis.protocol.TransferLeadershipRequest;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;
import org.apache.ratis.util.IOUtils;
import org.apache.ratis.util.JavaUtils;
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
    private final RatisTransport transport;
    private final DivisionView view;
    private final RaftTimer timer;
    private final PeerAddress self;
    private final boolean isGroupOfOne;
    private final Path path;
    private final MemberFolder folder;
    private final Seed seed;
    private final Caretaker caretaker;
    private volatile @Nullable String failure;

    /**
     * @param seed what a new group is to start from, if this node founds one
     * @param onNews is called, on any thread, when this node's status or the committed log may have changed
     */
    public RatisRaft(Path path, Endpoint endpoint, ConsensusSettings settings, Seed seed, Runnable onNews)
            throws IOException {
        RatisThreads.keepProcessAlive();
        this.path = path;
        this.seed = seed;
        self = endpoint.self();
        isGroupOfOne = settings.isGroupOfOne();
        folder = MemberFolder.open(path);
        RaftProperties properties = Tuning.properties(path, endpoint.self(), settings);
        transport = new RatisTransport(endpoint, settings);
        try {
            server = transport
                    .newServer(properties)
                    .setServerId(RaftPeerId.valueOf(endpoint.self().name()))
                    .setThreadGroup(threads)
                    .setOption(RaftStorage.StartupOption.RECOVER)
                    .setStateMachineRegistry(group -> new LogMachine(folder, onNews))
                    .build();
            transport.addRoutes(server);
        } catch (IOException | RuntimeException e) {
            transport.close();
            throw cannotStart(e);
        }
        division = new Division(server, folder);
        view = new DivisionView(division::get);
        Duration timeout = settings.electionTimeout();
        timer = new RaftTimer(division::get, view, transport, errands, timeout, () -> stepDown(timeout), onNews);
        caretaker = new Caretaker(division, folder, heir -> handOver(heir, timeout), onNews);
    }

    /** Opens the log and the Raft port. Until then this node is as one that has no log. */
    public void start() throws IOException {
        try {
            division.start();
        } catch (IOException | RuntimeException e) {
            throw cannotStart(e);
        }
        if (membership() == Membership.MEMBER && !division.isMember()) {
            failure = "its log does not list " + self.name()
                    + " as a member. If it was removed or has a new address, delete " + path + " to join afresh";
        } else if (isGroupOfOne
                && membership() != Membership.NO_LOG
                && !members().equals(List.of(self))) {
            // A node that lists only itself would found a second group if it ever lost its disk.
            failure = "consensus-peers names this node alone, and its log is that of a larger group, " + members()
                    + ". List all members. If the others are lost for good, see docs/disasters.md";
        }
        timer.start();
        caretaker.start();
    }

    private IOException cannotStart(Exception cause) {
        return new IOException(
                "Cannot start Raft on " + self.raftAddress() + " with " + path + ": " + Failures.reason(cause), cause);
    }

    /** Ebb's own calls, which share this server's port. */
    public Links links() {
        return transport.links();
    }

    @Override
    public RaftStatus status() {
        return view.status();
    }

    @Override
    public Membership membership() {
        return division.membership();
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
        return transport.feeds().stream().map(FollowerFeed::progress).toList();
    }

    @Override
    public long stalledMs() {
        return view.stalledMs();
    }

    @Override
    public boolean hasDamagedFolder() {
        return folder.hasDamagedFolder();
    }

    @Override
    public CompletableFuture<?> verifyCheckpoint() {
        return CompletableFuture.completedFuture(division).thenComposeAsync(Division::verifyCheckpoint, errands);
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
        if (caretaker.failure() != null || (own != null && LogMachine.of(own).damage() != null)) {
            // Whatever else goes wrong with a damaged log ends when that is set aside.
            return caretaker.failure();
        }
        if (own != null && LogMachine.of(own).logFailure() != null) {
            return "its log cannot be written: "
                    + Failures.reason(requireNonNull(LogMachine.of(own).logFailure()));
        }
        if (own != null && threads.failureOf(own) != null) {
            return threads.failureOf(own);
        }
        return own != null && Division.hasFailed(own)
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
        return transport.peers().ask(peer);
    }

    @Override
    public CompletableFuture<?> changeMembers(
            PeerAddress leader, List<PeerAddress> members, List<PeerAddress> newMembers) {
        SetConfigurationRequest.Arguments change = Peers.replacing(members, newMembers);
        if (!leader.equals(self)) {
            return transport.peers().change(leader, change).thenCompose(RatisRaft::indexOf);
        }
        return submit(
                errands,
                () -> server.setConfigurationAsync(new SetConfigurationRequest(
                        division.client(), server.getId(), Peers.GROUP, division.nextCall(), change)));
    }

    @Override
    public CompletableFuture<?> found(List<String> olderPeers) {
        return errand(() -> division.found(Peers.member(self), seed.withOlderPeers(olderPeers)));
    }

    @Override
    public CompletableFuture<?> beginJoining() {
        return errand(division::beginJoining);
    }

    @Override
    public CompletableFuture<?> finishJoining() {
        return errand(division::finishJoining);
    }

    @Override
    public CompletableFuture<Long> append(LogEntry entry) {
        return submit(
                appending,
                () -> writable()
                        .submitClientRequestAsync(RaftClientRequest.newBuilder()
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
        return own == null ? -1 : LogMachine.of(own).getLastAppliedTermIndex().getIndex();
    }

    @Override
    public @Nullable Slot read(long index) throws IOException {
        return division.read(index);
    }

    @Override
    public @Nullable Checkpoint checkpoint() {
        RaftServer.Division own = division.get();
        return own == null ? null : LogMachine.of(own).checkpoint();
    }

    @Override
    public CompletableFuture<?> publish(Path snapshot, Mark mark) {
        return submit(errands, () -> {
            LogMachine.of(requireNonNull(division.get())).stage(snapshot, mark);
            return server.snapshotManagementAsync(SnapshotManagementRequest.newCreate(
                    division.client(),
                    server.getId(),
                    Peers.GROUP,
                    division.nextCall(),
                    REQUEST_PATIENCE.toMillis(),
                    1));
        });
    }

    /**
     * Waits only briefly for Ratis to close, which can hang on connections to peers that are down. That is safe, since
     * all that was acknowledged is on disk.
     */
    @Override
    public void close() {
        timer.close();
        caretaker.close();
        appending.shutdownNow();
        errands.shutdownNow();
        transport.close();
        CompletableFuture.runAsync(
                        () -> IOUtils.cleanup(LOG, server),
                        task -> daemons("ebb-raft-close").newThread(task).start())
                .completeOnTimeout(null, CLOSE_PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    /**
     * Where to submit an append. Going straight to the division saves a thread switch: the server would hand each
     * request to another thread, and wait for it.
     */
    private RaftClientAsynchronousProtocol writable() {
        return division.get() instanceof RaftClientAsynchronousProtocol own ? own : server;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Ratis logs a failure.
    private void stepDown(Duration patience) {
        handOver(null, patience);
    }

    private <T> CompletableFuture<T> errand(CheckedSupplier<T, IOException> work) {
        return CompletableFuture.supplyAsync(() -> JavaUtils.callAsUnchecked(work, CompletionException::new), errands);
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
