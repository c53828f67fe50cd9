package dev.ebb.consensus;

import dev.ebb.base.settings.Directive;
import dev.ebb.base.time.Clock;
import dev.ebb.consensus.backup.Backups;
import dev.ebb.consensus.commands.GroupView;
import dev.ebb.consensus.log.GroupState;
import dev.ebb.consensus.members.GroupWatch;
import dev.ebb.consensus.raft.Links;
import dev.ebb.consensus.raft.Raft;
import dev.ebb.consensus.roles.Cut;
import dev.ebb.consensus.roles.Leader;
import dev.ebb.consensus.setup.ConsensusSettings;
import dev.ebb.consensus.setup.PeerAddress;
import dev.ebb.consensus.state.LackingMembers;
import dev.ebb.consensus.state.SharedState;
import dev.ebb.consensus.state.UpgradeCheck;
import dev.ebb.consensus.status.GroupJournal;
import dev.ebb.consensus.status.GroupSurvey;
import dev.ebb.server.engine.Engine;
import dev.ebb.server.plugin.Durability;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A node of a consensus group: the {@link Durability} whose record of the data is a Raft log.
 *
 * <p>The log holds effects, not commands. The leader runs each command at once, as a lone server does, and its keyspace
 * so runs ahead of the log. That keeps one engine for both modes, and lets a batch of writes share one round trip. The
 * price is that the leader's keyspace holds writes that may never commit. Most of the design is there to keep those
 * from being seen, and to get rid of them when the lead is lost. {@link RoleMachine} has the states and the invariants.
 *
 * <p>This class only puts the parts together, and gives each its place in the server's turn:
 *
 * <ol>
 *   <li>{@link #run} comes after the sockets have been read. It is the only place where the role changes, so the
 *       replies of a turn meet a gate that knows whether the lead has ended.
 *   <li>{@link #beforeReplies} hands the turn's effects to the leader, and then the replies take their tickets.
 *   <li>{@link #afterReplies} seals a batch or checks the lead. Either begins after the replies have taken their
 *       tickets, so its success makes those tickets safe.
 * </ol>
 *
 * <p>All of that is on the server's thread. Raft goes on while that thread is stuck in a script, and would keep a leader
 * that serves nobody. So {@link #watch} runs on another, and touches only what any thread may.
 */
public final class Member implements Durability {
    /** The longest time between two turns, and between two calls of {@link #watch}. */
    public static final Duration TICK = Duration.ofMillis(50);

    private static final Logger LOG = LoggerFactory.getLogger(Member.class);

    private final MemberContext context;
    private final Raft raft;
    private final GroupAccess group;
    private final GroupState state = new GroupState();
    private final GroupWatch watch;
    private final SharedState sharedState;
    private final RoleMachine roles;
    private final GroupView view;
    private final GroupJournal journal;
    private final GroupServices services;
    private final Backups backups;
    private long nextAgreementCheckMs = Long.MIN_VALUE;

    public Member(MemberContext context, ConsensusSettings settings, PeerAddress self, Raft raft, Links links) {
        this.context = context;
        this.raft = raft;
        Engine engine = context.engine();
        Clock clock = context.clock();
        Duration timeout = settings.electionTimeout();
        group = new GroupAccess(self, settings, raft, links);
        Directive<?> busyThreshold = context.directive("busy-reply-threshold");
        watch = GroupWatch.of(
                self, engine.keyspace().databaseCount(), raft, links, clock, timeout, () -> (Long) busyThreshold.get());

        UpgradeCheck upgrade = new UpgradeCheck(self, settings.peers(), watch.peers(), clock);
        engine.keyspace().extensions().consult(new LackingMembers(upgrade, state, clock));
        sharedState = new SharedState(context.forState(), state, raft, links, upgrade, timeout);
        roles = new RoleMachine(context, group, watch, new Following(context, group, watch, state), sharedState);

        GroupSurvey survey = new GroupSurvey(self, watch.vitals(), watch.peers(), raft, clock, timeout);
        view = new MemberView(self, roles, raft, watch.peers(), survey);
        journal = new GroupJournal(
                self, raft, survey, (level, line) -> LOG.atLevel(level).log(line));
        services = new GroupServices(context, group, view, watch.peers(), roles.handOver(), sharedState);
        backups = new Backups(engine, context.clients().gate(), roles::hasDataToSave, context.directives());
        new MemberRestrictions(roles, context.directive("replica-serve-stale-data")).addTo(engine.restrictions());
        context.shutdown().add(roles::handOverAtShutdown);
        context.shutdown().add(backups::saveAtShutdown);
    }

    /** The group, as this node knew it in its last turn. */
    public GroupView view() {
        return view;
    }

    public MemberContext context() {
        return context;
    }

    public GroupAccess group() {
        return group;
    }

    /** What the group agrees on beside its keys. */
    public GroupState state() {
        return state;
    }

    public SharedState sharedState() {
        return sharedState;
    }

    /** This node's work as the leader of the current term, or null if it does not lead. */
    public @Nullable Leader leader() {
        return roles.leader();
    }

    /** The keyspace's position in the log. It is null in the middle of a batch, and until the node has caught up. */
    public @Nullable Cut cut() {
        return roles.cut();
    }

    /** Does what must go on while the server's thread is stuck. One other thread calls it, once in a {@link #TICK}. */
    public void watch() {
        watch.advance();
        journal.review();
    }

    /** Completes at once. The data comes from the group's log in later turns, and clients get LOADING until then. */
    @Override
    public CompletionStage<Void> start() {
        backups.start();
        sharedState.start();
        return CompletableFuture.completedFuture(null);
    }

    @Override
    public long run() {
        String reason = reasonToLeave();
        if (reason != null) {
            return leave(reason);
        }
        try {
            long waitNanos = roles.advance();
            return Math.min(Math.min(waitNanos, services.run()), TICK.toNanos());
        } catch (IOException e) {
            return leave(String.valueOf(e.getMessage()));
        }
    }

    @Override
    public long beforeReplies() {
        backups.advance();
        context.engine().keyspace().effects().drain();
        Leader leader = roles.leader();
        return leader == null ? IDLE : leader.nanosUntilSeal();
    }

    @Override
    public void afterReplies() {
        roles.endTurn();
    }

    @Override
    public void close() {
        roles.close();
        backups.close();
        raft.close();
    }

    /**
     * The peers' reports are read only once in a tick, as that costs more than all the rest of an idle turn. The delay is
     * safe: a node that differs from its group neither leads nor catches up meanwhile.
     */
    private @Nullable String reasonToLeave() {
        String failure = raft.failure();
        long nowMs = context.clock().monotonicMs();
        if (failure != null || nowMs < nextAgreementCheckMs) {
            return failure;
        }
        nextAgreementCheckMs = nowMs + TICK.toMillis();
        return watch.agreement().refusal().orElse(null);
    }

    private long leave(String reason) {
        context.shutdown().fail("This node leaves its consensus group: " + reason);
        return IDLE;
    }
}
