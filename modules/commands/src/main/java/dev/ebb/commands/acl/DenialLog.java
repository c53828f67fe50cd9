package dev.ebb.commands.acl;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.settings.Syntaxes;
import dev.ebb.base.stats.Counter;
import dev.ebb.base.stats.Statistics;
import dev.ebb.base.time.Clock;
import dev.ebb.resp.RespWriter;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumMap;
import java.util.Map;

/**
 * The latest refusals, newest first, and a count of each kind. A refusal that is repeated within a minute increments
 * its entry instead of adding one.
 */
final class DenialLog {
    private static final long GROUPING_MS = 60_000;
    private static final int GROUPED_ENTRIES = 10;
    /** Entries are cut to this length, because even an unauthenticated client chooses part of their text. */
    private static final int MAX_TEXT_CHARS = 1024;

    private record Event(Denial.Reason reason, String context, String object, String user) {}

    private record Line(long id, Event event, long count, String client, long createdMs, long updatedMs) {}

    private final Clock clock;
    private final Deque<Line> lines = new ArrayDeque<>();
    private final Map<Denial.Reason, Counter> counters = new EnumMap<>(Denial.Reason.class);
    private final Directive<Integer> maxLength;
    private long nextId;

    DenialLog(Clock clock, Directives directives, Statistics statistics) {
        this.clock = clock;
        maxLength =
                directives.integer("acllog-max-len", 128, 0, Integer.MAX_VALUE, "How many entries `ACL LOG` keeps.");
        for (Denial.Reason reason : Denial.Reason.values()) {
            counters.put(reason, statistics.counter(reason.counterName()));
        }
    }

    void add(Denial denial, String context, String user, String client) {
        requireNonNull(counters.get(denial.reason())).increment();
        Event event = new Event(denial.reason(), context, head(denial.object()), head(user));
        long nowMs = clock.nowMs();
        Line earlier = lines.stream()
                .limit(GROUPED_ENTRIES)
                .filter(line -> line.event.equals(event) && nowMs - line.updatedMs <= GROUPING_MS)
                .findFirst()
                .orElse(null);
        if (earlier == null) {
            lines.addFirst(new Line(nextId++, event, 1, client, nowMs, nowMs));
        } else {
            lines.remove(earlier);
            lines.addFirst(new Line(earlier.id, event, earlier.count + 1, client, earlier.createdMs, nowMs));
        }
        while (lines.size() > maxLength.get()) {
            lines.removeLast();
        }
    }

    void clear() {
        lines.clear();
    }

    void writeLatest(long count, RespWriter reply) {
        reply.array(Math.min(count, lines.size()));
        lines.stream().limit(count).forEach(line -> write(line, reply));
    }

    private void write(Line line, RespWriter reply) {
        reply.map(10);
        reply.bulk("count");
        reply.integer(line.count);
        reply.bulk("reason");
        reply.bulk(Syntaxes.spell(line.event.reason));
        reply.bulk("context");
        reply.bulk(line.event.context);
        reply.bulk("object");
        reply.bulk(line.event.object);
        reply.bulk("username");
        reply.bulk(line.event.user);
        reply.bulk("age-seconds");
        reply.real((clock.nowMs() - line.updatedMs) / 1000.0);
        reply.bulk("client-info");
        reply.bulk(line.client);
        reply.bulk("entry-id");
        reply.integer(line.id);
        reply.bulk("timestamp-created");
        reply.integer(line.createdMs);
        reply.bulk("timestamp-last-updated");
        reply.integer(line.updatedMs);
    }

    private static String head(String text) {
        return text.substring(0, Math.min(text.length(), MAX_TEXT_CHARS));
    }
}
