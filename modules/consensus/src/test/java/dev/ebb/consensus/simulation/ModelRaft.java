package dev.ebb.consensus.simulation;

import static dev.ebb.server.simulation.Timeline.MS;
import static java.util.Objects.requireNonNull;

import dev.ebb.consensus.log.LogEntry;
import dev.ebb.consensus.log.Mark;
import dev.ebb.consensus.raft.FollowerProgress;
import dev.ebb.consensus.raft.Membership;
import dev.ebb.consensus.raft.PeerView;
import dev.ebb.consensus.raft.Raft;
import dev.ebb.consensus.raft.RaftStatus;
import dev.ebb.consensus.setup.PeerAddress;
import dev.ebb.server.simulation.Timeline;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One process's Raft in a simulation. It keeps the contract of {@link Raft} and promises no more. Every request takes
 * effect some time after its call, on another thread.
 */
final class ModelRaft implements Raft {
    private static final long TICK_NANOS = 40 * MS;

    private record Transfer(PeerAddress heir, CompletableFuture<Long> outcome) {}

    private final SimulatedGroup group;
    private final GroupMachine machine;
    private final Timeline time;
    private final ModelFolder folder;
    private final RaftPort port;
    private final SimulatedThread thread;
    private final Duration timeout;
    private final Runnable onNews;

    private @Nullable ModelPeer peer;
    private @Nullable Transfer transfer;
    private boolean isHeirCalled;
    private boolean isRemoved;
    private boolean failsNextAppend;
    private long firstLeadersTerm = Long.MAX_VALUE;

    /** @param onNews is called when this node's status or the committed log may have changed */
    ModelRaft(SimulatedGroup group, GroupMachine machine, RaftPort port, Duration timeout, Runnable onNews) {
        this.group = group;
        this.machine = machine;
        this.port = port;
        this.timeout = timeout;
        this.onNews = onNews;
        time = group.time();
        folder = machine.folder();
        thread = port.thread();
    }

    /** A damaged checkpoint may go unnoticed until it is read. */
    void start() {
        if (folder.isLogDamaged() || (folder.isCheckpointDamaged() && time.oneIn(3))) {
            setAside();
        }
        openLog();
        port.open(this);
        tick();
    }

    @Override
    public RaftStatus status() {
        return peer == null ? RaftStatus.OUTSIDE : peer.status();
    }

    @Override
    public Membership membership() {
        return folder.membership();
    }

    @Override
    public List<PeerAddress> members() {
        return peer == null ? List.of() : peer.log().voters().current();
    }

    @Override
    public boolean isChangingMembers() {
        return peer == null
                || peer.log().voters().isJoint()
                || peer.log().voters().index() > peer.commitIndex();
    }

    @Override
    public List<FollowerProgress> followers() {
        return peer == null || peer.leadership() == null
                ? List.of()
                : peer.leadership().followers();
    }

    @Override
    public long committedIndexOf(String name) {
        return peer == null ? -1 : peer.commitIndexOf(name);
    }

    @Override
    public long stalledMs() {
        return peer == null ? 0 : peer.syncer().stalledMs();
    }

    @Override
    public boolean hasDamagedFolder() {
        return folder.hasSetAside();
    }

    @Override
    public @Nullable String failure() {
        return isRemoved ? "it has been removed from the group" : null;
    }

    @Override
    public CompletableFuture<?> handOver(@Nullable String heir, Duration patience) {
        return later(() -> asLeader(leadership -> {
            if (heir == null) {
                requireNonNull(peer).stepDown(0);
                return CompletableFuture.completedFuture(0L);
            }
            return members().stream()
                    .filter(member -> member.name().equals(heir) && !leadership.isChangingMembers())
                    .findFirst()
                    .map(member -> beginTransfer(member, patience))
                    .orElseGet(() -> refused("the members are changing, or " + heir + " is none of them"));
        }));
    }

    @Override
    public CompletableFuture<PeerView> ask(PeerAddress other) {
        return port.ask(other, timeout.multipliedBy(2), raft -> CompletableFuture.completedFuture(raft.view()));
    }

    @Override
    public CompletableFuture<?> changeMembers(
            PeerAddress leader, List<PeerAddress> members, List<PeerAddress> newMembers) {
        Function<ModelRaft, CompletableFuture<Long>> change =
                raft -> raft.asLeader(leadership -> leadership.changeMembers(members, newMembers));
        return leader.equals(self())
                ? later(() -> change.apply(this))
                : port.ask(leader, timeout.multipliedBy(4), change);
    }

    @Override
    public CompletableFuture<?> found(List<String> olderPeers) {
        return move(Membership.NO_LOG, () -> {
            referee().noteFounding(self());
            folder.create(new Voters(List.of(self()), List.of(), -1));
            openLog();
        });
    }

    @Override
    public CompletableFuture<?> beginJoining() {
        return move(Membership.NO_LOG, () -> {
            referee().noteJoining(self());
            folder.create(Voters.NONE);
            openLog();
        });
    }

    @Override
    public CompletableFuture<?> finishJoining() {
        return move(Membership.JOINING, folder::finishJoining);
    }

    @Override
    public CompletableFuture<Long> append(LogEntry entry) {
        ByteBuffer bytes = entry.encode();
        group.sightIf(entry.hasMore(), GroupSighting.BATCH_OF_SEVERAL_ENTRIES);
        return later(() -> asLeader(leadership -> {
            CompletableFuture<Long> outcome = new CompletableFuture<>();
            if (!failsNextAppend || time.oneIn(2)) {
                leadership.append(bytes, outcome);
            }
            if (failsNextAppend) {
                failsNextAppend = false;
                sight(GroupSighting.APPEND_FAILED);
                outcome.completeExceptionally(new Refusal("the append has timed out"));
            }
            return time.oneIn(8) ? reportedLate(outcome) : outcome;
        }));
    }

    @Override
    public long committedIndex() {
        return peer == null ? -1 : peer.commitIndex();
    }

    @Override
    public @Nullable Slot read(long index) throws IOException {
        if (peer == null || peer.isInstalling() || index <= peer.log().baseIndex()) {
            return null;
        }
        if (index > peer.commitIndex()) {
            throw new AssertionError("contract: " + machine + " reads entry " + index + ", which has not committed");
        }
        ModelLog.Entry entry = peer.log().get(index);
        return new Slot(
                entry.term(),
                entry.bytes() == null ? null : LogEntry.decode(entry.bytes().duplicate()));
    }

    @Override
    public @Nullable Checkpoint checkpoint() {
        ModelLog.Base base = peer == null ? null : peer.log().base();
        return base == null ? null : base.checkpoint();
    }

    @Override
    public CompletableFuture<?> verifyCheckpoint() {
        return later(() -> {
            if (folder.isCheckpointDamaged()) {
                setAside();
            }
            return CompletableFuture.completedFuture(0L);
        });
    }

    @Override
    public CompletableFuture<?> publish(Path snapshot, Mark mark) {
        ModelPeer publisher = peer;
        return later(() -> {
            referee().checkCommitted(self(), mark);
            if (peer == null
                    || peer != publisher
                    || peer.isInstalling()
                    || mark.index() <= peer.log().baseIndex()) {
                return refused("the log has been replaced");
            }
            try {
                folder.publish(snapshot, mark);
                sight(status().leads() ? GroupSighting.LEADER_COMPACTED : GroupSighting.FOLLOWER_COMPACTED);
                return CompletableFuture.completedFuture(mark.index());
            } catch (IOException e) {
                return CompletableFuture.failedFuture(e);
            }
        });
    }

    @Override
    public void close() {
        port.close();
    }

    /** An append that fails may commit all the same. */
    void setFailsNextAppend(boolean fails) {
        failsNextAppend = fails;
    }

    boolean isTransferringLead() {
        return transfer != null;
    }

    boolean isRemoved() {
        return isRemoved;
    }

    /** The term of the first leader that this process has known. */
    long firstLeadersTerm() {
        return firstLeadersTerm;
    }

    PeerAddress self() {
        return port.address();
    }

    ModelPeer peer() {
        return requireNonNull(peer);
    }

    Referee referee() {
        return group.referee();
    }

    void sight(GroupSighting sighting) {
        group.sight(sighting);
    }

    void tellNews() {
        onNews.run();
    }

    /** A node that has no log ignores Raft's messages, and the answers to those that it sent when it had one. */
    <A> void send(ModelPeer sender, PeerAddress to, BiConsumer<ModelPeer, Consumer<A>> message, Consumer<A> onAnswer) {
        port.<A>send(
                to,
                (raft, answer) -> {
                    if (raft.peer != null) {
                        message.accept(raft.peer, answer);
                    }
                },
                answer -> {
                    if (peer == sender) {
                        onAnswer.accept(answer);
                    }
                });
    }

    /** Runs an action after a write and a sync, unless the log has been set aside by then. */
    void afterDiskWork(ModelPeer worker, Runnable action) {
        thread.after(machine.endOfDiskWork(time.nanos()) - time.nanos(), () -> {
            if (peer == worker) {
                action.run();
            }
        });
    }

    /** If the disk fails, the leader sends the checkpoint again. */
    void install(ModelLog.Base base) {
        try {
            folder.install(base);
            sight(GroupSighting.CHECKPOINT_INSTALLED);
        } catch (IOException e) {
            time.note(machine, () -> "raft: cannot install a checkpoint: " + e);
        }
    }

    /** Returns whether the checkpoint may be sent. If it is damaged, the folder is set aside soon. */
    boolean checkCheckpoint() {
        boolean isDamaged = folder.isCheckpointDamaged();
        if (isDamaged) {
            verifyCheckpoint();
        }
        return !isDamaged;
    }

    /** A node that is joining sees old lists of members, from which nothing follows. */
    void noteRemoved() {
        isRemoved = membership() == Membership.MEMBER;
        tellNews();
    }

    void noteLeader(PeerAddress leader, long term) {
        firstLeadersTerm = Math.min(firstLeadersTerm, term);
        if (transfer != null) {
            endTransfer(transfer, leader.equals(transfer.heir()) ? null : leader.name() + " has been elected instead");
        }
    }

    /** Calls on the heir to stand, once it has the whole log. */
    void advanceTransfer() {
        ModelLeadership leadership = peer().leadership();
        if (transfer != null && !isHeirCalled && leadership != null && leadership.hasSentAllTo(transfer.heir())) {
            isHeirCalled = true;
            long term = status().term();
            send(peer(), transfer.heir(), (heir, answer) -> heir.takeOver(term), nothing -> {});
        }
    }

    private CompletableFuture<Long> beginTransfer(PeerAddress heir, Duration patience) {
        Transfer begun = new Transfer(heir, new CompletableFuture<>());
        transfer = begun;
        isHeirCalled = false;
        thread.after(patience.toNanos(), () -> endTransfer(begun, "it has not been elected in time"));
        advanceTransfer();
        return begun.outcome();
    }

    private void endTransfer(Transfer ended, @Nullable String failure) {
        if (transfer == ended) {
            transfer = null;
            sight(failure == null ? GroupSighting.LEAD_TRANSFERRED : GroupSighting.TRANSFER_FAILED);
            if (failure == null) {
                ended.outcome().complete(0L);
            } else {
                ended.outcome().completeExceptionally(new Refusal(failure));
            }
        }
    }

    private PeerView view() {
        return peer == null ? PeerView.NO_LOG : new PeerView(true, status().leader(), members());
    }

    private void tick() {
        if (folder.isLogDamaged() && time.oneIn(4)) {
            setAside();
        }
        if (peer != null && !isRemoved) {
            peer.tick();
        }
        thread.after(TICK_NANOS, this::tick);
    }

    private void openLog() {
        ModelLog log = folder.log();
        peer = log == null ? null : new ModelPeer(this, time, log, timeout.toNanos());
        if (peer != null && group.machines().size() == 1) {
            peer.takeOver(peer.log().term());
        }
    }

    private void setAside() {
        time.note(machine, () -> "raft: sets its folder aside");
        sight(peer == null ? GroupSighting.DAMAGE_FOUND_AT_START : GroupSighting.DAMAGE_FOUND_LATER);
        if (peer != null) {
            peer.stepDown(0);
        }
        peer = null;
        folder.setAside();
        tellNews();
    }

    private CompletableFuture<Long> move(Membership from, Runnable step) {
        return later(() -> {
            if (membership() != from) {
                return refused("it is " + membership() + ", and not " + from);
            }
            step.run();
            time.note(machine, () -> "raft: is " + membership());
            return CompletableFuture.completedFuture(0L);
        });
    }

    private CompletableFuture<Long> asLeader(Function<ModelLeadership, CompletableFuture<Long>> request) {
        return status().leads() && transfer == null
                ? request.apply(requireNonNull(peer().leadership()))
                : refused("it does not lead, or is handing over");
    }

    /** The request runs outside any future, which would swallow a failed check or a crash. */
    private CompletableFuture<Long> later(Supplier<CompletableFuture<Long>> request) {
        CompletableFuture<CompletableFuture<Long>> begun = new CompletableFuture<>();
        thread.queue(() -> begun.complete(request.get()));
        return begun.thenCompose(Function.identity());
    }

    /** Nothing promises that appends are answered in order, or before a change of status shows. */
    private CompletableFuture<Long> reportedLate(CompletableFuture<Long> outcome) {
        return outcome.whenCompleteAsync((index, failure) -> {}, report -> thread.after(time.upTo(20 * MS), report));
    }

    private static CompletableFuture<Long> refused(String reason) {
        return CompletableFuture.failedFuture(new Refusal(reason));
    }
}
