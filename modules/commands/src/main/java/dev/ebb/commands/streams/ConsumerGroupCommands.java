package dev.ebb.commands.streams;

import static dev.ebb.commands.declaration.Flag.DENYOOM;
import static dev.ebb.commands.declaration.Flag.WRITE;
import static dev.ebb.commands.declaration.KeyUse.DELETE;
import static dev.ebb.commands.declaration.KeyUse.INSERT;
import static dev.ebb.commands.declaration.KeyUse.RW;
import static dev.ebb.commands.declaration.KeyUse.UPDATE;

import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.CommandException;
import dev.ebb.commands.Errors;
import dev.ebb.commands.declaration.Keys;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.keyspace.streams.ConsumerGroup;
import dev.ebb.keyspace.streams.GroupConsumer;
import dev.ebb.keyspace.streams.StreamId;
import dev.ebb.keyspace.streams.StreamValue;
import java.util.List;

/** XGROUP: making and removing groups and consumers. */
public final class ConsumerGroupCommands {
    private static final KeyEvent CREATED = Streams.event("xgroup-create");
    private static final KeyEvent ID_SET = Streams.event("xgroup-setid");
    private static final KeyEvent DESTROYED = Streams.event("xgroup-destroy");
    private static final KeyEvent CONSUMER_DELETED = Streams.event("xgroup-delconsumer");

    private record Options(boolean createsStream, long entriesRead) {
        static Options parse(Call call, boolean mayCreateStream) {
            boolean createsStream = false;
            long entriesRead = StreamValue.UNKNOWN;
            int index = 5;
            while (index < call.size()) {
                if (mayCreateStream && call.is(index, "mkstream")) {
                    createsStream = true;
                    index++;
                } else if (call.is(index, "entriesread") && index + 1 < call.size()) {
                    entriesRead = call.integer(index + 1);
                    if (entriesRead < StreamValue.UNKNOWN) {
                        throw Errors.of("value for ENTRIESREAD must be positive or -1");
                    }
                    index += 2;
                } else {
                    throw Streams.subcommandSyntax(call);
                }
            }
            return new Options(createsStream, entriesRead);
        }

        /** No group can have read more than was ever added. */
        long entriesReadOf(StreamValue stream) {
            return Math.min(entriesRead, stream.entriesAdded());
        }
    }

    private ConsumerGroupCommands() {}

    public static List<Command.Declaration> all() {
        return List.of(
                Command.of("XGROUP|CREATE key group <id | $> [MKSTREAM] [ENTRIESREAD entries-read]")
                        .summary("Makes a consumer group that reads on after an id.")
                        .flags(WRITE, DENYOOM)
                        .keys(Keys.at(2, RW, INSERT))
                        .handler(ConsumerGroupCommands::create),
                Command.of("XGROUP|SETID key group <id | $> [ENTRIESREAD entries-read]")
                        .summary("Sets the id that a group reads on after.")
                        .flags(WRITE)
                        .keys(Keys.at(2, RW, UPDATE))
                        .handler(ConsumerGroupCommands::setId),
                Command.of("XGROUP|DESTROY key group")
                        .summary("Removes a group, with its consumers and pending entries.")
                        .flags(WRITE)
                        .keys(Keys.at(2, RW, DELETE))
                        .handler(ConsumerGroupCommands::destroy),
                Command.of("XGROUP|CREATECONSUMER key group consumer")
                        .summary("Adds a consumer to a group.")
                        .flags(WRITE, DENYOOM)
                        .keys(Keys.at(2, RW, INSERT))
                        .handler(ConsumerGroupCommands::createConsumer),
                Command.of("XGROUP|DELCONSUMER key group consumer")
                        .summary("Removes a consumer, and counts the pending entries that go with it.")
                        .flags(WRITE)
                        .keys(Keys.at(2, RW, DELETE))
                        .handler(ConsumerGroupCommands::deleteConsumer));
    }

    private static void create(Call call) {
        Options options = Options.parse(call, true);
        StreamValue stream = options.createsStream() ? call.edit(2, StreamValue.TYPE, CREATED) : edit(call, CREATED);
        if (call.size() > 8) {
            throw Streams.subcommandSyntax(call);
        }
        StreamId lastId = stream == null ? StreamId.MIN : stream.lastId();
        StreamId position = call.is(4, "$") ? lastId : Ids.exact(call.word(4));
        if (stream != null && stream.group(call.word(3)) != null) {
            throw new CommandException("BUSYGROUP Consumer Group name already exists");
        }
        call.noEffect();
        if (stream == null) {
            Streams.create(
                    call,
                    2,
                    CREATED,
                    created -> created.addGroup(call.word(3), position, options.entriesReadOf(created)));
        } else {
            stream.addGroup(call.word(3), position, options.entriesReadOf(stream));
        }
        call.effectAsGiven();
        call.reply().ok();
    }

    private static void setId(Call call) {
        Options options = Options.parse(call, false);
        StreamValue stream = edit(call, ID_SET);
        ConsumerGroup group = Streams.subcommandGroup(call, stream);
        if (call.size() > 7) {
            throw Streams.subcommandSyntax(call);
        }
        group.moveTo(call.is(4, "$") ? stream.lastId() : Ids.bound(call.word(4)), options.entriesReadOf(stream));
        call.reply().ok();
    }

    private static void destroy(Call call) {
        StreamValue stream = edit(call, DESTROYED);
        ConsumerGroup group = stream.group(call.word(3));
        if (group != null) {
            stream.removeGroup(group);
        }
        call.reply().flag(group != null);
    }

    private static void createConsumer(Call call) {
        ConsumerGroup group = Streams.subcommandGroup(call, edit(call, Delivery.CONSUMER_CREATED));
        boolean isNew = group.consumer(call.word(4)) == null;
        if (isNew) {
            call.noEffect();
            group.addConsumer(call.word(4), call.nowMs());
            call.effectAsGiven();
        }
        call.reply().flag(isNew);
    }

    private static void deleteConsumer(Call call) {
        ConsumerGroup group = Streams.subcommandGroup(call, edit(call, CONSUMER_DELETED));
        GroupConsumer consumer = group.consumer(call.word(4));
        call.reply().integer(consumer == null ? 0 : consumer.pendingCount());
        if (consumer != null) {
            group.removeConsumer(consumer);
        }
    }

    private static StreamValue edit(Call call, KeyEvent event) {
        StreamValue stream = call.edit(2, StreamValue.TYPE, event);
        if (stream == null) {
            throw Errors.of("The XGROUP subcommand requires the key to exist. Note that for CREATE you may want to use "
                    + "the MKSTREAM option to create an empty stream automatically.");
        }
        return stream;
    }
}
