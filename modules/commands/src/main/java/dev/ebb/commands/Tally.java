package dev.ebb.commands;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ebb.keyspace.stats.Counter;
import dev.ebb.keyspace.stats.Section;
import dev.ebb.keyspace.stats.Statistics;
import dev.ebb.resp.RespWriter;
import java.util.Map;
import java.util.TreeMap;

/** The counts of commands and errors that INFO shows. */
final class Tally {
    /** Scripts can make up error codes, so only so many are told apart. */
    private static final int MAX_ERROR_CODES = 128;

    private static final int MAX_CODE_BYTES = 32;

    private final Map<String, Long> errorsByCode = new TreeMap<>();
    private final Counter errors;

    Tally(CommandTable table, Statistics statistics) {
        statistics.add(
                Section.STATS,
                report -> report.field(
                        "total_commands_processed",
                        table.allWithSubcommands()
                                .mapToLong(command -> command.figures().calls())
                                .sum()));
        errors = statistics.counter("total_error_replies");
        statistics.add(
                Section.COMMANDSTATS,
                report -> table.allWithSubcommands()
                        .filter(command -> !command.figures().isEmpty())
                        .forEach(command -> report.field(
                                "cmdstat_" + command.name(), command.figures().describe())));
        statistics.add(
                Section.ERRORSTATS,
                report -> errorsByCode.forEach((code, count) -> report.field("errorstat_" + code, "count=" + count)));
        statistics.onReset(() -> {
            errorsByCode.clear();
            table.allWithSubcommands().forEach(command -> command.figures().reset());
        });
    }

    /** Counts the reply that starts at this place if it is an error, and returns whether it is. */
    boolean countIfError(RespWriter replies, int start) {
        if (replies.size() <= start || replies.array()[start] != '-') {
            return false;
        }
        errors.increment();
        String head =
                new String(replies.array(), start + 1, Math.min(MAX_CODE_BYTES, replies.size() - start - 1), UTF_8);
        String code = head.split("[ \r]", 2)[0];
        if (errorsByCode.size() < MAX_ERROR_CODES || errorsByCode.containsKey(code)) {
            errorsByCode.merge(code, 1L, Long::sum);
        }
        return true;
    }
}
