package dev.ebb.consensus.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.consensus.log.SharedLog;
import dev.ebb.consensus.raft.RaftStatus;
import dev.ebb.consensus.setup.PeerAddress;
import dev.ebb.server.simulation.Timeline;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A node that has a log, as a follower and as a candidate. This is Raft as Ongaro's thesis has it, with pre-votes. Where
 * that leaves a choice, it does what Ratis does.
 */
final class ModelPeer {
    record Append(
            long term,
            PeerAddress leader,
            long previousIndex,
            long previousTerm,
            List<ModelLog.Entry> entries,
            long commitIndex) {}

    /**
     * @param syncedIndex how far the disk is known to hold the leader's log, or -1
     * @param wantedIndex where the leader has to go back to, or -1
     */
    record Receipt(long term, long syncedIndex, long wantedIndex, long commitIndex) {}

    private record Canvass(boolean isPreVote, long term, PeerAddress candidate, long lastIndex, long lastTerm) {}

    private record Ballot(long term, boolean isGranted, boolean saysRemoved) {}

    private final Map<String, Long> commitIndexes = new HashMap<>();
    private final ModelRaft raft;
    private final Timeline time;
    private final PeerAddress self;
    private final ModelLog log;
    private final LogSyncer syncer;
    private final long timeoutNanos;

    private @Nullable ModelLeadership leadership;
    private @Nullable PeerAddress leader;
    private @Nullable Canvass canvass;
    private long commitIndex;
    private long heardCommitIndex;
    private long heardNanos;
    private long electionNanos;
    private boolean isInstalling;

    ModelPeer(ModelRaft raft, Timeline time, ModelLog log, long timeoutNanos) {
        this.raft = raft;
        this.time = time;
        this.log = log;
        this.timeoutNanos = timeoutNanos;
        self = raft.self();
        syncer = new LogSyncer(raft, time, log);
        commitIndex = log.baseIndex();
        heardCommitIndex = commitIndex;
        postponeElection(0);
    }

    ModelLog log() {
        return log;
    }

    LogSyncer syncer() {
        return syncer;
    }

    @Nullable
    ModelLeadership leadership() {
        return leadership;
    }

    RaftStatus status() {
        return new RaftStatus(
                log.term(), leadership != null && leadership.isReady(), leader == null ? null : leader.name());
    }

    long commitIndex() {
        return commitIndex;
    }

    long commitIndexOf(String name) {
        return name.equals(self.name()) ? commitIndex : commitIndexes.getOrDefault(name, -1L);
    }

    void noteCommitIndexOf(PeerAddress peer, long index) {
        commitIndexes.merge(peer.name(), index, Math::max);
    }

    boolean isInstalling() {
        return isInstalling;
    }

    void tick() {
        if (leadership != null) {
            leadership.tick();
        } else if (time.nanos() >= electionNanos && !isInstalling) {
            stand(true);
        }
    }

    void commitUpTo(long index) {
        while (commitIndex < index) {
            commitIndex++;
            raft.referee().noteCommitted(self, commitIndex, log.get(commitIndex), log.term());
        }
    }

    /** Returns false if the term is over. Otherwise this node is in it from now on. */
    boolean enter(long term) {
        if (term > log.term()) {
            log.enterTerm(term);
            leader = null;
            canvass = null;
            stepDown(0);
        }
        return term == log.term();
    }

    /** Unless a later term is the cause, this node goes on naming itself as the leader, as Ratis does. */
    void stepDown(long restNanos) {
        ModelLeadership ended = leadership;
        if (ended != null) {
            time.note(self.name(), () -> "raft: steps down in term " + log.term());
            leadership = null;
            postponeElection(restNanos);
            ended.end();
            raft.tellNews();
        }
    }

    void take(Append append, Consumer<Receipt> answer) {
        if (!follow(append.term(), append.leader()) || isInstalling) {
            answer.accept(receipt(-1, -1));
        } else if (!log.holds(append.previousIndex(), append.previousTerm())) {
            answer.accept(
                    receipt(-1, append.previousIndex() > log.lastIndex() ? log.lastIndex() + 1 : commitIndex + 1));
        } else {
            long matchIndex = store(append);
            noteCommitIndexOf(append.leader(), append.commitIndex());
            heardCommitIndex = Math.max(heardCommitIndex, Math.min(append.commitIndex(), matchIndex));
            Runnable confirm = () -> {
                commitWhatIsHeard();
                answer.accept(receipt(Math.min(matchIndex, log.syncedIndex()), -1));
            };
            // A heartbeat is answered even while the disk stalls.
            if (append.entries().isEmpty()) {
                confirm.run();
            } else {
                syncer.sync(confirm);
            }
        }
    }

    void install(long term, PeerAddress sender, ModelLog.Base base, Consumer<Receipt> answer) {
        SharedLog.Checkpoint checkpoint = base.checkpoint();
        if (!follow(term, sender) || isInstalling || log.holds(checkpoint.index(), checkpoint.term())) {
            answer.accept(receipt(-1, -1));
            return;
        }
        isInstalling = true;
        raft.afterDiskWork(this, () -> {
            isInstalling = false;
            raft.install(base);
            syncer.noteTruncation(log.lastIndex());
            commitIndex = Math.max(commitIndex, log.baseIndex());
            answer.accept(receipt(log.baseIndex(), -1));
            raft.tellNews();
        });
    }

    /** The leader hands over to this node, which need not ask whether the others still hear a leader. */
    void takeOver(long term) {
        if (term == log.term() && leadership == null && !isInstalling) {
            stand(false);
        }
    }

    private long store(Append append) {
        long index = append.previousIndex();
        for (ModelLog.Entry entry : append.entries()) {
            index++;
            if (!log.holds(index, entry.term())) {
                assertThat(index)
                        .as("raft: the first entry that %s replaces", self)
                        .isGreaterThan(commitIndex);
                log.dropAfter(index - 1);
                syncer.noteTruncation(index - 1);
                log.append(entry);
            }
        }
        return index;
    }

    private void commitWhatIsHeard() {
        long index = Math.min(heardCommitIndex, log.syncedIndex());
        if (index > commitIndex) {
            commitUpTo(index);
            raft.tellNews();
        }
    }

    private Receipt receipt(long syncedIndex, long wantedIndex) {
        return new Receipt(log.term(), syncedIndex, wantedIndex, commitIndex);
    }

    private boolean follow(long term, PeerAddress sender) {
        if (!enter(term)) {
            return false;
        }
        canvass = null;
        heardNanos = time.nanos();
        postponeElection(0);
        if (!sender.equals(leader)) {
            leader = sender;
            raft.noteLeader(sender, term);
        }
        return true;
    }

    private void postponeElection(long restNanos) {
        electionNanos = time.nanos() + restNanos + timeoutNanos + time.random().nextLong(timeoutNanos / 2);
    }

    private void stand(boolean isPreVote) {
        postponeElection(0);
        Voters voters = log.voters();
        if (!voters.current().contains(self)) {
            raft.noteRemoved();
            return;
        }
        if (!isPreVote) {
            enter(log.term() + 1);
            log.voteFor(self);
            time.note(self.name(), () -> "raft: stands in term " + log.term());
        }
        leader = null;
        Canvass own = new Canvass(isPreVote, log.term(), self, log.lastIndex(), log.termAt(log.lastIndex()));
        canvass = own;
        Set<PeerAddress> granted = new HashSet<>();
        for (PeerAddress voter : voters.all()) {
            if (!voter.equals(self)) {
                raft.<Ballot>send(
                        this,
                        voter,
                        (peer, answer) -> peer.vote(own, answer),
                        ballot -> count(own, granted, voter, ballot));
            }
        }
        raft.afterDiskWork(this, () -> count(own, granted, self, new Ballot(own.term(), true, false)));
    }

    private void count(Canvass own, Set<PeerAddress> granted, PeerAddress voter, Ballot ballot) {
        enter(ballot.term());
        if (canvass != own) {
            return;
        }
        if (ballot.saysRemoved()) {
            raft.noteRemoved();
        } else if (ballot.isGranted()
                && granted.add(voter)
                && granted.contains(self)
                && log.voters().hasMajority(granted::contains)) {
            canvass = null;
            if (own.isPreVote()) {
                stand(false);
            } else {
                lead();
            }
        }
    }

    private void lead() {
        time.note(self.name(), () -> "raft: is elected in term " + log.term() + " by " + log.voters());
        raft.referee().noteElected(self, log);
        leader = self;
        leadership = new ModelLeadership(raft, this, time, timeoutNanos);
        leadership.begin();
        raft.noteLeader(self, log.term());
    }

    private void vote(Canvass request, Consumer<Ballot> answer) {
        boolean isMember = log.voters().current().contains(request.candidate());
        boolean hearsLeader = leadership != null
                || (leader != null && !leader.equals(request.candidate()) && time.nanos() - heardNanos < timeoutNanos);
        if (!isMember || request.isPreVote()) {
            boolean saysRemoved =
                    !isMember && leadership != null && leadership.hasRemoved(request.candidate(), request.lastIndex());
            answer.accept(new Ballot(log.term(), isMember && !hearsLeader && isUpToDate(request), saysRemoved));
            return;
        }
        boolean isGranted = enter(request.term()) && isUpToDate(request) && log.voteFor(request.candidate());
        if (isGranted) {
            postponeElection(0);
        }
        Ballot ballot = new Ballot(log.term(), isGranted, false);
        raft.afterDiskWork(this, () -> answer.accept(ballot));
    }

    private boolean isUpToDate(Canvass request) {
        long lastTerm = log.termAt(log.lastIndex());
        return request.lastTerm() > lastTerm
                || (request.lastTerm() == lastTerm && request.lastIndex() >= log.lastIndex());
    }
}
