package dev.ebb.consensus;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.settings.Directive;
import dev.ebb.base.stats.Section;
import dev.ebb.base.time.Clock;
import dev.ebb.commands.Pauses;
import dev.ebb.commands.Restrictions;
import dev.ebb.commands.declaration.Group;
import dev.ebb.consensus.commands.Discovery;
import dev.ebb.consensus.commands.GroupCommands;
import dev.ebb.consensus.commands.GroupFigures;
import dev.ebb.consensus.commands.GroupView;
import dev.ebb.consensus.commands.HandOver;
import dev.ebb.consensus.raft.Raft;
import dev.ebb.consensus.raft.RaftStatus;
import dev.ebb.consensus.roles.Compaction;
import dev.ebb.consensus.roles.Follower;
import dev.ebb.consensus.roles.Leader;
import dev.ebb.consensus.setup.ConsensusSettings;
import dev.ebb.consensus.setup.Endpoint;
import dev.ebb.consensus.setup.GroupFolder;
import dev.ebb.consensus.setup.PeerAddress;
import dev.ebb.server.clients.Connection;
import dev.ebb.server.engine.Engine;
import dev.ebb.server.plugin.Durability;
import dev.ebb.server.plugin.PluginContext;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A node of a group: it follows, leads when Raft has elected it and it has caught up, and starts over when that ends.
 *
 * <p>It leads at most once in a term, and closes every connection when it stops. So a connection that has once seen
 * {@code ROLE} say master never gets a stale read.
 */
final class Member implements Durability, GroupView {
    private static final Logger LOG = LoggerFactory.getLogger(Member.class);
    private static final long TICK_NANOS = 50 * Clock.NANOS_PER_MILLI;

    private final PluginContext context;
    private final Engine engine;
    private final ConsensusSettings settings;
    private final PeerAddress self;
    private final Raft raft;
    private final Follower follower;
    private final Compaction compaction;
    private final Discovery discovery;
    private final HandOver handOver;
    private CompletableFuture<?> steppingDown = CompletableFuture.completedFuture(null);
    private RaftStatus status;
    private @Nullable Leader leader;
    private long lastLedTerm;

    /** Whether the keyspace has caught up with a leader since it was last built. */
    private boolean isReadable;

    private boolean isCongested;

    private Member(PluginContext context, ConsensusSettings settings, PeerAddress self, Raft raft) {
        this.context = context;
        this.settings = settings;
        this.self = self;
        this.raft = raft;
        engine = context.engine();
        status = raft.status();
        follower = new Follower(
                engine.keyspace(),
                engine.newReplayer(),
                engine.loader(),
                engine.snapshots(),
                context.folder(),
                raft,
                context.statistics());
        compaction = new Compaction(
                engine.snapshots(), raft, context.folder().locate(GroupFolder.STAGED), settings::compactBytes);
        discovery = new Discovery(this, engine.broker());
        handOver = new HandOver(raft, engine.pauses(), engine.keyspace().clock());
        engine.keyspace().rules().setReplica(true);
        engine.table().add(Group.SERVER, discovery.commands());
        new GroupCommands(this, handOver, raft, context.loop()).addTo(engine.table());
        context.statistics().add(Section.REPLICATION, new GroupFigures(this, raft, handOver)::report);
        restrict(engine.restrictions());
    }

    static Durability start(PluginContext context, ConsensusSettings settings) throws IOException {
        Endpoint endpoint = Endpoint.of(context, settings);
        GroupFolder folder = GroupFolder.open(context, settings.peers().get(0).equals(endpoint.self()));
        Raft raft = new Raft(
                folder.path(),
                endpoint,
                settings,
                folder.seed(),
                () -> context.loop().execute(() -> {}));
        LOG.info(
                "Listening on {} for Raft, {}",
                endpoint.self().raftAddress(),
                endpoint.credentials() == null ? "with neither TLS nor a password" : "with mutual TLS");
        return new Member(context, settings, endpoint.self(), raft);
    }

    @Override
    public long run() {
        String failure = raft.failure();
        if (failure != null) {
            return leave(failure);
        }
        status = raft.status();
        if (leader != null && leader.failure() != null) {
            stopLeading(leader, "an append has failed: " + Raft.reason(requireNonNull(leader.failure())));
        } else if (leader != null && (!status.leads() || status.term() != leader.term())) {
            stopLeading(leader, "Raft has ended its term");
        }
        try {
            long waitNanos = leader == null ? follow() : IDLE;
            discovery.review();
            return Math.min(waitNanos, TICK_NANOS);
        } catch (IOException e) {
            return leave(
                    e.getMessage()
                            + ". If the other members are well, delete this node's consensus folder, and it will copy their data");
        }
    }

    @Override
    public void afterReplies() {
        if (leader == null) {
            compaction.advance(follower.takeReadBytes(), follower::cut);
            return;
        }
        leader.advance();
        compaction.advance(leader.takeSealedBytes(), leader::cut);
        handOver.advance(leader.isSettled());
        setCongested(leader.isCongested());
    }

    @Override
    public void close() {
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
        // An elected leader that has yet to commit a batch is still catching up, and would refuse its clients.
        return follower.batchTerm() == status.term() && followsAnother() ? status.leader() : null;
    }

    @Override
    public boolean isInStep() {
        return leader != null || (isReadable && leaderName() != null);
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
        return leader == null ? List.of() : raft.followersHeardWithin(settings.electionTimeout());
    }

    private long follow() throws IOException {
        long waitNanos = follower.advance();
        if (follower.isRebuilding()) {
            isReadable = false;
            compaction.cancel();
        } else if (follower.hasReached(status.term()) && followsAnother()) {
            isReadable = true;
        }
        if (status.leads() && status.term() == lastLedTerm) {
            if (steppingDown.isDone()) {
                steppingDown = raft.handOver(null, settings.electionTimeout());
            }
        } else if (status.leads()
                && follower.hasReached(status.term())
                && raft.members().size() > 1) {
            // A founder that is still alone would acknowledge what only one disk has.
            lead();
            return AT_ONCE;
        }
        return waitNanos;
    }

    /** Ratis can go on naming this node after it has lost its majority. */
    private boolean followsAnother() {
        return status.leader() != null && !self.name().equals(status.leader());
    }

    private void lead() {
        LOG.info(
                "Leading in term {}, with {} keys",
                status.term(),
                engine.keyspace().size());
        lastLedTerm = status.term();
        engine.keyspace().rules().setReplica(false);
        leader = new Leader(
                lastLedTerm,
                raft,
                engine.keyspace().effects(),
                engine.keyspace().buffers(),
                context.loop());
        context.clients().gate().follow(leader);
    }

    private void stopLeading(Leader ended, String reason) {
        LOG.warn("No longer leading, as {}. Closing all connections, and rebuilding the data from the log", reason);
        context.clients().all().forEach(Connection::close);
        context.clients().gate().open();
        ended.stop();
        leader = null;
        isReadable = false;
        engine.keyspace().rules().setReplica(true);
        follower.rebuild();
        compaction.cancel();
        handOver.end();
        setCongested(false);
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
        Directive<?> servesStale = requireNonNull(context.directives().find("replica-serve-stale-data"));
        restrictions.add(
                Restrictions.Kind.READ_ONLY,
                () -> leader == null,
                () -> "READONLY You can't write against a read only replica.");
        restrictions.add(
                Restrictions.Kind.STALE,
                () -> !isInStep() && Boolean.FALSE.equals(servesStale.get()),
                () -> "MASTERDOWN Link with MASTER is down and replica-serve-stale-data is set to 'no'.");
        restrictions.add(
                Restrictions.Kind.LOADING,
                () -> leader == null && !isReadable,
                () -> "LOADING Ebb has yet to catch up with a leader of its consensus group");
    }
}
