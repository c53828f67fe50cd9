package dev.ebb.commands.hashes;

import static dev.ebb.commands.declaration.Flag.DENYOOM;
import static dev.ebb.commands.declaration.Flag.FAST;
import static dev.ebb.commands.declaration.Flag.WRITE;
import static dev.ebb.commands.declaration.KeyUse.ACCESS;
import static dev.ebb.commands.declaration.KeyUse.DELETE;
import static dev.ebb.commands.declaration.KeyUse.INSERT;
import static dev.ebb.commands.declaration.KeyUse.RW;
import static dev.ebb.commands.declaration.KeyUse.UPDATE;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.Errors;
import dev.ebb.commands.declaration.Keys;
import dev.ebb.commands.options.LongDouble;
import dev.ebb.commands.options.Sums;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.effects.Effect;
import dev.ebb.keyspace.hashes.HashValue;
import java.util.List;

/** Setting, counting in and deleting fields. Setting a field clears its deadline, and counting keeps it. */
public final class HashWriteCommands {
    private HashWriteCommands() {}

    public static List<Command.Declaration> all() {
        return List.of(
                Command.of("HSET key field value [field value ...]")
                        .summary("Sets fields, and returns how many are new.")
                        .flags(WRITE, DENYOOM, FAST)
                        .keys(Keys.at(1, RW, UPDATE))
                        .memberAt(2)
                        .handler(call -> call.reply().integer(setAll(call))),
                Command.of("HMSET key field value [field value ...]")
                        .summary("Sets fields.")
                        .flags(WRITE, DENYOOM, FAST)
                        .keys(Keys.at(1, RW, UPDATE))
                        .memberAt(2)
                        .handler(HashWriteCommands::hmset),
                Command.of("HSETNX key field value")
                        .summary("Sets a field unless it exists.")
                        .flags(WRITE, DENYOOM, FAST)
                        .keys(Keys.at(1, RW, INSERT))
                        .memberAt(2)
                        .handler(HashWriteCommands::hsetnx),
                Command.of("HDEL key field [field ...]")
                        .summary("Deletes fields, and the key with its last.")
                        .flags(WRITE, FAST)
                        .keys(Keys.at(1, RW, DELETE))
                        .memberAt(2)
                        .handler(HashWriteCommands::hdel),
                Command.of("HINCRBY key field increment")
                        .summary("Adds to an integer in a field.")
                        .flags(WRITE, DENYOOM, FAST)
                        .keys(Keys.at(1, RW, ACCESS, UPDATE))
                        .memberAt(2)
                        .handler(HashWriteCommands::hincrby),
                Command.of("HINCRBYFLOAT key field increment")
                        .summary("Adds to a decimal number in a field.")
                        .flags(WRITE, DENYOOM, FAST)
                        .keys(Keys.at(1, RW, ACCESS, UPDATE))
                        .memberAt(2)
                        .handler(HashWriteCommands::hincrbyfloat));
    }

    private static long setAll(Call call) {
        if (call.size() % 2 != 0) {
            throw Errors.wrongArity(call.command());
        }
        HashValue hash = call.editOrCreate(1, HashValue.TYPE, HashEvents.HSET);
        long added = 0;
        for (int i = 2; i < call.size(); i += 2) {
            added += hash.put(call.word(i), call.word(i + 1), Database.NO_DEADLINE) ? 1 : 0;
        }
        return added;
    }

    private static void hmset(Call call) {
        setAll(call);
        call.reply().ok();
    }

    private static void hsetnx(Call call) {
        HashValue hash = call.editOrCreate(1, HashValue.TYPE, HashEvents.HSET);
        call.reply().flag(!hash.contains(call.word(2)) && hash.put(call.word(2), call.word(3), Database.NO_DEADLINE));
    }

    private static void hdel(Call call) {
        HashValue hash = call.edit(1, HashValue.TYPE, HashEvents.HDEL);
        long removed = 0;
        for (int i = 2; hash != null && i < call.size(); i++) {
            removed += hash.remove(call.word(i)) ? 1 : 0;
        }
        call.reply().integer(removed);
    }

    private static void hincrby(Call call) {
        long increment = call.integer(3);
        HashValue hash = call.editOrCreate(1, HashValue.TYPE, HashEvents.HINCRBY);
        Slice before = hash.get(call.word(2));
        long sum =
                Sums.exact(before == null ? 0 : Call.parseInteger(before, "hash value is not an integer"), increment);
        hash.put(call.word(2), sum);
        call.reply().integer(sum);
    }

    private static void hincrbyfloat(Call call) {
        LongDouble increment = LongDouble.parse(call.word(3), Errors.NOT_FLOAT);
        if (increment.isInfinite()) {
            throw Errors.of("value is NaN or Infinity");
        }
        HashValue hash = call.editOrCreate(1, HashValue.TYPE, HashEvents.HINCRBYFLOAT);
        Slice field = call.word(2);
        Slice before = hash.get(field);
        Slice sum = increment.plus(
                before == null ? LongDouble.zero() : LongDouble.parse(before, "hash value is not a float"));
        hash.put(field, sum, Database.KEEP_DEADLINE);
        // Another server might round differently.
        Effect effect = hash.deadlineMs(field) == Database.NO_DEADLINE
                ? call.effect("HSET").word(hash.key())
                : call.effect("HSETEX")
                        .word(hash.key())
                        .word("KEEPTTL")
                        .word("FIELDS")
                        .word(1);
        effect.word(field).word(sum);
        call.reply().bulk(sum);
    }
}
