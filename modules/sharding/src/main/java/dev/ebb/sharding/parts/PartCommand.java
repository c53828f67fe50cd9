package dev.ebb.sharding.parts;

import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.Errors;
import dev.ebb.commands.declaration.Flag;
import dev.ebb.commands.declaration.KeyUse;
import dev.ebb.commands.declaration.Keys;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.keyspace.Value;
import dev.ebb.keyspace.ValueType;
import dev.ebb.keyspace.hashes.HashValue;
import dev.ebb.keyspace.lists.End;
import dev.ebb.keyspace.lists.ListValue;
import dev.ebb.keyspace.sets.SetValue;
import dev.ebb.keyspace.streams.ConsumerGroup;
import dev.ebb.keyspace.streams.GroupConsumer;
import dev.ebb.keyspace.streams.IdempotencyWindow;
import dev.ebb.keyspace.streams.PendingEntry;
import dev.ebb.keyspace.streams.StreamId;
import dev.ebb.keyspace.streams.StreamValue;
import dev.ebb.keyspace.types.StringValue;
import dev.ebb.keyspace.zsets.SortedSetValue;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * {@code SHARDS PART} adds some items to a value that is arriving from another shard. The first part makes the key.
 *
 * <pre>
 * string  | the whole string's length | its next bytes |
 * list    | element |
 * set     | member | deadline |
 * zset    | member | the score's 64 bits | deadline |
 * hash    | field | value | deadline |
 * stream  | a {@link StreamItem} | its words |
 * </pre>
 *
 * <p>A deadline is -1 for none. Ordinary commands would not do. They need one command for each member with a deadline,
 * copy a growing string again and again, and cannot state a consumer's times or a stream's counts.
 */
public final class PartCommand {
    private static final int KEY = 2;
    private static final int TYPE = 3;
    private static final int DEADLINE = 4;

    private final Call call;
    private int nextWord = DEADLINE + 1;

    private PartCommand(Call call) {
        this.call = call;
    }

    public static Command.Declaration declaration() {
        return Command.of("SHARDS|PART key type deadline word [word ...]")
                .summary(
                        "Adds to a value that is moving here. Only a shard's log has this command, and no client may send it.")
                .flags(Flag.WRITE, Flag.ADMIN, Flag.NOSCRIPT, Flag.NO_MULTI)
                .keys(Keys.at(KEY, KeyUse.RW, KeyUse.INSERT))
                .handler(call -> new PartCommand(call).apply());
    }

    private void apply() {
        if (!call.keyspace().rules().isApplying()) {
            throw Errors.of("only a shard's log has SHARDS PART");
        }
        switch (call.keyword(TYPE)) {
            case "string" -> addAll(StringValue.TYPE, this::addBytes);
            case "list" -> addAll(ListValue.TYPE, list -> list.push(End.RIGHT, word()));
            case "set" -> addAll(SetValue.TYPE, set -> set.addStored(word(), number()));
            case "zset" ->
                addAll(SortedSetValue.TYPE, set -> set.putStored(word(), Double.longBitsToDouble(number()), number()));
            case "hash" -> addAll(HashValue.TYPE, hash -> hash.addStored(word(), word(), number()));
            case "stream" -> addAll(StreamValue.TYPE, this::addToStream);
            default -> throw Errors.syntax();
        }
        call.reply().ok();
    }

    private <V extends Value> void addAll(ValueType<V> type, Consumer<V> addItem) {
        V existing = call.edit(KEY, type, KeyEvent.QUIET);
        V value = existing == null ? create(type) : existing;
        try {
            while (nextWord < call.size()) {
                addItem.accept(value);
            }
        } catch (MemoryExhaustedException e) {
            // The move fails anyway, and a half-changed value that stayed would be restated whole, on the heap.
            call.delete(value);
            throw e;
        }
    }

    private <V extends Value> V create(ValueType<V> type) {
        Value value = call.database().put(call.word(KEY), type, new Slice(), call.integer(DEADLINE), KeyEvent.QUIET);
        return type.valueClass().cast(value instanceof StreamValue stream ? stream.initialize() : value);
    }

    private void addBytes(StringValue string) {
        int finalLength = (int) number();
        string.appendTowards(finalLength, word());
    }

    private void addToStream(StreamValue stream) {
        switch (StreamItem.valueOf(word().toString())) {
            case ENTRY -> stream.append(id(), words((int) number()));
            case HISTORY -> stream.setHistory(id(), number(), id());
            case GROUP -> stream.addGroup(word(), id(), number());
            case CONSUMER -> groupOf(stream).addConsumer(word(), number()).activeAt(number());
            case PENDING -> addPending(groupOf(stream));
            case RELEASED -> groupOf(stream).release(id(), number());
            case WINDOW -> setWindow(stream, new IdempotencyWindow((int) number(), (int) number()));
            case MESSAGE -> stream.producers().remember(word(), word(), id());
            case COUNTS -> stream.producers().setCounts(number(), number());
        }
    }

    private void addPending(ConsumerGroup group) {
        GroupConsumer consumer = known(group.consumer(word()));
        group.assign(new PendingEntry(id(), number(), number()), consumer);
    }

    private void setWindow(StreamValue stream, IdempotencyWindow window) {
        if (number() == 1) {
            stream.producers().configure(window);
        } else {
            stream.producers().setWindow(window);
        }
    }

    private ConsumerGroup groupOf(StreamValue stream) {
        return known(stream.group(word()));
    }

    private static <T> T known(@Nullable T found) {
        if (found == null) {
            throw Errors.of("a part names a group or a consumer that no earlier part has made");
        }
        return found;
    }

    private Slice word() {
        return call.word(nextWord++);
    }

    private List<Slice> words(int count) {
        nextWord += count;
        return call.wordsFrom(nextWord - count).subList(0, count);
    }

    private long number() {
        return call.integer(nextWord++);
    }

    private StreamId id() {
        return new StreamId(number(), number());
    }
}
