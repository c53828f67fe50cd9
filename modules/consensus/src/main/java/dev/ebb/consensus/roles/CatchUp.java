package dev.ebb.consensus.roles;

import dev.ebb.consensus.members.Agreement;
import dev.ebb.consensus.members.Contact;
import dev.ebb.consensus.members.MemberReport;
import dev.ebb.consensus.members.PeerMonitor;
import dev.ebb.consensus.raft.Membership;
import dev.ebb.consensus.raft.Raft;
import dev.ebb.consensus.raft.RaftStatus;
import dev.ebb.consensus.setup.PeerAddress;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a follower has caught up. Whenever the leader or the term changes, it asks the leader for its commit
 * index, and the follower has caught up once it has applied the log that far. The target is fixed, so steady writes
 * cannot keep a follower from reaching it.
 */
public final class CatchUp {
    private static final long UNKNOWN = Long.MAX_VALUE;

    private final Follower follower;
    private final Raft raft;
    private final PeerMonitor peers;
    private final Agreement agreement;
    private final Executor loop;
    private RaftStatus lastStatus = RaftStatus.OUTSIDE;
    private CompletableFuture<Long> target = CompletableFuture.completedFuture(UNKNOWN);
    private @Nullable PeerAddress askedLeader;
    private boolean isInStep;
    private boolean hasCaughtUp;

    public CatchUp(Follower follower, Raft raft, PeerMonitor peers, Agreement agreement, Executor loop) {
        this.follower = follower;
        this.raft = raft;
        this.peers = peers;
        this.agreement = agreement;
        this.loop = loop;
    }

    /** The leader that it follows now, once it has caught up with that one. */
    public @Nullable PeerAddress leaderInStep() {
        return isInStep ? askedLeader : null;
    }

    /** Whether it has caught up with any leader since its data was last built, or since it last led. */
    public boolean hasCaughtUp() {
        return hasCaughtUp;
    }

    public void reset() {
        isInStep = false;
        hasCaughtUp = false;
        lastStatus = RaftStatus.OUTSIDE;
    }

    public void advance(RaftStatus status) {
        if (follower.isRebuilding()) {
            reset();
            return;
        }
        if (!status.equals(lastStatus)) {
            lastStatus = status;
            isInStep = false;
            target = CompletableFuture.completedFuture(UNKNOWN);
        }
        if (isInStep || !target.isDone()) {
            return;
        }
        if (target.join() == UNKNOWN) {
            askedLeader = leaderIn(status).orElse(null);
            if (askedLeader != null) {
                target = askCommittedIndex(askedLeader, status.term());
            }
        } else if (follower.hasApplied(target.join(), status.term()) && raft.membership() == Membership.MEMBER) {
            isInStep = true;
            hasCaughtUp = true;
        }
    }

    /**
     * The leader that Raft names, unless that is this node: Ratis can go on naming a leader that has lost its majority.
     */
    private Optional<PeerAddress> leaderIn(RaftStatus status) {
        return status.leader() == null
                ? Optional.empty()
                : peers.others().stream()
                        .filter(peer -> peer.name().equals(status.leader()))
                        .findFirst();
    }

    /**
     * Asks the leader for its commit index. A usable answer wakes the server's thread. A failure gives {@link #UNKNOWN}
     * and wakes nobody, so that retries wait for the next turn and do not spin.
     */
    private CompletableFuture<Long> askCommittedIndex(PeerAddress leader, long term) {
        return peers.ask(leader)
                .thenApply(contact -> committedIndexIn(contact, leader, term))
                .exceptionally(failure -> UNKNOWN)
                .thenCompose(index -> index == UNKNOWN
                        ? CompletableFuture.completedFuture(index)
                        : CompletableFuture.supplyAsync(() -> index, loop));
    }

    private long committedIndexIn(Contact contact, PeerAddress leader, long term) {
        MemberReport report = contact.report();
        if (report == null) {
            long known = raft.committedIndexOf(leader.name());
            return known < 0 ? UNKNOWN : known;
        }
        // A leader that has restarted is still in its term, and has forgotten what it had committed.
        boolean stillLeads = report.term() == term && report.isElected();
        return stillLeads && agreement.agreesWith(contact) ? report.committedIndex() : UNKNOWN;
    }
}
