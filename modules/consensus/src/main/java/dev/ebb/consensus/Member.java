package dev.ebb.consensus;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.settings.Directive;
import dev.ebb.base.stats.Section;
import dev.ebb.base.time.Clock;
import dev.ebb.commands.Pauses;
import dev.ebb.commands.Restrictions;
import dev.ebb.commands.declaration.Group;
import dev.ebb.consensus.backup.Backups;
import dev.ebb.consensus.commands.Discovery;
import dev.ebb.consensus.commands.GroupCommands;
import dev.ebb.consensus.commands.GroupFigures;
import dev.ebb.consensus.commands.GroupView;
import dev.ebb.consensus.commands.GroupWaits;
import dev.ebb.consensus.commands.RedissonDetour;
import dev.ebb.consensus.commands.SentinelEvents;
import dev.ebb.consensus.commands.StatusCommands;
import dev.ebb.consensus.log.GroupState;
import dev.ebb.consensus.log.Mark;
import dev.ebb.consensus.members.Agreement;
import dev.ebb.consensus.members.Fitness;
import dev.ebb.consensus.members.Joining;
import dev.ebb.consensus.members.LeadGuard;
import dev.ebb.consensus.members.PeerMonitor;
import dev.ebb.consensus.members.Vitals;
import dev.ebb.consensus.raft.Failures;
import dev.ebb.consensus.raft.FollowerProgress;
import dev.ebb.consensus.raft.Links;
import dev.ebb.consensus.raft.Membership;
import dev.ebb.consensus.raft.Raft;
import dev.ebb.consensus.raft.RaftStatus;
import dev.ebb.consensus.roles.BatchLimits;
import dev.ebb.consensus.roles.CatchUp;
import dev.ebb.consensus.roles.Compaction;
import dev.ebb.consensus.roles.Cut;
import dev.ebb.consensus.roles.Follower;
import dev.ebb.consensus.roles.HandOver;
import dev.ebb.consensus.roles.LeadCheck;
import dev.ebb.consensus.roles.Leader;
import dev.ebb.consensus.setup.AbsentFeatures;
import dev.ebb.consensus.setup.ConsensusSettings;
import dev.ebb.consensus.setup.PeerAddress;
import dev.ebb.consensus.state.DifferingSettings;
import dev.ebb.consensus.state.SharedState;
import dev.ebb.consensus.state.UpgradeCheck;
import dev.ebb.consensus.status.GroupJournal;
import dev.ebb.consensus.status.GroupStatus;
import dev.ebb.consensus.status.GroupSurvey;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.server.clients.Connection;
import dev.ebb.server.engine.Engine;
import dev.ebb.server.lifecycle.Shutdown;
import dev.ebb.server.plugin.Durability;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A node of a group: it joins, follows, leads when Raft has elected it and it has caught up, and follows again.
 *
 * <p>It leads at most once in a term, and closes every connection when it stops. So a connection that has once seen
 * {@code ROLE} say master never gets a stale read.
 */
public final class Member implements Durability, GroupView {
    /** The longest time between two turns, and between two calls of {@link #watch}. */
    public static final Duration TICK = Duration.ofMillis(50);

    private static final Logger LOG = LoggerFactory.getLogger(Member.class);

    private final MemberContext context;
    private final Engine engine;
    private final PeerAddress self;
    private final Raft raft;
    private final Vitals vitals;
    private final PeerMonitor peers;
    private final Agreement agreement;
    private final Joining joining;
    private final LeadGuard guard;
    private final LeadCheck leadCheck;
    private final BatchLimits batchLimits;
    private final Follower follower;
    private final CatchUp catchUp;
    private final Compaction compaction;
    private final HandOver handOver;
    private final Backups backups;
    private final GroupSurvey survey;
    private final GroupJournal journal;
    private final SentinelEvents sentinelEvents;
    private final GroupWaits waits;
    private final DifferingSettings differingSettings;
    private final SharedState sharedState;
    private RaftStatus status = RaftStatus.OUTSIDE;
    private @Nullable Leader leader;
    private boolean hasLog;
    private boolean isCongested;

    /** Whether the keyspace has been up to date at some time since it was last built. */
    private boolean hasData;

    /** True for the one turn in which the commands that a hand-over has held are told that they did not run. */
    private boolean isDismissing;

    public Member(MemberContext context, ConsensusSettings settings, PeerAddress self, Raft raft, Links links) {
        this.context = context;
        this.self = self;
        this.raft = raft;
        engine = context.engine();
        Keyspace keyspace = engine.keyspace();
        Clock clock = keyspace.clock();
        Duration timeout = settings.electionTimeout();
        Directive<?> busyThreshold = directive("busy-reply-threshold");
        vitals = new Vitals(self.name(), keyspace.databaseCount(), raft, clock, timeout);
        peers = new PeerMonitor(self, vitals, raft, links, clock, timeout);
        agreement = new Agreement(peers, keyspace.databaseCount());
        joining = new Joining(self, settings.peers(), raft, peers, agreement, clock, context.loop());
        guard = new LeadGuard(raft, vitals, peers, timeout, () -> (Long) busyThreshold.get());
        leadCheck = new LeadCheck(raft, links, peers, timeout);
        batchLimits = BatchLimits.of(context.directives());
        GroupState state = new GroupState();
        follower = new Follower(
                keyspace,
                state,
                engine.newReplayer(),
                engine.loader(),
                engine.snapshots(),
                context.disk(),
                raft,
                context.statistics());
        catchUp = new CatchUp(follower, raft, peers, agreement, context.loop());
        compaction = new Compaction(engine.snapshots(), raft, context.stagedSnapshot(), settings::compactBytes);
        handOver = new HandOver(raft, engine.pauses(), clock, context.loop());
        UpgradeCheck upgrade = new UpgradeCheck(self, settings.peers(), peers, clock);
        sharedState = new SharedState(context.forState(), state, raft, links, upgrade, timeout);
        differingSettings = new DifferingSettings(context.directives(), peers::others, links, clock, context.loop());
        survey = new GroupSurvey(self, vitals, peers, raft, clock, timeout);
        journal = new GroupJournal(
                self, raft, survey, (level, line) -> LOG.atLevel(level).log(line));
        sentinelEvents = new SentinelEvents(this, engine.broker(), engine.executor());
        waits = new GroupWaits(this);
        keyspace.rules().setReplica(true);
        keyspace.effects().requireEveryChange();
        engine.table().add(Group.SERVER, new Discovery(this).commands());
        new StatusCommands(this, differingSettings::names).addTo(engine.table());
        engine.executor().onRejection(new RedissonDetour(clock));
        waits.addTo(engine.table());
        new GroupCommands(this, peers, handOver, raft, context.loop()).addTo(engine.table());
        context.statistics().add(Section.REPLICATION, new GroupFigures(this, raft, handOver)::report);
        context.statistics().add(Section.REPLICATION, sharedState::report);
        context.statistics().add(Section.REPLICATION, differingSettings::report);
        backups = new Backups(engine, context.clients().gate(), this::hasDataToSave, context.directives());
        AbsentFeatures.addCommands(engine.table());
        AbsentFeatures.addFigures(context.statistics(), context.directives());
        context.shutdown().add(this::handOverAtShutdown);
        context.shutdown().add(backups::saveAtShutdown);
        restrict(engine.restrictions());
    }

    /** Does what must go on while the server's thread is stuck. One other thread calls it, once in a {@link #TICK}. */
    public void watch() {
        peers.advance();
        guard.check();
        journal.review();
    }

    /** The data comes from the group, for which a start does not wait. */
    @Override
    public CompletionStage<Void> start() {
        backups.start();
        sharedState.start();
        return CompletableFuture.completedFuture(null);
    }

    @Override
    public long run() {
        String failure =
                Optional.ofNullable(raft.failure()).or(agreement::refusal).orElse(null);
        if (failure != null) {
            return leave(failure);
        }
        status = raft.status();
        if (leader != null && leader.failure() != null) {
            stopLeading(leader, "an append has failed: " + Failures.reason(requireNonNull(leader.failure())));
        } else if (leader != null && (!status.leads() || status.term() != leader.term())) {
            stopLeading(leader, "Raft has ended its term");
        }
        try {
            long waitNanos = leader == null ? follow() : IDLE;
            vitals.noteTurn(isStopping() ? Fitness.STOPPING : fitness(), appliedIndex());
            sharedState.advance(
                    leader == null && isInStep() ? leader().orElse(null) : null,
                    fitness() == Fitness.FIT ? appliedIndex() : -1);
            sentinelEvents.review();
            differingSettings.advance();
            return Math.min(Math.min(waitNanos, waits.run()), TICK.toNanos());
        } catch (IOException e) {
            return leave(String.valueOf(e.getMessage()));
        }
    }

    @Override
    public long beforeReplies() {
        backups.advance();
        engine.keyspace().effects().drain();
        return IDLE;
    }

    @Override
    public void afterReplies() {
        if (isDismissing) {
            isDismissing = false;
            context.clients().all().forEach(Connection::closeAfterReplies);
            context.loop().execute(() -> {});
        }
        if (leader == null) {
            compaction.advance(follower.takeReadBytes(), follower::cut);
            handOver.conclude();
            return;
        }
        leader.advance();
        compaction.advance(leader.takeSealedBytes(), leader::cut);
        handOver.advance(leader);
        setCongested(leader.isCongested());
    }

    /** Where the keyspace stands, or null while it is between two places in the log, or has never been up to date. */
    public @Nullable Cut cut() {
        if (leader != null) {
            return leader.cut();
        }
        return hasData ? follower.cut() : null;
    }

    @Override
    public void close() {
        if (leader != null) {
            leader.stop();
        }
        follower.close();
        backups.close();
        raft.close();
    }

    @Override
    public PeerAddress self() {
        return self;
    }

    @Override
    public boolean isLeading() {
        return leader != null;
    }

    @Override
    public @Nullable String leaderName() {
        if (leader != null) {
            return leader.hasCommitted() ? self.name() : null;
        }
        // An elected leader that has yet to commit a batch is still catching up, and would refuse its clients. And
        // Ratis can go on naming this node after it has lost its majority.
        return follower.batchTerm() == status.term() && !self.name().equals(status.leader()) ? status.leader() : null;
    }

    @Override
    public boolean isInStep() {
        return leader != null || (catchUp.isInStep() && leaderName() != null);
    }

    @Override
    public long term() {
        return status.term();
    }

    @Override
    public long appliedIndex() {
        return leader == null ? follower.appliedIndex() : raft.committedIndex();
    }

    @Override
    public List<PeerAddress> members() {
        return raft.members();
    }

    @Override
    public List<String> liveFollowers() {
        return leader == null
                ? List.of()
                : peers.liveFollowers().stream().map(FollowerProgress::name).toList();
    }

    @Override
    public GroupStatus survey() {
        return survey.take(leaderName());
    }

    @Override
    public Optional<String> obstacle() {
        return Optional.ofNullable(follower.obstacle()).or(joining::obstacle);
    }

    @Override
    public CompletableFuture<Mark> commitOf(long offset) {
        return requireNonNull(leader).commitOf(offset);
    }

    private long follow() throws IOException {
        boolean hadLog = hasLog;
        hasLog = raft.membership() != Membership.NO_LOG;
        if (hadLog && !hasLog) {
            // With no checkpoint to load, the rebuild is over before anything below could notice it.
            follower.rebuild();
            catchUp.reset();
            compaction.startOver();
            hasData = false;
        }
        joining.advance();
        // Messages that it replays were published long ago, or have been delivered before.
        engine.broker().setMuted(!catchUp.hasCaughtUp());
        long waitNanos = follower.advance();
        engine.broker().setMuted(false);
        if (follower.isRebuilding()) {
            compaction.startOver();
        }
        catchUp.advance(status);
        hasData = !follower.isRebuilding() && (hasData || catchUp.hasCaughtUp());
        if (catchUp.hasCaughtUp() || mayLead()) {
            sharedState.adopt().ifPresent(follower::halt);
        }
        if (mayLead()) {
            lead();
            return AT_ONCE;
        }
        return waitNanos;
    }

    private boolean mayLead() {
        return status.leads()
                && !vitals.hasSpent(status.term())
                // Only a follower goes on with its join.
                && raft.membership() == Membership.MEMBER
                && !isDismissing
                && !context.shutdown().isUnderWay()
                && !handOver.isUnderWay()
                && follower.hasReached(status.term())
                // A founder that is still alone would acknowledge what only one disk has.
                && raft.members().size() > 1
                && agreement.hasMajority();
    }

    private Fitness fitness() {
        if (follower.obstacle() != null) {
            return Fitness.CANNOT_APPLY;
        }
        return leader != null || catchUp.hasCaughtUp() ? Fitness.FIT : Fitness.LOADING;
    }

    /** A leader that is handing over needs no help from the guard, whose transfer would fail its last appends. */
    private boolean isStopping() {
        return context.shutdown().isUnderWay() && (leader == null || !handOver.isUnderWay());
    }

    private void lead() {
        Keyspace keyspace = engine.keyspace();
        LOG.info("Leading in term {}, with {} keys", status.term(), keyspace.size());
        vitals.noteServing(status.term());
        hasData = true;
        keyspace.rules().setReplica(false);
        leader = new Leader(
                status.term(),
                raft,
                leadCheck::confirm,
                keyspace.effects(),
                keyspace.buffers(),
                batchLimits,
                context.loop());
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
        vitals.noteFollowing();
        engine.keyspace().rules().setReplica(true);
        ended.stop().ifPresentOrElse(follower::resumeAfter, follower::rebuild);
        catchUp.reset();
        compaction.cancel();
        handOver.leadHasEnded();
        setCongested(false);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A hand-over's outcome is never a failure.
    private void handOverAtShutdown(Set<Shutdown.Option> options, Consumer<@Nullable IOException> done) {
        if (leader != null && !handOver.isUnderWay() && !options.contains(Shutdown.Option.NOW)) {
            peers.heirs().stream().findFirst().ifPresent(heir -> handOver.begin(heir, HandOver.USUAL_PATIENCE));
        }
        handOver.outcome().thenRun(() -> done.accept(null));
    }

    /** A node that has led may still hold writes whose fate the log has yet to show. */
    private boolean hasDataToSave() {
        return hasData && (leader != null || !follower.isAhead());
    }

    private long leave(String reason) {
        context.shutdown().fail("This node leaves its consensus group: " + reason);
        return IDLE;
    }

    private void setCongested(boolean congested) {
        if (congested != isCongested) {
            isCongested = congested;
            engine.pauses().set(this, congested ? Pauses.Scope.WRITES : Pauses.Scope.NONE);
            // The writes that have waited need a turn.
            context.loop().execute(() -> {});
        }
    }

    private void restrict(Restrictions restrictions) {
        Directive<?> servesStale = directive("replica-serve-stale-data");
        restrictions.add(
                Restrictions.Kind.HANDED_OVER,
                () -> isDismissing,
                () -> "READONLY This node has handed over the lead, and the command did not run.");
        restrictions.add(
                Restrictions.Kind.READ_ONLY,
                () -> leader == null,
                () -> "READONLY You can't write against a read only replica.");
        restrictions.add(
                Restrictions.Kind.STALE,
                () -> fitness() == Fitness.FIT && !isInStep() && Boolean.FALSE.equals(servesStale.get()),
                () -> "MASTERDOWN Link with MASTER is down and replica-serve-stale-data is set to 'no'.");
        restrictions.add(Restrictions.Kind.LOADING, () -> fitness() != Fitness.FIT, () -> "LOADING " + whyUnfit());
    }

    private String whyUnfit() {
        if (follower.obstacle() != null) {
            return "Ebb serves nothing, as " + follower.obstacle();
        }
        return "Ebb has yet to catch up with a leader of its consensus group"
                + joining.obstacle().map(obstacle -> ": " + obstacle).orElse("");
    }

    private Directive<?> directive(String name) {
        return requireNonNull(context.directives().find(name));
    }
}
