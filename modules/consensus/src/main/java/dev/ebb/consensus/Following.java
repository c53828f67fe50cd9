package dev.ebb.consensus;

import dev.ebb.consensus.log.GroupState;
import dev.ebb.consensus.members.Fitness;
import dev.ebb.consensus.members.GroupWatch;
import dev.ebb.consensus.members.Joining;
import dev.ebb.consensus.raft.Membership;
import dev.ebb.consensus.raft.Raft;
import dev.ebb.consensus.raft.RaftStatus;
import dev.ebb.consensus.roles.CatchUp;
import dev.ebb.consensus.roles.Compaction;
import dev.ebb.consensus.roles.Cut;
import dev.ebb.consensus.roles.Follower;
import dev.ebb.consensus.roles.Leader;
import dev.ebb.consensus.setup.PeerAddress;
import dev.ebb.server.engine.Engine;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a node does while it does not lead: it joins the group if it has to, applies the log, and catches up with the
 * leader. It also knows what the keyspace is good for meanwhile.
 */
final class Following {
    private final Engine engine;
    private final Raft raft;
    private final Joining joining;
    private final Follower follower;
    private final CatchUp catchUp;
    private boolean hasLog;

    /** Whether the keyspace has been up to date at some time since it was last built. */
    private boolean hasData;

    Following(MemberContext context, GroupAccess group, GroupWatch watch, GroupState state) {
        engine = context.engine();
        raft = group.raft();
        joining = new Joining(
                group.self(),
                group.settings().peers(),
                raft,
                watch.peers(),
                watch.agreement(),
                context.clock(),
                context.loop());
        follower = new Follower(
                engine.keyspace(),
                state,
                engine.newReplayer(),
                engine.loader(),
                engine.snapshots(),
                context.disk(),
                raft,
                context.statistics());
        catchUp = new CatchUp(follower, raft, watch.peers(), watch.agreement(), context.loop());
    }

    /**
     * Works for a slice, and returns the nanoseconds until it wants another.
     *
     * @param compaction is told when the keyspace is built again
     * @throws IOException if this node can never join, or cannot use its log
     */
    long advance(RaftStatus status, Compaction compaction) throws IOException {
        boolean hadLog = hasLog;
        hasLog = raft.membership() != Membership.NO_LOG;
        if (hadLog && !hasLog) {
            follower.rebuild();
        }
        // With no checkpoint to load, a rebuild is over within one slice. So it is looked for on both sides of that.
        forgetDataIfRebuilding(compaction);
        joining.advance();
        // Messages that it replays were published long ago, or have been delivered before.
        engine.broker().setMuted(!catchUp.hasCaughtUp());
        long waitNanos = follower.advance();
        engine.broker().setMuted(false);
        forgetDataIfRebuilding(compaction);
        catchUp.advance(status);
        hasData |= catchUp.hasCaughtUp();
        return waitNanos;
    }

    /** Ends a leader's term, and takes over the keyspace as that has left it. */
    void resumeAfter(Leader ended) {
        ended.stop().ifPresentOrElse(follower::resumeAfter, follower::rebuild);
        hasData = !follower.isRebuilding();
        catchUp.reset();
    }

    void offerCutTo(Compaction compaction) {
        compaction.advance(follower.takeReadBytes(), follower::cut);
    }

    void halt(String reason) {
        follower.halt(reason);
    }

    void close() {
        follower.close();
    }

    Fitness fitness() {
        if (follower.obstacle() != null) {
            return Fitness.CANNOT_APPLY;
        }
        return catchUp.hasCaughtUp() ? Fitness.FIT : Fitness.LOADING;
    }

    /** The leader that it follows now, once it has caught up with that one. */
    @Nullable
    PeerAddress leaderInStep() {
        return catchUp.leaderInStep();
    }

    /** Whether the keyspace holds all that is committed of the terms before this one. */
    boolean hasReached(long term) {
        return follower.hasReached(term);
    }

    boolean hasReadBatchOf(long term) {
        return follower.batchTerm() == term;
    }

    long appliedIndex() {
        return follower.appliedIndex();
    }

    @Nullable
    Cut cut() {
        return hasData ? follower.cut() : null;
    }

    /** A node that has led may still hold writes whose fate the log has yet to show. */
    boolean holdsOnlyCommittedData() {
        return hasData && !follower.isAhead();
    }

    /** What keeps this node from applying the log, or else from joining. */
    Optional<String> obstacle() {
        return Optional.ofNullable(follower.obstacle()).or(joining::obstacle);
    }

    private void forgetDataIfRebuilding(Compaction compaction) {
        if (follower.isRebuilding()) {
            hasData = false;
            catchUp.reset();
            compaction.startOver();
        }
    }
}
