package dev.ebb.commands.hashes;

import static dev.ebb.commands.declaration.Flag.FAST;
import static dev.ebb.commands.declaration.Flag.READONLY;
import static dev.ebb.commands.declaration.KeyUse.ACCESS;
import static dev.ebb.commands.declaration.KeyUse.RO;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.Errors;
import dev.ebb.commands.declaration.Keys;
import dev.ebb.commands.options.Sampling;
import dev.ebb.commands.options.ScanOptions;
import dev.ebb.keyspace.collections.Sampled;
import dev.ebb.keyspace.hashes.HashValue;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reading fields. A missing key is an empty hash. */
public final class HashReadCommands {
    private HashReadCommands() {}

    public static List<Command.Declaration> all() {
        return List.of(
                Command.of("HGET key field")
                        .summary("Returns a field's value.")
                        .flags(READONLY, FAST)
                        .keys(Keys.at(1, RO, ACCESS))
                        .memberAt(2)
                        .handler(call -> call.reply().bulkOrNil(valueOf(find(call), call.word(2)))),
                Command.of("HMGET key field [field ...]")
                        .summary("Returns the values of several fields.")
                        .flags(READONLY, FAST)
                        .keys(Keys.at(1, RO, ACCESS))
                        .memberAt(2)
                        .handler(call -> replyValues(call, find(call), call.wordsFrom(2))),
                measure("HEXISTS key field", "Tells whether a field exists.", HashReadCommands::hexists)
                        .memberAt(2),
                measure("HSTRLEN key field", "Returns the length of a field's value.", HashReadCommands::hstrlen)
                        .memberAt(2),
                measure("HLEN key", "Returns the number of fields.", HashReadCommands::hlen),
                listing("HGETALL key", "Returns all fields with their values.", HashReadCommands::hgetall),
                listing("HKEYS key", "Returns the names of all fields.", call -> column(call, (name, value) -> name)),
                listing("HVALS key", "Returns the values of all fields.", call -> column(call, (name, value) -> value)),
                listing(
                        "HRANDFIELD key [count [WITHVALUES]]",
                        "Returns fields chosen at random.",
                        HashReadCommands::hrandfield),
                listing(
                        "HSCAN key cursor [MATCH pattern] [COUNT count] [NOVALUES]",
                        "Walks through the fields, a few at a time.",
                        HashReadCommands::hscan));
    }

    static void replyValues(Call call, @Nullable HashValue hash, List<Slice> fields) {
        call.reply().array(fields.size());
        fields.forEach(field -> call.reply().bulkOrNil(valueOf(hash, field)));
    }

    private static @Nullable Slice valueOf(@Nullable HashValue hash, Slice field) {
        return hash == null ? null : hash.get(field);
    }

    private static Command.Declaration measure(String usage, String summary, Consumer<Call> handler) {
        return Command.of(usage)
                .summary(summary)
                .flags(READONLY, FAST)
                .keys(Keys.at(1, RO))
                .handler(handler);
    }

    private static Command.Declaration listing(String usage, String summary, Consumer<Call> handler) {
        return Command.of(usage)
                .summary(summary)
                .flags(READONLY)
                .keys(Keys.at(1, RO, ACCESS))
                .handler(handler);
    }

    private static @Nullable HashValue find(Call call) {
        return call.find(1, HashValue.TYPE);
    }

    private static long sizeOf(@Nullable HashValue hash) {
        return hash == null ? 0 : hash.size();
    }

    private static void hexists(Call call) {
        call.reply().flag(valueOf(find(call), call.word(2)) != null);
    }

    private static void hstrlen(Call call) {
        Slice value = valueOf(find(call), call.word(2));
        call.reply().integer(value == null ? 0 : value.length());
    }

    private static void hlen(Call call) {
        call.reply().integer(sizeOf(find(call)));
    }

    private static void hgetall(Call call) {
        HashValue hash = find(call);
        call.reply().map(sizeOf(hash));
        if (hash != null) {
            hash.forEach((name, value, deadlineMs) -> {
                call.reply().bulk(name);
                call.reply().bulk(value);
            });
        }
    }

    private static void column(Call call, BinaryOperator<Slice> choice) {
        HashValue hash = find(call);
        call.reply().array(sizeOf(hash));
        if (hash != null) {
            hash.forEach((name, value, deadlineMs) -> call.reply().bulk(choice.apply(name, value)));
        }
    }

    private static void hrandfield(Call call) {
        if (call.size() == 2) {
            Sampled<HashValue.Field> fields = sampled(call);
            call.reply().bulkOrNil(fields == null ? null : fields.random().name());
            return;
        }
        long count = call.negatable(2);
        boolean withValues = call.is(3, "withvalues");
        if (call.size() > (withValues ? 4 : 3)) {
            throw Errors.syntax();
        }
        if (withValues && Math.abs(count) > Long.MAX_VALUE / 2) {
            throw Errors.of("value is out of range");
        }
        boolean paired = withValues && call.reply().isResp3();
        Sampling.reply(call, sampled(call), count, withValues && !paired ? 2 : 1, field -> {
            if (paired) {
                call.reply().array(2);
            }
            call.reply().bulk(field.name());
            if (withValues) {
                call.reply().bulk(field.value());
            }
        });
    }

    private static @Nullable Sampled<HashValue.Field> sampled(Call call) {
        HashValue hash = find(call);
        return hash == null ? null : hash.sampled();
    }

    private static void hscan(Call call) {
        long cursor = ScanOptions.cursor(call, 2);
        HashValue hash = find(call);
        if (hash == null) {
            ScanOptions.reply(call, 0, List.of());
            return;
        }
        boolean[] namesOnly = {false};
        ScanOptions options = new ScanOptions(call, 3, index -> {
            namesOnly[0] = call.is(index, "novalues");
            return namesOnly[0] ? index : ScanOptions.Extra.NONE.take(index);
        });
        List<Slice> found = new ArrayList<>();
        long next = hash.scan(cursor, options.count(), (name, value, deadlineMs) -> {
            if (options.matches(name)) {
                found.add(name.copy());
                if (!namesOnly[0]) {
                    found.add(value.copy());
                }
            }
        });
        ScanOptions.reply(call, next, found);
    }
}
