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
 * What a node does while it does not lead: it joins the group if it has to ({@link Joining}), applies the log
 * ({@link Follower}), and catches up with the leader ({@link CatchUp}). From those it knows whether the keyspace may be
 * read by clients, saved as a backup, or made a checkpoint.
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
        // With no checkpoint to load, a rebuild starts and ends within one call of follower.advance(). So the check for
        // a rebuild comes both before and after that call.
        forgetDataIfRebuilding(compaction);
        joining.advance();
        // Subscribers are not sent the PUBLISH effects that are replayed while catching up: those messages are old, and
        // may have been delivered already.
        engine.broker().setMuted(!catchUp.hasCaughtUp());
        long waitNanos = follower.advance();
        engine.broker().setMuted(false);
        forgetDataIfRebuilding(compaction);
        catchUp.advance(status);
        hasData |= catchUp.hasCaughtUp();
        return waitNanos;
    }

    /**
     * Ends this node's time as the leader. Following goes on from the keyspace as it is, unless that holds writes which
     * never reached the log, in which case it is rebuilt.
     */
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

    /**
     * Whether the keyspace is up to date and all of it has committed. A former leader's may hold writes that are not
     * yet known to have.
     */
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
