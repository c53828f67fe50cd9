package dev.ebb.consensus.setup;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.settings.Directive;
import dev.ebb.commands.Errors;
import dev.ebb.server.plugin.PluginContext;
import java.io.IOException;
import java.util.Locale;
import java.util.Map;

/** Refuses, with the reason, the directives and commands that belong to the AOF and to asynchronous replication. */
public final class Conflicts {
    private static final String ELECTED = "the group elects its leader, and its members follow only that";
    private static final String LOGGED = "the Raft log already keeps every write, and is synced before each reply";
    private static final String REBUILT = "a node's data must follow from the Raft log alone";

    /** Each has to keep its default. */
    private static final Map<String, String> DIRECTIVES = Map.of(
            "replicaof", ELECTED,
            "appendonly", LOGGED,
            "min-replicas-to-write", "every write already waits for a majority",
            "replica-read-only", REBUILT);

    private static final Map<String, String> COMMANDS = Map.of(
            "replicaof", ELECTED,
            "slaveof", ELECTED,
            "psync", "a replica would get writes that have yet to commit",
            "sync", "a replica would get writes that have yet to commit",
            "bgrewriteaof", LOGGED,
            "debug|reload", REBUILT,
            "debug|loadaof", REBUILT);

    private Conflicts() {}

    public static void rule(PluginContext context) throws IOException {
        for (Map.Entry<String, String> conflict : DIRECTIVES.entrySet()) {
            Directive<?> directive = requireNonNull(context.directives().find(conflict.getKey()));
            String problem = refusal(conflict.getKey(), conflict.getValue());
            if (!isDefault(directive)) {
                throw new IOException(problem);
            }
            directive.checkChanges(() -> {
                if (!isDefault(directive)) {
                    throw new IllegalArgumentException(problem);
                }
            });
        }
        // Snapshots of its own are the group's business. Rules that someone has asked for still make backups.
        Directive<?> save = requireNonNull(context.directives().find("save"));
        if (isDefault(save)) {
            save.assign("");
        }
        COMMANDS.forEach((name, reason) -> context.engine().table().wrap(name, usual -> call -> {
            throw Errors.of(refusal(name.toUpperCase(Locale.ROOT).replace('|', ' '), reason));
        }));
    }

    private static boolean isDefault(Directive<?> directive) {
        return directive.words().equals(directive.defaultWords());
    }

    private static String refusal(String what, String reason) {
        return what + " cannot be used with consensus-peers: " + reason;
    }
}
