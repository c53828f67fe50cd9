package dev.ebb.sharding;

import dev.ebb.base.slots.SlotSet;
import dev.ebb.base.stats.Section;
import dev.ebb.base.time.Chore;
import dev.ebb.commands.declaration.Group;
import dev.ebb.consensus.Member;
import dev.ebb.consensus.commands.GroupView;
import dev.ebb.consensus.roles.Leader;
import dev.ebb.keyspace.effects.Replayer;
import dev.ebb.server.engine.Engine;
import dev.ebb.server.plugin.Durability;
import dev.ebb.sharding.commands.ShardFigures;
import dev.ebb.sharding.commands.ShardsCommands;
import dev.ebb.sharding.commands.UsageScans;
import dev.ebb.sharding.context.ShardContext;
import dev.ebb.sharding.control.Leadership;
import dev.ebb.sharding.directory.Announcement;
import dev.ebb.sharding.links.Message;
import dev.ebb.sharding.links.RefusedCall;
import dev.ebb.sharding.links.ShardLinks;
import dev.ebb.sharding.links.Subject;
import dev.ebb.sharding.map.Line;
import dev.ebb.sharding.map.ShardMap;
import dev.ebb.sharding.messages.MessageBus;
import dev.ebb.sharding.parts.PartCommand;
import dev.ebb.sharding.parts.StringsCommand;
import dev.ebb.sharding.protocol.ClusterProtocol;
import dev.ebb.sharding.routing.SlotRouter;
import dev.ebb.sharding.state.ShardRecord;
import dev.ebb.sharding.users.ClusterUsers;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A member of a group that is one shard of a cluster. It wraps the {@link Member}, which still holds the elections and
 * keeps the data, and adds its own work to each turn right after the member has settled its role.
 *
 * <p>Invariants:
 *
 * <ul>
 *   <li>A shard serves a slot only if its own committed log says that it owns it. The map and the announcements only route.
 *   <li>A slot has one owner at most. A target commits OWNED only after the source has committed RELEASED.
 *   <li>Every write that the source has run on a slot precedes READY in the target's log, and RELEASED in the source's.
 * </ul>
 */
public final class ShardMember implements Durability {
    private final Member member;
    private final ShardContext context;
    private final SlotRouter router;
    private final UsageScans usage;
    private final ClusterProtocol protocol;
    private final MessageBus bus;

    /**
     * Each is told of the slots that this node's settled record has lost, on a leader and on a follower. They run between
     * commands, when the directory already names the slots' new owner.
     */
    private final List<Consumer<SlotSet>> releaseListeners = new ArrayList<>();

    /** Applies imports and purges. */
    private final Replayer replayer;

    private @Nullable Leadership leadership;
    private @Nullable ShardRecord routedRecord;
    private @Nullable String routedLeaderName;

    public ShardMember(Member member) {
        this.member = member;
        context = ShardContext.of(member);
        Engine engine = context.engine();
        engine.keyspace().enableSlots();
        member.state().add(context.state());
        router = new SlotRouter(context);
        engine.admission().routeWith(router);
        releaseListeners.add(released -> engine.letGoOf(released, router::errorForReleased));
        protocol = new ClusterProtocol(context);
        bus = new MessageBus(context);
        releaseListeners.add(bus::closeChannels);
        member.sharedState()
                .deferTo(new ClusterUsers(context, () -> leadership == null ? null : leadership.userCopy()));
        replayer = engine.newReplayer();
        engine.table().add(Group.CLUSTER, new ShardsCommands(context, () -> leadership).all());
        engine.table()
                .add(
                        Group.CLUSTER,
                        List.of(
                                context.state().replayCommand(),
                                PartCommand.declaration(),
                                StringsCommand.declaration(engine.keyspace())));
        usage = new UsageScans(context);
        engine.table().add(Group.CLUSTER, List.of(usage.declaration()));
        member.context().statistics().add(Section.CLUSTER, new ShardFigures(context)::report);
        context.links().serve(Subject.ANNOUNCE, this::hear);
        serveAsLeader(Subject.JOIN, leading -> leading.enrolment()::join);
        serveAsLeader(Subject.PROVISION, leading -> leading.enrolment()::provision);
        serveAsLeader(Subject.FETCH_USERS, leading -> leading.userKeeper()::fetch);
        serveAsLeader(Subject.CHANGE_USERS, leading -> leading.userKeeper()::change);
        serveAsLeader(Subject.EXPORT, leading -> leading.source()::answer);
        serveAsLeader(Subject.IMPORT, leading -> leading.target()::begin);
        serveAsLeader(Subject.PIECE, leading -> leading.target()::take);
        serveAsLeader(Subject.SETTLE, leading -> leading.target()::settle);
        serveAsLeader(Subject.RECORD, leading -> leading.restoration()::answer);
    }

    public ShardContext context() {
        return context;
    }

    @Override
    public CompletionStage<Void> start() {
        return member.start();
    }

    @Override
    public long run() {
        long waitNanos = member.run();
        followRole();
        if (leadership != null) {
            leadership.tenure().advance();
        }
        SlotSet released = followRecord();
        if (leadership != null) {
            waitNanos = Math.min(waitNanos, leadership.advance());
            leadership.announcer().advance();
        }
        router.refresh();
        waitNanos = Math.min(waitNanos, usage.run());
        if (!released.isEmpty()) {
            releaseListeners.forEach(listener -> listener.accept(released));
            // A listener may have left work for a chore.
            return Chore.AT_ONCE;
        }
        return Math.min(waitNanos, protocol.run());
    }

    @Override
    public long beforeReplies() {
        long waitNanos = member.beforeReplies();
        bus.advance();
        return waitNanos;
    }

    @Override
    public void afterReplies() {
        member.afterReplies();
    }

    @Override
    public long lingerNanos() {
        return member.lingerNanos();
    }

    @Override
    public void close() {
        endLeadership();
        member.close();
    }

    private void followRole() {
        Leader leader = member.leader();
        if (leadership != null && !leadership.tenure().leader().equals(leader)) {
            endLeadership();
        }
        if (leader != null && leadership == null) {
            leadership = new Leadership(context, leader, replayer);
        } else if (leader == null && context.group().isInStep()) {
            // A follower settles each record as it replays it. A former leader skips its own entries in the log, so its
            // record is settled here, once it has caught up.
            context.state().settleCurrent();
        }
    }

    private void endLeadership() {
        if (leadership != null) {
            leadership.end();
            leadership = null;
        }
    }

    /** Returns the slots that the settled record has lost since the last turn. */
    @SuppressWarnings("ReferenceEquality") // It runs in every turn, and a record is made only for a change.
    private SlotSet followRecord() {
        SlotSet released = SlotSet.NONE;
        ShardRecord settled = context.state().settled();
        GroupView group = context.group();
        String leaderName = group.isLeading() ? group.self().name() : group.leaderName();
        if (settled != routedRecord || !Objects.equals(leaderName, routedLeaderName)) {
            if (routedRecord != null) {
                released = routedRecord.slots().without(settled == null ? SlotSet.NONE : settled.slots());
            }
            routedRecord = settled;
            routedLeaderName = leaderName;
            context.directory().follow(settled, group.member(leaderName).orElse(null));
        }
        return released;
    }

    private CompletableFuture<Line> hear(Message call) {
        Announcement heard = Announcement.read(call.words());
        context.directory().take(heard);
        if (leadership != null) {
            leadership.userCopy().hear(heard);
        }
        ShardMap laterMap = leadership == null ? null : leadership.announcer().hear(heard);
        return CompletableFuture.completedFuture(new Line().addOptional(laterMap));
    }

    private void serveAsLeader(Subject subject, Function<Leadership, ShardLinks.Handler> handler) {
        context.links().serve(subject, call -> {
            if (leadership == null || context.pausesAll()) {
                throw new RefusedCall(leadership == null ? "it does not lead its group" : "it is paused");
            }
            return handler.apply(leadership).answer(call);
        });
    }
}
