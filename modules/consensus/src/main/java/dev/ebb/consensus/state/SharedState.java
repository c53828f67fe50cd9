package dev.ebb.consensus.state;

import dev.ebb.base.stats.Report;
import dev.ebb.base.time.Clock;
import dev.ebb.commands.Call;
import dev.ebb.commands.CommandException;
import dev.ebb.commands.Pauses;
import dev.ebb.commands.acl.AccessControl;
import dev.ebb.commands.acl.RuleException;
import dev.ebb.consensus.log.GroupState;
import dev.ebb.consensus.log.StateChange;
import dev.ebb.consensus.raft.Links;
import dev.ebb.consensus.raft.Membership;
import dev.ebb.consensus.raft.Raft;
import dev.ebb.consensus.roles.Leader;
import dev.ebb.consensus.setup.PeerAddress;
import dev.ebb.server.engine.Engine;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives a member the users, loaded scripts and shared settings of its group.
 *
 * <p>Each node keeps its own until a leader finds every member upgraded, and <em>seeds</em> the log with its users and
 * scripts. From then on a command that changes them becomes a {@link Proposal}, which only the leader decides.
 *
 * <p>The log fills a {@link GroupState}, which is only a record. What clients meet is the {@link StateInForce}, and these
 * rules keep that from going back in time:
 *
 * <ul>
 *   <li>It follows the record only while the member leads, or has caught up. A rebuild leaves it as it is.
 *   <li>A member that stops leading drops what has not committed, and one that starts goes on with what it last had.
 *   <li>While a member is not in step with a leader, its users may be out of date. Whoever signs in then is checked again
 *       once it is, and no client changes the group's state through it.
 * </ul>
 *
 * <p>In a sharded cluster one group decides the users for all. The others have a {@link UserAuthority}, to which their
 * leader passes those proposals on.
 */
public final class SharedState {
    private static final Logger LOG = LoggerFactory.getLogger(SharedState.class);

    /** For how many election time-outs a command waits, where there is a leader to wait for. */
    private static final int PATIENCE_IN_TIMEOUTS = 5;

    /** These run while a server loads, and would show what it replays to a client that may have no right to it. */
    private static final List<String> SHOWING_REPLAY = List.of("monitor", "slowlog|get", "client|tracking");

    private final GroupState state;
    private final Raft raft;
    private final UpgradeCheck upgrade;
    private final AccessControl access;
    private final Pauses pauses;
    private final Clock clock;
    private final long electionMs;
    private final StateInForce inForce;
    private final Planner planner;
    private final Forwarding forwarding;
    private final Retries retries;
    private final HeldCommands held;
    private final CheckpointFence fence;

    private UserAuthority authority = UserAuthority.OWN_GROUP;
    private @Nullable StateLeader leading;

    /** The leader with which this node is in step, if it follows. */
    private @Nullable PeerAddress followed;

    private boolean hasBeenInStep;

    /**
     * After this, the node passes no client's change of users on to the {@link #authority} until its copy has caught up.
     * The client may have signed in with a password that is no longer valid there.
     */
    private long copyTrustedUntilMs = Long.MIN_VALUE;

    public SharedState(
            StateContext context,
            GroupState state,
            Raft raft,
            Links links,
            UpgradeCheck upgrade,
            Duration electionTimeout) {
        Engine engine = context.engine();
        this.state = state;
        this.raft = raft;
        this.upgrade = upgrade;
        access = engine.access();
        pauses = engine.pauses();
        clock = engine.keyspace().clock();
        electionMs = electionTimeout.toMillis();
        SharedSettings settings = new SharedSettings(context.directives());
        EditionFile file = new EditionFile(context.disk(), context.editionFile());
        inForce = new StateInForce(state, new SharedUsers(access.users()), settings, engine.scripts(), file);
        planner = new Planner(state, access.users(), engine.scripts(), settings);
        Duration patience = electionTimeout.multipliedBy(PATIENCE_IN_TIMEOUTS);
        forwarding = new Forwarding(links, patience, clock, context.loop());
        retries = new Retries(this::sendToLeader, patience, clock);
        fence = new CheckpointFence(raft, this::sendToLeader, electionTimeout, clock);
        held = new HeldCommands(engine.executor(), access, clock);

        Proposer proposer = new Proposer(this::route, this::isDecidedElsewhere, retries, held, access, inForce);
        new StateCommands(access.users(), proposer).addTo(engine.table());
        new GroupConfigCommands(engine.table(), access, context.directives(), settings, upgrade, proposer).addToTable();
        SHOWING_REPLAY.forEach(name -> engine.table().wrap(name, this::onceInStep));
        // Backups get the state too, so that a group that is founded from one has its users.
        engine.snapshots().describeWith(state::writeTo);
        links.serve(
                Links.Topic.PROPOSAL,
                request -> CompletableFuture.completedFuture(request)
                        .thenApply(Proposal::decode)
                        .thenComposeAsync(this::answer, context.loop())
                        .thenApply(Ruling::encode));
    }

    /**
     * Restores the users and settings of the last run. It is called after the configuration's users have been loaded,
     * and before any client is accepted.
     */
    public void start() {
        access.doubtUsers();
        inForce.resume();
    }

    /**
     * Puts in force what a follower has read, which must be up to date.
     *
     * @return why it cannot, in which case this node must serve nothing
     */
    public Optional<String> adopt() {
        try {
            inForce.noteCommitted(inForce.update());
            return Optional.empty();
        } catch (RuleException e) {
            return Optional.of("it cannot take a user of its group: " + e.getMessage());
        }
    }

    public void deferTo(UserAuthority newAuthority) {
        authority = newAuthority;
    }

    /**
     * On the leader, replaces the group's users with another group's, and returns the changes that this has taken.
     *
     * @param encoded as {@link GroupState#encodeUsers} gives them
     * @throws IOException with nothing changed, if this node cannot take them just now, or cannot read them
     */
    public List<StateChange> copyUsers(String encoded) throws IOException {
        if (leading == null || isPaused()) {
            throw new IOException("this node takes no changes just now");
        }
        try {
            return leading.copyUsers(Edition.decode(encoded).users());
        } catch (RuleException e) {
            throw new IOException("this node cannot take one of the users: " + e.getMessage());
        }
    }

    public void report(Report report) {
        report.flag("consensus_shared_state", inForce.isShared());
    }

    /**
     * Begins a term as the leader. It is called before the first batch is sealed, so that a new group's first batch
     * holds its seed.
     */
    public void lead(Leader leader) {
        leading = new StateLeader(leader, raft, state, planner, inForce);
        followed = null;
        reviewTrust();
        seedIfDue(leading);
    }

    public void stopLeading() {
        access.doubtUsers();
        if (leading != null) {
            leading.stop();
            leading = null;
        }
    }

    /**
     * Does a turn's work.
     *
     * @param leader the one with which this node is in step, if it follows
     * @param indexInForce how far this node has applied the log, or -1 while it has not caught up
     */
    public void advance(@Nullable PeerAddress leader, long indexInForce) {
        followed = leader;
        hasBeenInStep |= isInStep();
        reviewTrust();
        if (!state.isSeeded()) {
            upgrade.advance();
        }
        if (leading != null) {
            leading.advance();
            seedIfDue(leading);
        }
        forwarding.advance(indexInForce);
        retries.advance();
        if (state.isSeeded() && isInStep()) {
            fence.advance();
        }
        if (!held.isEmpty()) {
            attendToHeld();
        }
    }

    /** Decides a proposal if this node leads. It completes once all that the ruling rests on has committed. */
    public CompletableFuture<Ruling> answer(Proposal proposal) {
        StateLeader leader = leading;
        if (leader == null || !state.isSeeded() || leader.isCongested() || isPaused()) {
            return CompletableFuture.completedFuture(Ruling.tryAgain("the leader takes no changes just now"));
        }
        if (isDecidedElsewhere(proposal)) {
            return authority.decide(proposal).thenCompose(ruling -> onceCopyHasCommitted(leader, ruling));
        }
        Proposal.Author author = proposal.author();
        if (author != null && !author.equals(inForce.author(author.name()))) {
            return CompletableFuture.completedFuture(
                    Ruling.tryAgain("this connection's user has changed, and this node has yet to catch up with that"));
        }
        return leader.answer(proposal);
    }

    private void reviewTrust() {
        if (isInStep() && authority.doubt() == null) {
            access.confirmUsers();
            if (authority.isElsewhere()) {
                copyTrustedUntilMs = clock.monotonicMs() + electionMs;
            }
        } else {
            access.doubtUsers();
        }
    }

    private Consumer<Call> onceInStep(Consumer<Call> usual) {
        return call -> {
            if (!hasBeenInStep) {
                throw new CommandException("LOADING Ebb has yet to learn the users of its consensus group");
            }
            usual.accept(call);
        };
    }

    private boolean isInStep() {
        return leading != null || followed != null;
    }

    private ProposalRoute route() {
        if (!state.isSeeded() && !inForce.isShared()) {
            return routeBeforeSeeding();
        }
        if (leading != null) {
            return leading.isCongested()
                    ? new ProposalRoute.Wait("the log is congested")
                    : new ProposalRoute.Here(leading);
        }
        return followed == null ? leaderless() : new ProposalRoute.Forward();
    }

    /**
     * A change stays on this node if the seeding may be far off: a member is of an older release, or has not been heard
     * from. Otherwise the seeding is about to happen and would undo the change, so the command waits for it.
     */
    private ProposalRoute routeBeforeSeeding() {
        UpgradeCheck.Finding finding = upgrade.finding();
        if (finding == UpgradeCheck.Finding.OLDER || (finding == UpgradeCheck.Finding.SILENT && isInStep())) {
            return new ProposalRoute.Local();
        }
        return isInStep() ? new ProposalRoute.Wait("the leader has yet to find every member upgraded") : leaderless();
    }

    private static ProposalRoute leaderless() {
        return new ProposalRoute.Wait("this node is not in step with a leader of its group");
    }

    /**
     * Sends a proposal to the current leader. That may be this node, if it has been elected since the proposal was
     * first put off.
     */
    private CompletableFuture<Ruling> sendToLeader(Proposal proposal) {
        if (isDecidedElsewhere(proposal) && clock.monotonicMs() > copyTrustedUntilMs) {
            return CompletableFuture.completedFuture(Ruling.tryAgain(
                    Objects.requireNonNullElse(authority.doubt(), "this node's users may be out of date")));
        }
        return followed == null ? answer(proposal) : forwarding.send(followed, proposal.encode());
    }

    private boolean isDecidedElsewhere(Proposal proposal) {
        return proposal.changesUsers() && authority.isElsewhere();
    }

    private CompletableFuture<Ruling> onceCopyHasCommitted(StateLeader asked, Ruling ruling) {
        if (ruling.isError()) {
            return CompletableFuture.completedFuture(ruling);
        }
        return asked.equals(leading)
                ? asked.afterCommit(ruling)
                : CompletableFuture.completedFuture(Ruling.unknownOutcome("the leader has lost the lead"));
    }

    private void seedIfDue(StateLeader leader) {
        if (!state.isSeeded() && !isPaused() && upgrade.finding() == UpgradeCheck.Finding.UPGRADED) {
            LOG.info("This node's users and loaded scripts become the group's");
            leader.seed();
        }
    }

    /** A hand-over pauses all commands, and needs the log to stand still. */
    private boolean isPaused() {
        return pauses.scope() == Pauses.Scope.ALL;
    }

    private void attendToHeld() {
        if (route() instanceof ProposalRoute.Wait wait) {
            boolean seesNoLeader =
                    raft.membership() == Membership.MEMBER && raft.status().leader() == null;
            held.refuseOlderThan(
                    electionMs * (seesNoLeader ? 1 : PATIENCE_IN_TIMEOUTS),
                    Ruling.tryAgain(wait.reason()).text());
        } else if (!isPaused()) {
            held.release();
        }
    }
}
