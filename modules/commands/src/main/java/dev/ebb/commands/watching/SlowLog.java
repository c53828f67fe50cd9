package dev.ebb.commands.watching;

import static dev.ebb.commands.declaration.Flag.ADMIN;
import static dev.ebb.commands.declaration.Flag.LOADING;
import static dev.ebb.commands.declaration.Flag.SKIP_SLOWLOG;
import static dev.ebb.commands.declaration.Flag.STALE;

import dev.ebb.base.bytes.ByteSink;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.settings.Syntaxes;
import dev.ebb.base.stats.Section;
import dev.ebb.base.stats.Statistics;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.Errors;
import dev.ebb.commands.Session;
import dev.ebb.commands.SlowCallObserver;
import dev.ebb.resp.RespWriter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** The latest commands that took too long. */
public final class SlowLog implements SlowCallObserver {
    private static final int MAX_WORDS = 32;
    private static final int MAX_WORD_BYTES = 128;
    private static final int DEFAULT_COUNT = 10;

    private record Slow(long id, long unixSeconds, long micros, List<Slice> words, String address, String name) {}

    private final Deque<Slow> newestFirst = new ArrayDeque<>();
    private final Redaction redaction;
    private final Directive<Long> thresholdMicros;
    private final Directive<Integer> maxLength;
    private long nextId;

    public SlowLog(Directives directives, Statistics statistics) {
        statistics.add(Section.STATS, report -> report.field("slowlog_len", newestFirst.size()));
        redaction = new Redaction(directives);
        thresholdMicros = directives
                .declare(
                        "slowlog-log-slower-than",
                        Syntaxes.longInteger(-1, Long.MAX_VALUE),
                        10_000L,
                        "Commands that take so many microseconds go into SLOWLOG. -1 is none.")
                .alias("commandlog-execution-slower-than");
        maxLength = directives
                .integer("slowlog-max-len", 128, 0, Integer.MAX_VALUE, "How many commands SLOWLOG keeps.")
                .alias("commandlog-slow-execution-max-len")
                .onChange(this::trim);
    }

    public List<Command.Declaration> all() {
        return List.of(
                subcommand("GET [count]", "Returns the latest slow commands; -1 is all.", this::get),
                subcommand(
                        "LEN",
                        "Counts the slow commands that are kept.",
                        call -> call.reply().integer(newestFirst.size())),
                subcommand("RESET", "Forgets them.", call -> {
                    newestFirst.clear();
                    call.reply().ok();
                }));
    }

    @Override
    public long thresholdNanos() {
        return thresholdMicros.get() < 0 ? Long.MAX_VALUE : TimeUnit.MICROSECONDS.toNanos(thresholdMicros.get());
    }

    @Override
    public void took(Call call, long nanos) {
        if (nanos >= thresholdNanos() && !call.command().has(SKIP_SLOWLOG)) {
            Session session = call.session();
            newestFirst.push(new Slow(
                    nextId++,
                    call.nowMs() / 1000,
                    nanos / 1000,
                    shortened(redaction.wordsOf(call)),
                    session.peer().address(),
                    session.name()));
            trim();
        }
    }

    private static Command.Declaration subcommand(String usage, String summary, Consumer<Call> handler) {
        return Command.of("SLOWLOG|" + usage)
                .summary(summary)
                .flags(ADMIN, LOADING, STALE)
                .handler(handler);
    }

    private void get(Call call) {
        if (call.size() > 3) {
            throw Errors.syntax();
        }
        long wanted = call.size() == 2
                ? DEFAULT_COUNT
                : call.integer(2, -1, Long.MAX_VALUE, "count should be greater than or equal to -1");
        long count = wanted < 0 ? newestFirst.size() : Math.min(wanted, newestFirst.size());
        RespWriter reply = call.reply();
        reply.array(count);
        newestFirst.stream().limit(count).forEach(slow -> {
            reply.array(6);
            reply.integer(slow.id);
            reply.integer(slow.unixSeconds);
            reply.integer(slow.micros);
            reply.bulks(slow.words);
            reply.bulk(slow.address);
            reply.bulk(slow.name);
        });
    }

    private void trim() {
        while (newestFirst.size() > maxLength.get()) {
            newestFirst.removeLast();
        }
    }

    private static List<Slice> shortened(List<Slice> words) {
        int shown = words.size() > MAX_WORDS ? MAX_WORDS - 1 : words.size();
        List<Slice> copies = new ArrayList<>();
        for (Slice word : words.subList(0, shown)) {
            ByteSink copy = new ByteSink();
            copy.append(word.part(0, Math.min(word.length(), MAX_WORD_BYTES)));
            if (word.length() > MAX_WORD_BYTES) {
                copy.append("... (" + (word.length() - MAX_WORD_BYTES) + " more bytes)");
            }
            copies.add(copy.view());
        }
        if (shown < words.size()) {
            copies.add(Slice.of("... (" + (words.size() - shown) + " more arguments)"));
        }
        return copies;
    }
}
