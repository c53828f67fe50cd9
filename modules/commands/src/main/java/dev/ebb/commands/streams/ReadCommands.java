package dev.ebb.commands.streams;

import static dev.ebb.commands.declaration.Flag.BLOCKING;
import static dev.ebb.commands.declaration.Flag.READONLY;
import static dev.ebb.commands.declaration.Flag.WRITE;
import static dev.ebb.commands.declaration.KeyUse.ACCESS;
import static dev.ebb.commands.declaration.KeyUse.RO;
import static dev.ebb.commands.declaration.KeyUse.RW;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.Errors;
import dev.ebb.commands.declaration.Keys;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.keyspace.streams.ConsumerGroup;
import dev.ebb.keyspace.streams.EntryCursor;
import dev.ebb.keyspace.streams.PendingEntry;
import dev.ebb.keyspace.streams.StreamId;
import dev.ebb.keyspace.streams.StreamValue;
import dev.ebb.resp.Request;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Following streams, alone or as one of a group. */
public final class ReadCommands {
    /** Stands for {@code >}: what the group has not been given yet. */
    private static final StreamId UNDELIVERED = StreamId.MAX;

    private ReadCommands() {}

    public static List<Command.Declaration> all() {
        return List.of(
                Command.of("XREAD [COUNT count] [BLOCK milliseconds] STREAMS key [key ...] id [id ...]")
                        .summary("Returns the entries after an id in each stream, and may wait for some.")
                        .flags(READONLY, BLOCKING)
                        .keys(Keys.between(ReadOptions::firstKeyIn, ReadOptions::lastKeyIn, RO, ACCESS))
                        .handler(ReadCommands::xread),
                Command.of(
                                "XREADGROUP GROUP group consumer [COUNT count] [BLOCK milliseconds] [CLAIM min-idle-time] [NOACK] STREAMS key [key ...] id [id ...]")
                        .summary("Gives a consumer entries that are new to its group, or its pending ones again.")
                        .flags(WRITE, BLOCKING)
                        .keys(Keys.between(ReadOptions::firstKeyIn, ReadOptions::lastKeyIn, RW, ACCESS))
                        .handler(ReadCommands::xreadgroup));
    }

    private static void xread(Call call) {
        ReadOptions options = new ReadOptions(call, false);
        StreamId[] positions = new StreamId[options.streamCount()];
        long start = call.reply().size();
        int served = 0;
        for (int i = 0; i < positions.length; i++) {
            StreamValue stream = call.find(options.keyAt(i), StreamValue.TYPE);
            positions[i] = position(call.word(options.idAt(i)), stream);
            if (stream != null && stream.topId().isAfter(positions[i])) {
                beginStream(call, options.keyAt(i));
                Streams.replyEntries(call.reply(), stream.range(positions[i].next(), StreamId.MAX), options.count());
                served++;
            }
        }
        if (served == 0 && options.blocks()) {
            call.block(options.newWait().retryingAs(withDollarsFixed(call, options, positions)));
        } else {
            endStreams(call, start, served);
        }
    }

    /** The id that XREAD goes on after. */
    private static StreamId position(Slice word, @Nullable StreamValue stream) {
        if (word.is("$")) {
            return stream == null ? StreamId.MIN : stream.lastId();
        }
        if (word.is("+")) {
            return stream == null || stream.length() == 0
                    ? StreamId.MIN
                    : stream.topId().previous();
        }
        if (word.is(">")) {
            throw Errors.of(
                    "The > ID can be specified only when calling XREADGROUP using the GROUP <group> <consumer> option.");
        }
        return Ids.exact(word);
    }

    /** A dollar means the last id as of now, not as of the moment that the wait ends. */
    private static Request withDollarsFixed(Call call, ReadOptions options, StreamId[] positions) {
        List<Slice> words = new ArrayList<>(call.wordsFrom(0));
        for (int i = 0; i < positions.length; i++) {
            if (call.is(options.idAt(i), "$")) {
                words.set(options.idAt(i), Slice.of(positions[i].toString()));
            }
        }
        return Request.of(words);
    }

    private static void xreadgroup(Call call) {
        ReadOptions options = new ReadOptions(call, true);
        ConsumerGroup[] groups = new ConsumerGroup[options.streamCount()];
        StreamId[] positions = new StreamId[groups.length];
        for (int i = 0; i < groups.length; i++) {
            StreamValue stream = call.edit(options.keyAt(i), StreamValue.TYPE, KeyEvent.QUIET);
            groups[i] = Streams.group(
                    stream, call.word(options.keyAt(i)), options.group(), " in XREADGROUP with GROUP option");
            positions[i] = groupPosition(call.word(options.idAt(i)));
        }
        long start = call.reply().size();
        int served = 0;
        for (int i = 0; i < groups.length; i++) {
            ConsumerGroup group = groups[i];
            Delivery delivery = new Delivery(call, call.word(options.keyAt(i)), group, options.consumer());
            if (!positions[i].equals(UNDELIVERED)) {
                beginStream(call, options.keyAt(i));
                deliverAgain(call, group, delivery, positions[i], options.count());
                options.stopClaiming();
                served++;
                continue;
            }
            List<PendingEntry> idle = options.claims() ? idleEntries(call, group, options) : List.of();
            if (!idle.isEmpty() || hasNewEntries(group)) {
                beginStream(call, options.keyAt(i));
                long entriesStart = call.reply().size();
                idle.forEach(pending -> claim(call, group, delivery, pending));
                long delivered = deliverNew(call, group, delivery, options, options.count() - idle.size());
                call.reply().arrayFrom(entriesStart, idle.size() + delivered);
                served++;
            }
        }
        if (served == 0 && options.blocks()) {
            call.block(options.newWait().endingWithKey());
            for (int i = 0; i < groups.length && options.claims(); i++) {
                wakeWhenIdle(call, groups[i], options, options.keyAt(i));
            }
        } else {
            endStreams(call, start, served);
        }
    }

    /** CLAIM passes over the pending entries that have been deleted, and leaves them pending. */
    private static List<PendingEntry> idleEntries(Call call, ConsumerGroup group, ReadOptions options) {
        return group.pendingInClaimOrder()
                .takeWhile(pending -> pending.idleMs(call.nowMs()) >= options.minIdleMs())
                .filter(pending -> group.stream().contains(pending.id()))
                .limit(options.count())
                .toList();
    }

    private static void wakeWhenIdle(Call call, ConsumerGroup group, ReadOptions options, int keyAt) {
        group.pendingInClaimOrder()
                .filter(pending -> group.stream().contains(pending.id()))
                .findFirst()
                .ifPresent(next -> call.wakeWaitersOf(keyAt, options.minIdleMs() - next.idleMs(call.nowMs())));
    }

    private static void claim(Call call, ConsumerGroup group, Delivery delivery, PendingEntry pending) {
        EntryCursor entry = group.stream().range(pending.id(), pending.id());
        entry.next();
        Streams.replyEntry(call.reply(), entry, pending.idleMs(call.nowMs()), pending.deliveries());
        delivery.give(pending.deliveredAgain(call.nowMs()));
    }

    private static boolean hasNewEntries(ConsumerGroup group) {
        return group.stream().topId().isAfter(group.lastDeliveredId());
    }

    private static StreamId groupPosition(Slice word) {
        if (word.is("$") || word.is("+")) {
            throw Errors.of("The " + word
                    + " ID is meaningless in the context of XREADGROUP: you want to read the history of "
                    + "this consumer by specifying a proper ID, or use the > ID to get new messages. The " + word
                    + " ID would just return an empty result set.");
        }
        return word.is(">") ? UNDELIVERED : Ids.exact(word);
    }

    /** Returns how many entries it gave. */
    private static long deliverNew(Call call, ConsumerGroup group, Delivery delivery, ReadOptions options, long limit) {
        if (limit == 0 || !hasNewEntries(group)) {
            return 0;
        }
        EntryCursor entries = group.stream().range(group.lastDeliveredId().next(), StreamId.MAX);
        long count = 0;
        try {
            for (; count < limit && entries.next(); count++) {
                if (options.claims()) {
                    Streams.replyEntry(call.reply(), entries, 0, 0);
                } else {
                    Streams.replyEntry(call.reply(), entries);
                }
                if (options.acknowledges()) {
                    delivery.give(new PendingEntry(entries.id(), call.nowMs(), 1));
                }
                group.advanceTo(entries.id());
            }
        } finally {
            // If memory runs out midway, replicas must still stand where this server does.
            delivery.statePosition();
        }
        return count;
    }

    private static void deliverAgain(Call call, ConsumerGroup group, Delivery delivery, StreamId after, long count) {
        Streams.replyEach(
                call.reply(), delivery.consumer().pendingFrom(after.next()).limit(count), pending -> {
                    if (Streams.replyEntry(call.reply(), group.stream(), pending.id())) {
                        delivery.record(pending.deliveredAgain(call.nowMs()));
                    }
                });
    }

    /** The streams are a map in RESP3, and a list of pairs in RESP2. */
    private static void beginStream(Call call, int keyAt) {
        if (!call.reply().isResp3()) {
            call.reply().array(2);
        }
        call.reply().bulk(call.word(keyAt));
    }

    private static void endStreams(Call call, long start, int count) {
        if (count == 0) {
            call.reply().nilArray();
        } else if (call.reply().isResp3()) {
            call.reply().mapFrom(start, count);
        } else {
            call.reply().arrayFrom(start, count);
        }
    }
}
