package dev.ebb.consensus.setup;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.stats.Section;
import dev.ebb.base.stats.Statistics;
import dev.ebb.commands.CommandException;
import dev.ebb.commands.CommandTable;
import dev.ebb.commands.Errors;
import dev.ebb.server.plugin.DurabilityCommand;
import java.io.IOException;
import java.util.List;

/**
 * What a member says about the AOF and asynchronous replication, neither of which it has. Nothing here keeps them from
 * running, as they were never built. It is for the sake of people and tools that know Redis: whoever asks for one is told
 * why there is none, and INFO describes them as idle.
 */
public final class AbsentFeatures {
    private static final String ELECTED = "the group elects its leader, and its members follow only that";
    private static final String LOGGED = "the Raft log already keeps every write, and is synced before each reply";
    private static final String REBUILT = "a node's data must follow from the Raft log alone";
    private static final String UNCOMMITTED = "a replica would get writes that have yet to commit";

    private AbsentFeatures() {}

    /** Refuses, now and in CONFIG SET, the settings that promise what would not happen. The others have no effect. */
    public static void checkSettings(Directives directives) throws IOException {
        keepDefault(directives, "replicaof", ELECTED);
        keepDefault(directives, "appendonly", LOGGED);
        keepDefault(directives, "min-replicas-to-write", "every write already waits for a majority");
        keepDefault(directives, "replica-read-only", REBUILT);

        // Snapshots of its own are the group's business. Rules that someone has asked for still make backups.
        Directive<?> save = requireNonNull(directives.find("save"));
        if (isDefault(save)) {
            save.assign("");
        }
    }

    public static void addCommands(CommandTable table) {
        refuse(table, DurabilityCommand.REPLICAOF, ELECTED);
        refuse(table, DurabilityCommand.SLAVEOF, ELECTED);
        refuse(table, DurabilityCommand.PSYNC, UNCOMMITTED);
        refuse(table, DurabilityCommand.BGREWRITEAOF, LOGGED);
        refuse(table, DurabilityCommand.DEBUG_RELOAD, REBUILT);
        refuse(table, DurabilityCommand.DEBUG_LOADAOF, REBUILT);
    }

    /** For a command that asks for the replication stream. */
    public static CommandException streamRefusal(String command) {
        return Errors.of(refusal(command, UNCOMMITTED));
    }

    /** Exporters and alerts expect these fields of every server. */
    public static void addFigures(Statistics statistics, Directives directives) {
        Directive<?> backlogBytes = requireNonNull(directives.find("repl-backlog-size"));
        statistics.add(
                Section.PERSISTENCE,
                report -> report.flag("aof_enabled", false)
                        .flag("aof_rewrite_in_progress", false)
                        .flag("aof_rewrite_scheduled", false)
                        .field("aof_last_rewrite_time_sec", -1)
                        .field("aof_current_rewrite_time_sec", -1)
                        .field("aof_last_bgrewrite_status", "ok")
                        .field("aof_rewrites", 0)
                        .field("aof_rewrites_consecutive_failures", 0)
                        .field("aof_last_write_status", "ok")
                        .field("aof_history_size", 0));
        statistics.add(
                Section.REPLICATION,
                report -> report.field("master_replid2", "0".repeat(40))
                        .field("second_repl_offset", -1)
                        .flag("repl_backlog_active", false)
                        .field("repl_backlog_size", (Long) backlogBytes.get())
                        .field("repl_backlog_first_byte_offset", 0)
                        .field("repl_backlog_histlen", 0)
                        .field("repl_backlog_extensions", ""));
        statistics.add(
                Section.MEMORY,
                report -> report.field("mem_replication_backlog", 0)
                        .field("mem_total_replication_buffers", 0)
                        .field("mem_clients_slaves", 0));
        List.of(
                        "sync_full",
                        "sync_partial_ok",
                        "sync_partial_err",
                        "sync_refused_extensions",
                        "total_net_repl_input_bytes",
                        "total_net_repl_output_bytes")
                .forEach(statistics::counter);
    }

    private static void keepDefault(Directives directives, String name, String reason) throws IOException {
        Directive<?> directive = requireNonNull(directives.find(name));
        if (!isDefault(directive)) {
            throw new IOException(refusal(name, reason));
        }
        directive.onChange(() -> {
            if (!isDefault(directive)) {
                throw new IllegalArgumentException(refusal(name, reason));
            }
        });
    }

    private static void refuse(CommandTable table, DurabilityCommand command, String reason) {
        command.addTo(table, call -> {
            throw Errors.of(refusal(command.name().replace('_', ' '), reason));
        });
    }

    private static boolean isDefault(Directive<?> directive) {
        return directive.words().equals(directive.defaultWords());
    }

    private static String refusal(String what, String reason) {
        return what + " cannot be used with consensus-peers: " + reason;
    }
}
