package dev.ebb.commands.admin;

import static dev.ebb.commands.declaration.Flag.DANGEROUS;
import static dev.ebb.commands.declaration.Flag.FAST;
import static dev.ebb.commands.declaration.Flag.LOADING;
import static dev.ebb.commands.declaration.Flag.STALE;
import static dev.ebb.commands.declaration.Flag.UNGATED;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.settings.Syntaxes;
import dev.ebb.base.stats.Section;
import dev.ebb.base.stats.Statistics;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The server's figures and its time. */
public final class InfoCommands {
    private final Statistics statistics;

    public InfoCommands(Statistics statistics) {
        this.statistics = statistics;
    }

    public List<Command.Declaration> all() {
        return List.of(
                Command.of("INFO [section [section ...]]")
                        .summary("Returns the server's figures, by section.")
                        .flags(LOADING, STALE, DANGEROUS, UNGATED)
                        .handler(this::info),
                Command.of("TIME")
                        .summary("Returns the server's clock, as seconds and microseconds.")
                        .flags(LOADING, STALE, FAST, UNGATED)
                        .handler(InfoCommands::time));
    }

    private void info(Call call) {
        List<String> wanted = call.size() == 1
                ? List.of("default")
                : call.wordsFrom(1).stream().map(Slice::keyword).toList();
        call.reply()
                .verbatim(Stream.of(Section.values())
                        .filter(section -> isAmong(section, wanted))
                        .map(this::print)
                        .collect(Collectors.joining("\r\n")));
    }

    private static boolean isAmong(Section section, List<String> wanted) {
        return wanted.contains(Syntaxes.spell(section))
                || wanted.contains("all")
                || wanted.contains("everything")
                || (wanted.contains("default") && section.isShownByDefault());
    }

    private String print(Section section) {
        StringBuilder text = new StringBuilder("# " + section.title() + "\r\n");
        statistics
                .report(section)
                .fields()
                .forEach((name, value) ->
                        text.append(name).append(':').append(value).append("\r\n"));
        return text.toString();
    }

    private static void time(Call call) {
        long nowMs = call.keyspace().clock().liveMs();
        call.reply().array(2);
        call.reply().bulk(nowMs / 1000);
        call.reply().bulk(nowMs % 1000 * 1000);
    }
}
