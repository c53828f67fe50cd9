package dev.ebb.commands.streams;

import static dev.ebb.commands.declaration.Flag.DENYOOM;
import static dev.ebb.commands.declaration.Flag.FAST;
import static dev.ebb.commands.declaration.Flag.READONLY;
import static dev.ebb.commands.declaration.Flag.WRITE;
import static dev.ebb.commands.declaration.KeyUse.ACCESS;
import static dev.ebb.commands.declaration.KeyUse.DELETE;
import static dev.ebb.commands.declaration.KeyUse.RO;
import static dev.ebb.commands.declaration.KeyUse.RW;
import static dev.ebb.commands.declaration.KeyUse.UPDATE;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.Errors;
import dev.ebb.commands.declaration.Keys;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.keyspace.effects.Effect;
import dev.ebb.keyspace.store.Extension;
import dev.ebb.keyspace.streams.ConsumerGroup;
import dev.ebb.keyspace.streams.StreamId;
import dev.ebb.keyspace.streams.StreamValue;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Adding, removing and listing a stream's entries. */
public final class EntryCommands {
    private static final KeyEvent ADDED = Streams.event("xadd");
    private static final KeyEvent TRIMMED = Streams.event("xtrim");
    private static final KeyEvent ID_SET = Streams.event("xsetid");
    private static final Slice XADD = Slice.of("XADD");
    private static final String TRIM_USAGE = "<MAXLEN | MINID> [= | ~] threshold [LIMIT count]";

    private EntryCommands() {}

    public static List<Command.Declaration> all() {
        return List.of(
                Command.of("XADD key [NOMKSTREAM] " + References.USAGE
                                + " [IDMPAUTO producer | IDMP producer idempotent-id] [" + TRIM_USAGE
                                + "] <* | id> field value [field value ...]")
                        .summary("Appends an entry to a stream, and may trim the oldest.")
                        .flags(WRITE, DENYOOM, FAST)
                        .keys(Keys.at(1, RW, UPDATE))
                        .handler(EntryCommands::xadd),
                Command.of("XTRIM key " + TRIM_USAGE + " " + References.USAGE)
                        .summary("Removes a stream's oldest entries.")
                        .flags(WRITE)
                        .keys(Keys.at(1, RW, DELETE))
                        .handler(EntryCommands::xtrim),
                Command.of("XSETID key last-id [ENTRIESADDED entries-added] [MAXDELETEDID max-deleted-id]")
                        .summary("Sets a stream's last id and what it remembers of removed entries.")
                        .flags(WRITE, DENYOOM, FAST)
                        .keys(Keys.at(1, RW, UPDATE))
                        .handler(EntryCommands::xsetid),
                Command.of("XLEN key")
                        .summary("Counts a stream's entries.")
                        .flags(READONLY, FAST)
                        .keys(Keys.at(1, RO))
                        .handler(EntryCommands::xlen),
                Command.of("XRANGE key start end [COUNT count]")
                        .summary("Returns the entries between two ids, oldest first.")
                        .flags(READONLY)
                        .keys(Keys.at(1, RO, ACCESS))
                        .handler(call -> range(call, false)),
                Command.of("XREVRANGE key end start [COUNT count]")
                        .summary("Returns the entries between two ids, newest first.")
                        .flags(READONLY)
                        .keys(Keys.at(1, RO, ACCESS))
                        .handler(call -> range(call, true)));
    }

    private static void xadd(Call call) {
        XaddOptions options = new XaddOptions(call, true);
        int idAt = options.end();
        NewId wanted = idAt < call.size() ? NewId.parse(call.word(idAt)) : NewId.AUTOMATIC;
        options.checkId(wanted);
        options.checkLimit();
        int wordCount = call.size() - idAt - 1;
        if (wordCount < 2 || wordCount % 2 != 0) {
            throw Errors.wrongArity(call.command());
        }
        List<Slice> words = call.wordsFrom(idAt + 1);
        Idempotency idempotency = options.idempotency(words);
        if (idempotency == null) {
            wanted.checkPossible();
        } else {
            call.noteIfReplayed(Extension.IDEMPOTENT_STREAMS);
        }
        StreamValue stream = call.edit(1, StreamValue.TYPE, ADDED);
        if (stream == null && !options.createsStream()) {
            call.reply().nil();
            return;
        }
        if (idempotency != null && stream != null) {
            StreamId original = idempotency.findRepeat(stream, wanted);
            if (original != null) {
                call.require(Extension.IDEMPOTENT_STREAMS);
                idempotency.countRepeat(stream);
                Streams.replyId(call.reply(), original);
                return;
            }
        }
        StreamId id = wanted.after(stream == null ? StreamId.MIN : stream.lastId(), call.nowMs());
        if (!StreamValue.fitsOneEntry(words)) {
            throw Errors.of("Elements are too large to be stored");
        }
        if (idempotency != null) {
            call.require(Extension.IDEMPOTENT_STREAMS);
        }

        call.noEffect();
        if (stream == null) {
            stream = Streams.create(call, 1, ADDED, created -> append(created, id, words, idempotency));
        } else {
            append(stream, id, words, idempotency);
        }
        Slice idWord = Slice.of(id.toString());
        // A trim is stated within the XADD, unless other effects have to come between the two.
        boolean trimsApart = idempotency != null || options.mindsGroups();
        long trimmed = trimsApart ? 0 : trim(stream, options);
        Effect effect = call.effect(XADD).word(call.word(1));
        if (trimmed > 0) {
            options.addTrimTo(effect, stream);
        }
        effect.word(idWord);
        words.forEach(effect::word);
        if (idempotency != null) {
            idempotency.stateRecord(stream, id);
        }
        if (trimsApart) {
            trimAndState(call, stream, options);
        }
        call.reply().bulk(idWord);
    }

    private static void append(StreamValue stream, StreamId id, List<Slice> words, @Nullable Idempotency idempotency) {
        if (idempotency == null) {
            stream.append(id, words);
        } else {
            idempotency.remember(stream, id, () -> stream.append(id, words));
        }
    }

    /** Returns how many entries went. */
    private static long trim(StreamValue stream, XaddOptions options) {
        if (!options.trims()) {
            return 0;
        }
        stream.continueAs(TRIMMED);
        return options.trim(stream);
    }

    private static long trimAndState(Call call, StreamValue stream, XaddOptions options) {
        long trimmed = trim(stream, options);
        if (trimmed > 0) {
            options.addTrimTo(call.effect("XTRIM").word(call.word(1)), stream);
        }
        return trimmed;
    }

    private static void xtrim(Call call) {
        XaddOptions options = new XaddOptions(call, false);
        if (options.end() < call.size()) {
            throw Errors.syntax();
        }
        options.checkLimit();
        if (!options.trims()) {
            throw Errors.of("syntax error, XTRIM must be called with a trimming strategy");
        }
        StreamValue stream = call.edit(1, StreamValue.TYPE, TRIMMED);
        call.reply().integer(stream == null ? 0 : trimAndState(call, stream, options));
    }

    private static void xsetid(Call call) {
        StreamId lastId = Ids.exact(call.word(2));
        long entriesAdded = StreamValue.UNKNOWN;
        StreamId maxDeletedId = StreamId.MIN;
        for (int i = 3; i < call.size(); i += 2) {
            if (call.is(i, "entriesadded")) {
                entriesAdded = call.integer(i + 1);
                refuseIf(entriesAdded < 0, "entries_added must be positive");
            } else if (call.is(i, "maxdeletedid")) {
                maxDeletedId = Ids.exact(call.word(i + 1));
                refuseIf(
                        lastId.isBefore(maxDeletedId),
                        "The ID specified in XSETID is smaller than the provided max_deleted_entry_id");
            } else {
                throw Errors.syntax();
            }
        }
        StreamValue stream = Streams.existing(call.edit(1, StreamValue.TYPE, ID_SET));
        refuseIf(
                lastId.isBefore(stream.maxDeletedId()),
                "The ID specified in XSETID is smaller than current max_deleted_entry_id");
        refuseIf(
                lastId.isBefore(stream.lastId()) && lastId.isBefore(stream.topId()),
                "The ID specified in XSETID is smaller than the target stream top item");
        refuseIf(
                entriesAdded != StreamValue.UNKNOWN && entriesAdded < stream.length(),
                "The entries_added specified in XSETID is smaller than the target stream length");
        long added = entriesAdded == StreamValue.UNKNOWN ? stream.entriesAdded() : entriesAdded;
        List<ConsumerGroup> recounted = added < stream.entriesAdded()
                ? stream.groups().filter(group -> group.entriesRead() > added).toList()
                : List.of();
        stream.setHistory(lastId, added, maxDeletedId.equals(StreamId.MIN) ? stream.maxDeletedId() : maxDeletedId);
        call.effectAsGiven();
        // Redis would leave these groups' counts as they were.
        recounted.forEach(group -> Delivery.statePosition(call, stream.key(), group));
        call.reply().ok();
    }

    private static void xlen(Call call) {
        StreamValue stream = call.find(1, StreamValue.TYPE);
        call.reply().integer(stream == null ? 0 : stream.length());
    }

    private static void range(Call call, boolean backwards) {
        StreamId low = Ids.low(call.word(backwards ? 3 : 2));
        StreamId high = Ids.high(call.word(backwards ? 2 : 3));
        long count = Long.MAX_VALUE;
        for (int i = 4; i < call.size(); i += 2) {
            if (!call.is(i, "count")) {
                throw Errors.syntax();
            }
            count = call.integer(i + 1);
        }
        StreamValue stream = call.find(1, StreamValue.TYPE);
        if (stream == null) {
            call.reply().array(0);
        } else if (count <= 0) {
            call.reply().nilArray();
        } else {
            Streams.replyEntries(
                    call.reply(), backwards ? stream.reverseRange(low, high) : stream.range(low, high), count);
        }
    }

    private static void refuseIf(boolean isWrong, String error) {
        if (isWrong) {
            throw Errors.of(error);
        }
    }
}
