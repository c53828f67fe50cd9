package dev.ebb.commands.streams;

import static dev.ebb.commands.declaration.Flag.FAST;
import static dev.ebb.commands.declaration.Flag.WRITE;
import static dev.ebb.commands.declaration.KeyUse.DELETE;
import static dev.ebb.commands.declaration.KeyUse.RW;
import static dev.ebb.commands.declaration.KeyUse.UPDATE;

import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.Errors;
import dev.ebb.commands.declaration.Keys;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.keyspace.store.Extension;
import dev.ebb.keyspace.streams.ConsumerGroup;
import dev.ebb.keyspace.streams.StreamId;
import dev.ebb.keyspace.streams.StreamValue;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Deleting entries by their ids, with or without regard to the groups that still need them. */
public final class DeletionCommands {
    private static final KeyEvent DELETED_EVENT = Streams.event("xdel");
    private static final String USAGE = References.USAGE + " IDS numids id [id ...]";

    // What XDELEX and XACKDEL reply for each id.
    private static final int NOT_FOUND = -1;
    private static final int DELETED = 1;
    private static final int STILL_NEEDED = 2;

    private record Options(References references, int idsAt, int idCount) {
        static Options parse(Call call, int from) {
            References references = null;
            int idsAt = 0;
            long idCount = 0;
            int index = from;
            while (index < call.size()) {
                if (call.is(index, "ids") && index + 1 < call.size()) {
                    idCount = call.integer(index + 1, 1, Long.MAX_VALUE, "Number of IDs must be a positive integer");
                    idsAt = index + 2;
                    if (idCount > call.size() - idsAt) {
                        throw Errors.of("The `numids` parameter must match the number of arguments");
                    }
                    index = idsAt + (int) idCount;
                } else if (references == null && References.named(call.word(index)) != null) {
                    references = References.named(call.word(index++));
                } else {
                    throw Errors.syntax();
                }
            }
            if (idCount == 0) {
                throw Errors.of("IDS option is required");
            }
            return new Options(Objects.requireNonNullElse(references, References.KEEPREF), idsAt, (int) idCount);
        }
    }

    private DeletionCommands() {}

    public static List<Command.Declaration> all() {
        return List.of(
                Command.of("XDEL key id [id ...]")
                        .summary("Removes entries from a stream.")
                        .flags(WRITE, FAST)
                        .keys(Keys.at(1, RW, DELETE))
                        .handler(DeletionCommands::xdel),
                Command.of("XDELEX key " + USAGE)
                        .summary(
                                "Removes entries, and may drop them from the groups' pending lists or spare those in use.")
                        .flags(WRITE, FAST)
                        .keys(Keys.at(1, RW, DELETE))
                        .handler(DeletionCommands::xdelex),
                Command.of("XACKDEL key group " + USAGE)
                        .summary("Marks a group's pending entries as done, and removes them as XDELEX does.")
                        .flags(WRITE, FAST)
                        .keys(Keys.at(1, RW, UPDATE, DELETE))
                        .handler(DeletionCommands::xackdel));
    }

    private static void xdel(Call call) {
        StreamValue stream = call.edit(1, StreamValue.TYPE, DELETED_EVENT);
        long deleted = 0;
        if (stream != null) {
            for (StreamId id : Ids.allFrom(call, 2)) {
                deleted += stream.delete(id) ? 1 : 0;
            }
        }
        call.reply().integer(deleted);
    }

    private static void xdelex(Call call) {
        call.noteIfReplayed(Extension.NEWER_COMMANDS);
        StreamValue stream = call.edit(1, StreamValue.TYPE, KeyEvent.QUIET);
        Options options = Options.parse(call, 2);
        if (stream == null) {
            replyNoneFound(call, options);
        } else {
            delete(call, options, stream, null);
        }
    }

    private static void xackdel(Call call) {
        call.noteIfReplayed(Extension.NEWER_COMMANDS);
        StreamValue stream = call.edit(1, StreamValue.TYPE, KeyEvent.QUIET);
        Options options = Options.parse(call, 3);
        ConsumerGroup group = stream == null ? null : stream.group(call.word(2));
        if (group == null) {
            replyNoneFound(call, options);
        } else {
            delete(call, options, group.stream(), group);
        }
    }

    /** With a group, it takes only the entries that are pending there, and acknowledges them first. */
    private static void delete(Call call, Options options, StreamValue stream, @Nullable ConsumerGroup group) {
        List<StreamId> ids = Ids.allFrom(call, options.idsAt, options.idCount);
        Removal removal = new Removal(call, stream);
        Set<StreamId> doomed = new LinkedHashSet<>();
        call.reply().array(ids.size());
        for (StreamId id : ids) {
            if (group != null && !removal.acknowledge(group, id)) {
                call.reply().integer(NOT_FOUND);
            } else if (!removal.prepare(id, options.references)) {
                call.reply().integer(STILL_NEEDED);
            } else {
                boolean found = stream.contains(id) && doomed.add(id);
                call.reply().integer(found || group != null ? DELETED : NOT_FOUND);
            }
        }
        stream.continueAs(DELETED_EVENT);
        removal.delete(doomed);
    }

    private static void replyNoneFound(Call call, Options options) {
        call.reply().array(options.idCount);
        for (int i = 0; i < options.idCount; i++) {
            call.reply().integer(NOT_FOUND);
        }
    }
}
