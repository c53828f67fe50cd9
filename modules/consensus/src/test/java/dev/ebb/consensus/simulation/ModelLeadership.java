package dev.ebb.consensus.simulation;

import static dev.ebb.server.simulation.Timeline.MS;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.ebb.consensus.log.LogEntry;
import dev.ebb.consensus.log.Order;
import dev.ebb.consensus.raft.FollowerProgress;
import dev.ebb.consensus.setup.PeerAddress;
import dev.ebb.server.simulation.Timeline;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One term of a model Raft's leader: it copies the log, commits by majority, and changes the members in two steps. */
final class ModelLeadership {
    private static final int MAX_ENTRIES_PER_MESSAGE = 16;
    private static final int TIMEOUTS_FOR_A_SILENT_NEWCOMER = 5;

    private static final class Progress {
        long nextIndex;
        long matchIndex = -1;
        long sentNanos;
        long answeredNanos;
    }

    private final Map<PeerAddress, Progress> followers = new LinkedHashMap<>();
    private final NavigableMap<Long, CompletableFuture<Long>> appends = new TreeMap<>();
    private final Order order = new Order(0, 0);
    private final ModelRaft raft;
    private final ModelPeer peer;
    private final ModelLog log;
    private final Timeline time;
    private final long timeoutNanos;
    private final long term;
    private final long firstIndex;

    /** How long it leads without hearing from a majority. Often another has been elected by then. */
    private final long deafNanos;

    /** Whether followers hear of a commit at once, or only with the next message. */
    private final boolean announcesCommits;

    /** The members that a change has asked for, until the new ones have caught up. */
    private @Nullable List<PeerAddress> staged;

    private @Nullable CompletableFuture<Long> change;
    private boolean hasEnded;

    ModelLeadership(ModelRaft raft, ModelPeer peer, Timeline time, long timeoutNanos) {
        this.raft = raft;
        this.peer = peer;
        this.time = time;
        this.timeoutNanos = timeoutNanos;
        log = peer.log();
        term = log.term();
        firstIndex = log.lastIndex() + 1;
        deafNanos = time.random().nextLong(3 * timeoutNanos / 2, 3 * timeoutNanos);
        announcesCommits = time.oneIn(3);
    }

    /** A term's first entry repeats the list of members. */
    void begin() {
        appendVoters(log.voters().current(), log.voters().previous());
    }

    void end() {
        hasEnded = true;
        List.copyOf(appends.values()).forEach(append -> append.completeExceptionally(new Refusal("it leads no more")));
        failChange("it leads no more");
    }

    boolean isReady() {
        return peer.commitIndex() >= firstIndex;
    }

    boolean isChangingMembers() {
        return staged != null || log.voters().isJoint() || log.voters().index() > peer.commitIndex();
    }

    /** Whether a candidate is one that the group has done with. */
    boolean hasRemoved(PeerAddress candidate, long candidatesLastIndex) {
        return !isChangingMembers()
                && !followers.containsKey(candidate)
                && candidatesLastIndex < log.voters().index();
    }

    boolean hasSentAllTo(PeerAddress follower) {
        return matchIndexOf(follower) == log.lastIndex();
    }

    List<FollowerProgress> followers() {
        List<FollowerProgress> all = new ArrayList<>();
        followers.forEach((follower, progress) ->
                all.add(new FollowerProgress(follower.name(), silentNanos(progress) / MS, progress.matchIndex)));
        return all;
    }

    void tick() {
        if (!log.voters()
                .hasMajority(voter -> voter.equals(raft.self()) || silentNanos(followers.get(voter)) <= deafNanos)) {
            raft.sight(GroupSighting.MAJORITY_LOST);
            peer.stepDown(timeoutNanos);
            return;
        }
        if (newcomers().anyMatch(each -> silentNanos(each) > TIMEOUTS_FOR_A_SILENT_NEWCOMER * timeoutNanos)) {
            staged = null;
            trackMembers();
            failChange("a new member does not answer");
        }
        sendTo(progress -> time.nanos() - progress.sentNanos >= timeoutNanos / 3);
    }

    void append(ByteBuffer bytes, CompletableFuture<Long> outcome) {
        try {
            order.take(LogEntry.decode(bytes.duplicate()), term);
        } catch (IOException e) {
            outcome.completeExceptionally(e);
            return;
        }
        appends.put(log.lastIndex() + 1, outcome);
        add(new ModelLog.Entry(term, bytes, null));
    }

    CompletableFuture<Long> changeMembers(List<PeerAddress> members, List<PeerAddress> newMembers) {
        List<PeerAddress> current = log.voters().current();
        if (isChangingMembers() || !inOrder(members).equals(current)) {
            return CompletableFuture.failedFuture(new Refusal("the members are changing, or have changed"));
        }
        if (inOrder(newMembers).equals(current)) {
            // Ratis does not make sure that it still leads before it says so.
            return CompletableFuture.completedFuture(log.voters().index());
        }
        CompletableFuture<Long> outcome = new CompletableFuture<>();
        change = outcome;
        staged = inOrder(newMembers);
        trackMembers();
        endStagingIfCaughtUp();
        return outcome;
    }

    private static List<PeerAddress> inOrder(List<PeerAddress> members) {
        return members.stream().sorted(Comparator.comparing(PeerAddress::name)).toList();
    }

    private Stream<Progress> newcomers() {
        return staged == null
                ? Stream.empty()
                : staged.stream()
                        .filter(member -> !log.voters().current().contains(member))
                        .map(followers::get);
    }

    private void endStagingIfCaughtUp() {
        List<PeerAddress> wanted = staged;
        if (wanted != null
                && newcomers().allMatch(each -> each.matchIndex >= log.voters().index())) {
            staged = null;
            appendVoters(wanted, log.voters().current());
        }
    }

    private void failChange(String reason) {
        CompletableFuture<Long> failed = change;
        change = null;
        if (failed != null) {
            failed.completeExceptionally(new Refusal(reason));
        }
    }

    private void appendVoters(List<PeerAddress> current, List<PeerAddress> previous) {
        Voters voters = new Voters(current, previous, log.lastIndex() + 1);
        time.note(raft.self().name(), () -> "raft: appends " + voters);
        add(new ModelLog.Entry(term, null, voters));
    }

    private void add(ModelLog.Entry entry) {
        log.append(entry);
        if (entry.voters() != null) {
            trackMembers();
        }
        peer.syncer().sync(this::commit);
        sendTo(progress -> true);
    }

    private void trackMembers() {
        List<PeerAddress> members = new ArrayList<>(log.voters().all());
        members.addAll(requireNonNullElse(staged, List.of()));
        members.removeIf(raft.self()::equals);
        followers.keySet().retainAll(members);
        for (PeerAddress member : members) {
            followers.computeIfAbsent(member, any -> {
                Progress progress = new Progress();
                progress.nextIndex = log.lastIndex();
                progress.answeredNanos = time.nanos();
                return progress;
            });
        }
    }

    private void sendTo(Predicate<Progress> isDue) {
        followers.forEach((follower, progress) -> {
            if (isDue.test(progress)) {
                send(follower, progress);
            }
        });
    }

    /** It takes for granted that a message arrives. If one has not, the follower refuses the next. */
    private void send(PeerAddress follower, Progress progress) {
        if (hasEnded) {
            return;
        }
        progress.sentNanos = time.nanos();
        PeerAddress self = raft.self();
        Consumer<ModelPeer.Receipt> onAnswer = receipt -> take(follower, progress, receipt);
        if (progress.nextIndex <= log.baseIndex()) {
            ModelLog.Base base = requireNonNull(log.base());
            if (raft.checkCheckpoint()) {
                progress.nextIndex = log.baseIndex() + 1;
                raft.send(peer, follower, (other, answer) -> other.install(term, self, base, answer), onAnswer);
            }
            return;
        }
        long previous = progress.nextIndex - 1;
        List<ModelLog.Entry> entries = new ArrayList<>();
        while (progress.nextIndex <= log.lastIndex() && entries.size() < MAX_ENTRIES_PER_MESSAGE) {
            entries.add(log.get(progress.nextIndex++));
        }
        ModelPeer.Append append =
                new ModelPeer.Append(term, self, previous, log.termAt(previous), entries, peer.commitIndex());
        raft.send(peer, follower, (other, answer) -> other.take(append, answer), onAnswer);
    }

    private void take(PeerAddress follower, Progress progress, ModelPeer.Receipt receipt) {
        peer.enter(receipt.term());
        if (hasEnded || followers.get(follower) != progress) {
            return;
        }
        progress.answeredNanos = time.nanos();
        progress.matchIndex = Math.max(progress.matchIndex, receipt.syncedIndex());
        peer.noteCommitIndexOf(follower, receipt.commitIndex());
        if (receipt.wantedIndex() >= 0) {
            progress.nextIndex = Math.min(progress.nextIndex, receipt.wantedIndex());
        }
        if (progress.nextIndex <= log.lastIndex()) {
            send(follower, progress);
        }
        endStagingIfCaughtUp();
        commit();
        raft.advanceTransfer();
    }

    /** As in Ratis, an entry commits only once the leader's own disk has it, so a stalled one holds up the group. */
    private void commit() {
        long index = log.syncedIndex();
        while (!hasEnded && index > peer.commitIndex() && index >= firstIndex) {
            long candidate = index--;
            if (log.voters().hasMajority(voter -> matchIndexOf(voter) >= candidate)) {
                commitUpTo(candidate);
            }
        }
    }

    private void commitUpTo(long index) {
        Voters voters = log.voters();
        boolean commitsVoters = peer.commitIndex() < voters.index() && voters.index() <= index;
        peer.commitUpTo(index);
        while (!appends.isEmpty() && appends.firstKey() <= index) {
            Map.Entry<Long, CompletableFuture<Long>> committed = appends.pollFirstEntry();
            committed.getValue().complete(committed.getKey());
        }
        if (commitsVoters) {
            goOnFrom(voters);
        }
        if (announcesCommits) {
            sendTo(progress -> true);
        }
    }

    private void goOnFrom(Voters committed) {
        raft.tellNews();
        if (committed.isJoint()) {
            appendVoters(committed.current(), List.of());
        } else if (change != null) {
            change.complete(committed.index());
            change = null;
        }
    }

    private long matchIndexOf(PeerAddress voter) {
        if (voter.equals(raft.self())) {
            return log.syncedIndex();
        }
        Progress progress = followers.get(voter);
        return progress == null ? -1 : progress.matchIndex;
    }

    private long silentNanos(Progress progress) {
        return time.nanos() - progress.answeredNanos;
    }
}
