package dev.ebb.sharding.protocol;

import dev.ebb.commands.Call;
import dev.ebb.commands.CommandTable;
import dev.ebb.commands.Errors;
import java.util.List;
import java.util.Locale;

/**
 * Makes a shard refuse the commands that cluster mode forbids. The checks for SORT, scripts and other database numbers
 * are in those commands' own code.
 */
final class ClusterModeRules {
    private ClusterModeRules() {}

    static void imposeOn(CommandTable table) {
        table.wrap("select", usual -> call -> {
            long number = call.integer(1);
            // A number that is no int has an error of its own.
            if (number != 0 && number == (int) number) {
                forbid(call, "SELECT");
            }
            usual.accept(call);
        });
        for (String name : List.of("MOVE", "SWAPDB")) {
            table.wrap(name.toLowerCase(Locale.ROOT), usual -> call -> {
                forbid(call, name);
                usual.accept(call);
            });
        }
        // The commands stay in the table, as users' rules may name them.
        table.allWithSubcommands()
                .filter(command -> command.name().startsWith("sentinel|"))
                .forEach(command -> table.wrap(command.name(), usual -> call -> {
                    throw Errors.of("SENTINEL is not allowed in cluster mode. Connect with a cluster client");
                }));
    }

    private static void forbid(Call call, String command) {
        if (call.obeysClusterMode()) {
            throw Errors.of(command + " is not allowed in cluster mode");
        }
    }
}
