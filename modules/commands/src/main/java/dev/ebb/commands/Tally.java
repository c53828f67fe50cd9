package dev.ebb.commands;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ebb.base.bytes.Doubles;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.settings.ListSyntax;
import dev.ebb.base.stats.Counter;
import dev.ebb.base.stats.Section;
import dev.ebb.base.stats.Statistics;
import dev.ebb.resp.RespWriter;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The counts and times of commands, and the counts of errors, that INFO shows. */
final class Tally {
    static final String COMMANDS_FIELD = "total_commands_processed";

    /** Scripts can make up error codes, so only so many are told apart. */
    private static final int MAX_ERROR_CODES = 128;

    private static final int MAX_CODE_BYTES = 32;

    private final Map<String, Long> errorsByCode = new TreeMap<>();
    private final Counter commands;
    private final Counter errors;
    private final Directive<Boolean> tracksLatency;

    Tally(CommandTable table, Directives directives, Statistics statistics) {
        tracksLatency = directives.yesNo("latency-tracking", true, "Keeps a histogram of each command's times.");
        Directive<List<Double>> percentiles = directives.declare(
                "latency-tracking-info-percentiles",
                new ListSyntax<Double>(
                        "numbers from 0 to 100",
                        1,
                        false,
                        Tally::parsePercentile,
                        number -> List.of(Doubles.format(number))),
                List.of(50.0, 99.0, 99.9),
                "The percentiles in INFO latencystats.");
        commands = statistics.counter(COMMANDS_FIELD);
        errors = statistics.counter("total_error_replies");
        statistics.add(
                Section.COMMANDSTATS,
                report -> table.allWithSubcommands()
                        .forEach(command -> command.figures().reportCounts(command.name(), report)));
        statistics.add(
                Section.LATENCYSTATS,
                report -> table.allWithSubcommands()
                        .filter(command -> tracksLatency.get())
                        .forEach(command ->
                                command.figures().reportPercentiles(command.name(), percentiles.get(), report)));
        statistics.add(
                Section.ERRORSTATS,
                report -> errorsByCode.forEach((code, count) -> report.field("errorstat_" + code, "count=" + count)));
        statistics.onReset(() -> {
            errorsByCode.clear();
            table.allWithSubcommands().forEach(command -> command.figures().reset());
        });
    }

    void countCall(Command command, boolean failed) {
        commands.increment();
        command.figures().countCall(failed);
    }

    /** Adds the time of some calls that {@link #countCall} has counted already. Each of them took {@code nanos}. */
    void countTime(Command command, long nanos, int calls) {
        command.figures().addTime(nanos * calls);
        if (tracksLatency.get()) {
            command.figures().recordLatency(nanos, calls);
        }
    }

    long commandCount() {
        return commands.get();
    }

    /** Counts the reply that starts at this place if it is an error, and returns whether it is. */
    boolean countIfError(RespWriter replies, long start) {
        if (!replies.hasErrorAt(start)) {
            return false;
        }
        errors.increment();
        byte[] bytes = new byte[(int) Math.min(MAX_CODE_BYTES, replies.size() - start - 1)];
        replies.bytes().copyTo(start + 1, bytes, 0, bytes.length);
        int length = 0;
        while (length < bytes.length && bytes[length] != ' ' && bytes[length] != '\r') {
            length++;
        }
        String code = new String(bytes, 0, length, UTF_8);
        if (errorsByCode.size() < MAX_ERROR_CODES || errorsByCode.containsKey(code)) {
            errorsByCode.merge(code, 1L, Long::sum);
        }
        return true;
    }

    private static double parsePercentile(List<String> words) {
        double percentile = Doubles.parse(Slice.of(words.get(0)));
        if (Double.isNaN(percentile) || percentile < 0 || percentile > 100) {
            throw new IllegalArgumentException(
                    "latency-tracking-info-percentiles parameters should sit between [0.0,100.0]");
        }
        return percentile;
    }
}
