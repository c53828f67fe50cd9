package dev.ebb.commands.watching;

import static dev.ebb.commands.declaration.Flag.ADMIN;
import static dev.ebb.commands.declaration.Flag.LOADING;
import static dev.ebb.commands.declaration.Flag.NOSCRIPT;
import static dev.ebb.commands.declaration.Flag.STALE;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.CommandTable;
import dev.ebb.commands.Errors;
import dev.ebb.resp.RespWriter;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.NavigableMap;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** LATENCY: the spikes that were recorded, and how each command's times are spread. */
public final class LatencyCommands {
    private static final int GRAPH_WIDTH = 50;

    private final LatencySpikes spikes;
    private final CommandTable table;

    public LatencyCommands(LatencySpikes spikes, CommandTable table) {
        this.spikes = spikes;
        this.table = table;
    }

    public List<Command.Declaration> all() {
        return List.of(
                subcommand("LATEST", "Returns the latest and the worst spike of each event.", this::latest),
                subcommand("HISTORY event", "Returns an event's spikes.", this::history),
                subcommand("GRAPH event", "Draws an event's spikes.", this::graph),
                subcommand("DOCTOR", "Sums the spikes up in words.", this::doctor),
                subcommand("RESET [event [event ...]]", "Forgets the spikes of some events, or of all.", this::reset),
                subcommand(
                        "HISTOGRAM [command [command ...]]",
                        "Counts each command's calls that took up to so many microseconds.",
                        this::histogram));
    }

    private static Command.Declaration subcommand(String usage, String summary, Consumer<Call> handler) {
        return Command.of("LATENCY|" + usage)
                .summary(summary)
                .flags(ADMIN, NOSCRIPT, LOADING, STALE)
                .handler(handler);
    }

    private void latest(Call call) {
        call.reply().array(spikes.byEvent().size());
        spikes.byEvent().forEach((event, history) -> {
            call.reply().array(4);
            call.reply().bulk(event);
            call.reply().integer(history.samples.getLast().unixSeconds());
            call.reply().integer(history.samples.getLast().millis());
            call.reply().integer(history.worstMs);
        });
    }

    private void history(Call call) {
        LatencySpikes.History history = spikes.byEvent().getOrDefault(call.text(2), new LatencySpikes.History());
        call.reply().array(history.samples.size());
        for (LatencySpikes.Sample sample : history.samples) {
            call.reply().array(2);
            call.reply().integer(sample.unixSeconds());
            call.reply().integer(sample.millis());
        }
    }

    private void graph(Call call) {
        LatencySpikes.History history = spikes.byEvent().get(call.text(2));
        if (history == null) {
            throw Errors.of("No samples available for event '" + call.text(2) + "'");
        }
        StringBuilder text = new StringBuilder(summary(call.text(2), history));
        for (LatencySpikes.Sample sample : history.samples) {
            text.append(String.format(
                            Locale.ROOT,
                            "%6d s ago %6d ms ",
                            call.nowMs() / 1000 - sample.unixSeconds(),
                            sample.millis()))
                    .append("#".repeat((int) Math.max(1, GRAPH_WIDTH * sample.millis() / history.worstMs)))
                    .append('\n');
        }
        call.reply().verbatim(text.toString());
    }

    private void doctor(Call call) {
        StringBuilder text =
                new StringBuilder(spikes.isOn() ? "" : "Nothing is being recorded: set latency-monitor-threshold.\n");
        spikes.byEvent().forEach((event, history) -> text.append(summary(event, history)));
        call.reply().verbatim(text.isEmpty() ? "No spike has been recorded.\n" : text.toString());
    }

    private static String summary(String event, LatencySpikes.History history) {
        LongSummaryStatistics millis =
                history.samples.stream().mapToLong(LatencySpikes.Sample::millis).summaryStatistics();
        return event + " - high " + millis.getMax() + " ms, low " + millis.getMin() + " ms (all time high "
                + history.worstMs + " ms), " + millis.getCount() + " recent spikes\n";
    }

    private void reset(Call call) {
        Set<String> events = spikes.byEvent().keySet();
        int before = events.size();
        if (call.size() == 2) {
            events.clear();
        }
        call.wordsFrom(2).forEach(event -> events.remove(event.toString()));
        call.reply().integer(before - events.size());
    }

    private void histogram(Call call) {
        Set<String> named = call.wordsFrom(2).stream().map(Slice::keyword).collect(Collectors.toSet());
        List<Command> shown = table.allWithSubcommands()
                .filter(command -> command.figures().hasLatencies())
                .filter(command -> named.isEmpty()
                        || named.contains(command.name())
                        || named.contains(command.usage().firstWord()))
                .toList();
        RespWriter reply = call.reply();
        reply.map(shown.size());
        for (Command command : shown) {
            NavigableMap<Long, Long> buckets = command.figures().callsByMicros();
            reply.bulk(command.name());
            reply.map(2);
            reply.bulk("calls");
            reply.integer(buckets.lastEntry().getValue());
            reply.bulk("histogram_usec");
            reply.map(buckets.size());
            buckets.forEach((micros, calls) -> {
                reply.integer(micros);
                reply.integer(calls);
            });
        }
    }
}
