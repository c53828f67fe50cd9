package dev.ebb.consensus;

import dev.ebb.base.stats.Section;
import dev.ebb.base.stats.Statistics;
import dev.ebb.base.time.Chore;
import dev.ebb.commands.CommandTable;
import dev.ebb.commands.declaration.Group;
import dev.ebb.consensus.commands.Discovery;
import dev.ebb.consensus.commands.GroupCommands;
import dev.ebb.consensus.commands.GroupFigures;
import dev.ebb.consensus.commands.GroupView;
import dev.ebb.consensus.commands.GroupWaits;
import dev.ebb.consensus.commands.RedissonDetour;
import dev.ebb.consensus.commands.SentinelEvents;
import dev.ebb.consensus.commands.StatusCommands;
import dev.ebb.consensus.members.PeerMonitor;
import dev.ebb.consensus.roles.HandOver;
import dev.ebb.consensus.setup.AbsentFeatures;
import dev.ebb.consensus.state.DifferingSettings;
import dev.ebb.consensus.state.SharedState;
import dev.ebb.keyspace.slots.SlotAccess;
import dev.ebb.server.engine.Engine;

/** What a member offers clients and operators beside the data: the group's commands, events and figures for INFO. */
final class GroupServices implements Chore {
    private final SentinelEvents sentinelEvents;
    private final SlotAccess slots;
    private final GroupWaits waits;
    private final DifferingSettings differingSettings;

    GroupServices(
            MemberContext context,
            GroupAccess group,
            GroupView view,
            PeerMonitor peers,
            HandOver handOver,
            SharedState sharedState) {
        Engine engine = context.engine();
        sentinelEvents = new SentinelEvents(view, engine.broker(), engine.executor());
        slots = engine.keyspace().slots();
        waits = new GroupWaits(view);
        differingSettings = new DifferingSettings(
                context.directives(), peers::others, group.links(), context.clock(), context.loop());
        engine.executor().onRejection(new RedissonDetour(context.clock()));

        CommandTable table = engine.table();
        table.add(Group.SERVER, new Discovery(view).commands());
        new StatusCommands(view, differingSettings::names).addTo(table);
        waits.addTo(table);
        new GroupCommands(view, peers, handOver, group.raft(), context.loop()).addTo(table);
        AbsentFeatures.addCommands(table);

        Statistics statistics = context.statistics();
        statistics.add(Section.REPLICATION, new GroupFigures(view, group.raft(), handOver)::report);
        statistics.add(Section.REPLICATION, sharedState::report);
        statistics.add(Section.REPLICATION, differingSettings::report);
        statistics.add(Section.REPLICATION, engine.keyspace().extensions()::report);
        AbsentFeatures.addFigures(statistics, context.directives());
    }

    @Override
    public long run() {
        // A shard's clients find its leader by redirection, and the detours for Sentinel's clients would cut them off.
        if (!slots.isSharded()) {
            sentinelEvents.review();
        }
        differingSettings.advance();
        return waits.run();
    }
}
