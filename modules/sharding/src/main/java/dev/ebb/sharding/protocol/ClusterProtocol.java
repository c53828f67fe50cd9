package dev.ebb.sharding.protocol;

import static dev.ebb.commands.declaration.Flag.FAST;
import static dev.ebb.commands.declaration.Flag.LOADING;
import static dev.ebb.commands.declaration.Flag.STALE;
import static dev.ebb.commands.declaration.Flag.UNGATED;
import static java.util.Objects.requireNonNull;

import dev.ebb.base.settings.Directives;
import dev.ebb.base.time.Chore;
import dev.ebb.commands.Command;
import dev.ebb.commands.CommandTable;
import dev.ebb.commands.Session;
import dev.ebb.commands.admin.ClusterCommands;
import dev.ebb.commands.declaration.Group;
import dev.ebb.keyspace.rules.KeyRuleList;
import dev.ebb.sharding.context.ShardContext;
import dev.ebb.sharding.routing.ReplicaReads;
import java.util.List;
import java.util.function.Consumer;

/** Gives a shard the commands of a Redis Cluster node, in place of those that say that it is none. */
public final class ClusterProtocol implements Chore {
    private final SlotCommands slots;

    public ClusterProtocol(ShardContext context) {
        slots = new SlotCommands(context);
        CommandTable table = context.engine().table();
        ClusterCommands.removeFrom(table);
        table.add(Group.CLUSTER, new TopologyCommands(context).all());
        table.add(Group.CLUSTER, slots.all());
        table.add(Group.CLUSTER, RedisAdministration.all());
        table.add(Group.CLUSTER, connectionCommands());
        ClusterModeRules.imposeOn(table);
        Directives directives = context.member().context().directives();
        requireNonNull(directives.find(KeyRuleList.DIRECTIVE)).checkChanges(() -> checkKeyRules(directives));
    }

    /** @throws IllegalArgumentException naming a rule that a shard could not follow */
    public static void checkKeyRules(Directives directives) {
        ((KeyRuleList) requireNonNull(directives.find(KeyRuleList.DIRECTIVE)).get()).checkStreamsShareSlots();
    }

    @Override
    public long run() {
        return slots.run();
    }

    private static List<Command.Declaration> connectionCommands() {
        return List.of(
                setting("READONLY", ClusterProtocol::allowReplicaReads)
                        .summary("Lets this connection read its shard's keys from a follower.")
                        .flags(LOADING, STALE),
                setting("READWRITE", session -> session.detach(ReplicaReads.class))
                        .summary("Undoes READONLY.")
                        .flags(LOADING, STALE),
                setting("ASKING", session -> {}).summary("Does nothing, as Ebb never replies with ASK."));
    }

    private static Command.Declaration setting(String usage, Consumer<Session> change) {
        return Command.of(usage).flags(FAST, UNGATED).handler(call -> {
            change.accept(call.session());
            call.reply().ok();
        });
    }

    private static void allowReplicaReads(Session session) {
        if (session.state(ReplicaReads.class) == null) {
            session.attach(new ReplicaReads());
        }
    }
}
