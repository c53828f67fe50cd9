package dev.ebb.commands.admin;

import static dev.ebb.commands.declaration.Flag.FAST;
import static dev.ebb.commands.declaration.Flag.LOADING;
import static dev.ebb.commands.declaration.Flag.NOSCRIPT;
import static dev.ebb.commands.declaration.Flag.STALE;
import static dev.ebb.commands.declaration.Flag.UNGATED;

import dev.ebb.commands.Command;
import dev.ebb.commands.CommandTable;
import dev.ebb.commands.Errors;
import java.util.List;
import java.util.stream.Stream;

/** The commands of Redis Cluster, which answer as they do on a standalone Redis. Clients probe with them. */
public final class ClusterCommands {
    private ClusterCommands() {}

    /** Makes room for the commands of a shard, which have the same names. */
    public static void removeFrom(CommandTable table) {
        List.of("cluster", "readonly", "readwrite", "asking").forEach(table::remove);
    }

    public static List<Command.Declaration> all() {
        return Stream.of("CLUSTER subcommand [argument ...]", "READONLY", "READWRITE", "ASKING")
                .map(usage -> Command.of(usage)
                        .summary("Fails, as this server is not part of a Redis Cluster.")
                        .flags(NOSCRIPT, LOADING, STALE, FAST, UNGATED)
                        .handler(call -> {
                            throw Errors.of("This instance has cluster support disabled");
                        }))
                .toList();
    }
}
