package dev.ebb.consensus;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.time.Chore;
import dev.ebb.commands.Pauses;
import dev.ebb.consensus.members.Fitness;
import dev.ebb.consensus.members.GroupWatch;
import dev.ebb.consensus.members.LeadGuard;
import dev.ebb.consensus.raft.Failures;
import dev.ebb.consensus.raft.Membership;
import dev.ebb.consensus.raft.Raft;
import dev.ebb.consensus.raft.RaftStatus;
import dev.ebb.consensus.roles.BatchLimits;
import dev.ebb.consensus.roles.CommitLag;
import dev.ebb.consensus.roles.Compaction;
import dev.ebb.consensus.roles.Cut;
import dev.ebb.consensus.roles.HandOver;
import dev.ebb.consensus.roles.LastCommit;
import dev.ebb.consensus.roles.LeadCheck;
import dev.ebb.consensus.roles.Leader;
import dev.ebb.consensus.setup.ConsensusSettings;
import dev.ebb.consensus.state.SharedState;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.server.clients.Connection;
import dev.ebb.server.engine.Engine;
import dev.ebb.server.lifecycle.Shutdown;
import java.io.IOException;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides whether this node follows or leads, and makes the change. Only the server's thread touches it.
 *
 * <pre>
 * LOADING    --it has applied what its leader had committed----------&gt; FOLLOWING
 * FOLLOWING  --a checkpoint replaces its log, or the log is lost-----&gt; LOADING
 * either     --it is elected, and has applied all earlier terms------&gt; LEADING
 * LEADING    --its term ends, or an append fails---------------------&gt; LOADING
 * LEADING    --the same, during a hand-over--&gt; DISMISSING --a turn---&gt; LOADING
 * LOADING or FOLLOWING --it cannot apply an entry--------------------&gt; HALTED
 * </pre>
 *
 * <p>It is LEADING while it has a {@link Leader}. {@link Following} tells LOADING, FOLLOWING and HALTED apart, and {@link
 * MemberRestrictions} says what clients are refused in each state. Being elected is not yet leading: Raft elects by the
 * length of the log, whatever the keyspace holds. While an elected node cannot serve, its {@link LeadGuard} looks for
 * one that can.
 *
 * <p>Invariants:
 *
 * <ul>
 *   <li>While it leads, the keyspace is the committed log plus this term's own effects. Replies, messages and snapshots
 *       wait at the gate until all that they could have seen has committed, unless the {@link CommitLag} lets a reply go.
 *   <li>When it stops leading, whatever has not passed the gate is dropped before the gate opens, and then every
 *       connection closes. So a connection that has once seen {@code ROLE} say master never gets a stale read.
 *   <li>While it does not lead, it serves only committed data. A former leader stays LOADING until the log has shown that
 *       all its effects committed, or until it has built its keyspace again. An effect cannot be undone, so one that is
 *       lost costs a whole rebuild. That is why a {@link HandOver} first lets all of them commit.
 *   <li>It leads at most once in a term. After a failed append it cannot know which of its entries the log holds, and
 *       so which would come next.
 * </ul>
 */
final class RoleMachine {
    private static final Logger LOG = LoggerFactory.getLogger(RoleMachine.class);

    private final MemberContext context;
    private final Keyspace keyspace;
    private final String ownName;
    private final ConsensusSettings settings;
    private final Raft raft;
    private final GroupWatch watch;
    private final Following following;
    private final SharedState sharedState;
    private final LeadCheck leadCheck;
    private final BatchLimits batchLimits;
    private final Compaction compaction;
    private final HandOver handOver;
    private final LastCommit lastCommit;

    /** Raft's status, read once at the start of a turn so that all of the turn's decisions agree. */
    private RaftStatus status = RaftStatus.OUTSIDE;

    private @Nullable Leader leader;
    private boolean isCongested;

    /** True for the one turn in which the commands that a hand-over has held are told that they did not run. */
    private boolean isDismissing;

    RoleMachine(
            MemberContext context, GroupAccess group, GroupWatch watch, Following following, SharedState sharedState) {
        this.context = context;
        this.watch = watch;
        this.following = following;
        this.sharedState = sharedState;
        Engine engine = context.engine();
        keyspace = engine.keyspace();
        ownName = group.self().name();
        settings = group.settings();
        raft = group.raft();
        leadCheck = new LeadCheck(raft, group.links(), watch.peers(), group.electionTimeout());
        batchLimits = BatchLimits.of(context.directives());
        compaction = new Compaction(engine.snapshots(), raft, context.stagedSnapshot(), group.settings()::compactBytes);
        handOver = new HandOver(raft, engine.pauses(), context.clock(), context.loop());
        lastCommit = new LastCommit(context.clock());
        keyspace.rules().setReplica(true);
        keyspace.effects().requireEveryChange();
    }

    /**
     * Begins a turn, and returns the nanoseconds until it wants another.
     *
     * @throws IOException if this node can take no further part in the group
     */
    long advance() throws IOException {
        status = raft.status();
        if (leader != null && leader.failure() != null) {
            stopLeading(leader, "an append has failed: " + Failures.reason(requireNonNull(leader.failure())));
        } else if (leader != null && (!status.leads() || status.term() != leader.term())) {
            stopLeading(leader, "Raft has ended its term");
        }
        lastCommit.advance(leader);
        long waitNanos = leader == null ? follow() : Chore.IDLE;
        Fitness fitness = fitness();
        long applied = appliedIndex();
        watch.vitals().noteTurn(isStopping() ? Fitness.STOPPING : fitness, applied);
        sharedState.advance(
                leader == null && isInStep() ? following.leaderInStep() : null, fitness == Fitness.FIT ? applied : -1);
        return waitNanos;
    }

    /** Ends a turn, after its replies have gone to the gate. */
    void endTurn() {
        if (isDismissing) {
            isDismissing = false;
            context.clients().all().forEach(Connection::closeAfterReplies);
            context.wake();
        }
        if (leader == null) {
            following.offerCutTo(compaction);
            handOver.conclude();
        } else {
            leader.advance();
            compaction.advance(leader.takeSealedBytes(), leader::cut);
            handOver.advance(leader);
            setCongested(leader.isCongested());
        }
    }

    /** The first step of a shutdown. */
    @SuppressWarnings("FutureReturnValueIgnored") // A hand-over's outcome is never a failure.
    void handOverAtShutdown(Set<Shutdown.Option> options, Consumer<@Nullable IOException> done) {
        if (leader != null && !handOver.isUnderWay() && !options.contains(Shutdown.Option.NOW)) {
            watch.peers().heirs().stream().findFirst().ifPresent(heir -> handOver.begin(heir, HandOver.USUAL_PATIENCE));
        }
        handOver.outcome().thenCompose(ended -> lastCommit.await(leader)).thenRun(() -> done.accept(null));
    }

    void close() {
        if (leader != null) {
            leader.stop();
        }
        following.close();
    }

    /** This node's work as the leader of the current term, or null if it does not lead. */
    @Nullable
    Leader leader() {
        return leader;
    }

    Following following() {
        return following;
    }

    HandOver handOver() {
        return handOver;
    }

    long term() {
        return status.term();
    }

    boolean isDismissing() {
        return isDismissing;
    }

    /** This node's fitness, judged by its data alone. {@code Vitals} adds a stuck thread and a stalled disk. */
    Fitness fitness() {
        return leader != null ? Fitness.FIT : following.fitness();
    }

    /** Null while no leader is known to be serving. */
    @Nullable
    String leaderName() {
        if (leader != null) {
            return leader.hasCommitted() ? ownName : null;
        }
        // An elected leader that has yet to commit a batch is still catching up, and would refuse its clients. And
        // Ratis can go on naming this node after it has lost its majority.
        return following.hasReadBatchOf(status.term()) && !ownName.equals(status.leader()) ? status.leader() : null;
    }

    boolean isInStep() {
        return leader != null || (following.leaderInStep() != null && leaderName() != null);
    }

    long appliedIndex() {
        return leader != null ? raft.committedIndex() : following.appliedIndex();
    }

    @Nullable
    Cut cut() {
        return leader != null ? leader.cut() : following.cut();
    }

    /**
     * Whether a backup may begin. A leader's data may hold uncommitted writes, but its backup waits for their commit.
     */
    boolean hasDataToSave() {
        return leader != null || following.holdsOnlyCommittedData();
    }

    private long follow() throws IOException {
        long waitNanos = following.advance(status, compaction);
        if (following.fitness() == Fitness.FIT || mayLead()) {
            sharedState.adopt().ifPresent(following::halt);
        }
        // mayLead() is asked again, because adopt() halts this node if it cannot parse one of the group's users.
        if (mayLead()) {
            lead();
            return Chore.AT_ONCE;
        }
        return waitNanos;
    }

    private boolean mayLead() {
        return status.leads()
                && !watch.vitals().hasSpent(status.term())
                // A join advances only while the node follows, so it has to finish before the node leads.
                && raft.membership() == Membership.MEMBER
                && !isDismissing
                && !context.shutdown().isUnderWay()
                && !handOver.isUnderWay()
                && following.hasReached(status.term())
                // The founder of a larger group must not acknowledge what only its own disk has.
                && (raft.members().size() > 1 || settings.isGroupOfOne())
                && watch.agreement().hasMajority();
    }

    /**
     * Whether to report this node as STOPPING, which makes the {@link LeadGuard} give its lead away. A leader that is
     * already handing over is not reported so, because the guard's transfer would make its last appends fail.
     */
    private boolean isStopping() {
        return context.shutdown().isUnderWay() && (leader == null || !handOver.isUnderWay());
    }

    private void lead() {
        LOG.info("Leading in term {}, with {} keys", status.term(), keyspace.size());
        watch.vitals().noteServing(status.term());
        keyspace.rules().setReplica(false);
        CommitLag lag = new CommitLag(settings::acknowledge, context.clock(), settings.electionTimeout(), batchLimits);
        leader = new Leader(status.term(), raft, leadCheck, lag, keyspace, batchLimits, context.loop());
        context.clients().gate().follow(leader);
        sharedState.lead(leader);
    }

    private void stopLeading(Leader ended, String reason) {
        isDismissing = handOver.isUnderWay();
        if (isDismissing) {
            context.clients().closeThoseAtGate();
        } else {
            LOG.warn("No longer leading, as {}. Closing all connections", reason);
            context.clients().all().forEach(Connection::close);
        }
        context.clients().gate().open();
        leader = null;
        sharedState.stopLeading();
        watch.vitals().noteFollowing();
        keyspace.rules().setReplica(true);
        following.resumeAfter(ended);
        compaction.cancel();
        handOver.leadHasEnded();
        setCongested(false);
    }

    private void setCongested(boolean congested) {
        if (congested != isCongested) {
            isCongested = congested;
            context.engine().pauses().set(this, congested ? Pauses.Scope.WRITES : Pauses.Scope.NONE);
            // The writes that have waited need a turn.
            context.wake();
        }
    }
}
