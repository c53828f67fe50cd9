package dev.ebb.sharding.protocol;

import static dev.ebb.commands.declaration.Flag.ADMIN;
import static dev.ebb.commands.declaration.Flag.LOADING;
import static dev.ebb.commands.declaration.Flag.STALE;
import static dev.ebb.commands.declaration.Flag.UNGATED;

import dev.ebb.commands.Command;
import dev.ebb.commands.Errors;
import java.util.List;
import java.util.stream.Stream;

/** The subcommands with which a Redis Cluster is built and reshaped. Each is refused, and names what Ebb has instead. */
final class RedisAdministration {
    private RedisAdministration() {}

    static List<Command.Declaration> all() {
        return Stream.of(
                        refused(
                                "Use `ebb shards create` to share out the slots, and `ebb shards move` to move them",
                                "ADDSLOTS",
                                "ADDSLOTSRANGE",
                                "DELSLOTS",
                                "DELSLOTSRANGE",
                                "FLUSHSLOTS"),
                        refused("Use `ebb shards move` or `ebb shards rebalance`", "SETSLOT", "MIGRATION"),
                        refused("Use `ebb shards create` or `ebb shards add`", "MEET"),
                        refused(
                                "Use `ebb shards remove` for a shard, or CONSENSUS REMOVE for a member",
                                "FORGET",
                                "RESET"),
                        refused("Start the node with the shard's members in `consensus-peers`", "REPLICATE"),
                        refused("Send FAILOVER to the shard's leader", "FAILOVER"),
                        refused(
                                "Shard 0's log keeps the map and its epoch",
                                "BUMPEPOCH",
                                "SET-CONFIG-EPOCH",
                                "SAVECONFIG"),
                        refused("Use `ebb shards status`", "LINKS", "COUNT-FAILURE-REPORTS", "SLOT-STATS"))
                .flatMap(List::stream)
                .toList();
    }

    private static List<Command.Declaration> refused(String advice, String... names) {
        return Stream.of(names)
                .map(name -> Command.of("CLUSTER|" + name + " [argument ...]")
                        .summary("Fails. " + advice + ".")
                        .flags(ADMIN, LOADING, STALE, UNGATED)
                        .handler(call -> {
                            throw Errors.of("Ebb has no CLUSTER " + name + ". " + advice);
                        }))
                .toList();
    }
}
