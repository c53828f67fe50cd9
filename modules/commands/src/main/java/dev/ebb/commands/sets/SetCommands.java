package dev.ebb.commands.sets;

import static dev.ebb.commands.declaration.Flag.DENYOOM;
import static dev.ebb.commands.declaration.Flag.FAST;
import static dev.ebb.commands.declaration.Flag.READONLY;
import static dev.ebb.commands.declaration.Flag.WRITE;
import static dev.ebb.commands.declaration.KeyUse.ACCESS;
import static dev.ebb.commands.declaration.KeyUse.DELETE;
import static dev.ebb.commands.declaration.KeyUse.INSERT;
import static dev.ebb.commands.declaration.KeyUse.RO;
import static dev.ebb.commands.declaration.KeyUse.RW;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.Errors;
import dev.ebb.commands.declaration.Keys;
import dev.ebb.commands.options.Sampling;
import dev.ebb.commands.options.ScanOptions;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.keyspace.effects.Effect;
import dev.ebb.keyspace.sets.SetValue;
import dev.ebb.resp.RespWriter;
import java.util.ArrayList;
import java.util.List;

/** The members of one set. */
public final class SetCommands {
    private static final KeyEvent SADD = new KeyEvent("sadd", KeyEvent.Category.SET);
    private static final KeyEvent SREM = new KeyEvent("srem", KeyEvent.Category.SET);
    private static final KeyEvent SPOP = new KeyEvent("spop", KeyEvent.Category.SET);

    /** Keeps each SREM that stands for an SPOP well within what a replica takes in one request. */
    private static final int MEMBERS_PER_EFFECT = 1024;

    private SetCommands() {}

    public static List<Command.Declaration> all() {
        return List.of(
                Command.of("SADD key member [member ...]")
                        .summary("Adds members to a set, and returns how many were new.")
                        .flags(WRITE, DENYOOM, FAST)
                        .keys(Keys.at(1, RW, INSERT))
                        .memberAt(2)
                        .handler(SetCommands::sadd),
                Command.of("SREM key member [member ...]")
                        .summary("Removes members from a set, and returns how many were there.")
                        .flags(WRITE, FAST)
                        .keys(Keys.at(1, RW, DELETE))
                        .memberAt(2)
                        .handler(SetCommands::srem),
                Command.of("SMOVE source destination member")
                        .summary("Moves a member from one set to another.")
                        .flags(WRITE, FAST)
                        .keys(Keys.at(1, RW, ACCESS, DELETE), Keys.at(2, RW, INSERT))
                        .handler(SetCommands::smove),
                Command.of("SPOP key [count]")
                        .summary("Removes members at random, and returns them.")
                        .flags(WRITE, FAST)
                        .keys(Keys.at(1, RW, ACCESS, DELETE))
                        .handler(SetCommands::spop),
                Command.of("SCARD key")
                        .summary("Returns how many members a set has.")
                        .flags(READONLY, FAST)
                        .keys(Keys.at(1, RO))
                        .handler(SetCommands::scard),
                Command.of("SISMEMBER key member")
                        .summary("Tells whether a set holds a member.")
                        .flags(READONLY, FAST)
                        .keys(Keys.at(1, RO))
                        .memberAt(2)
                        .handler(SetCommands::sismember),
                Command.of("SMISMEMBER key member [member ...]")
                        .summary("Tells, for each of several members, whether a set holds it.")
                        .flags(READONLY, FAST)
                        .keys(Keys.at(1, RO, ACCESS))
                        .memberAt(2)
                        .handler(SetCommands::smismember),
                Command.of("SMEMBERS key")
                        .summary("Returns a whole set.")
                        .flags(READONLY)
                        .keys(Keys.at(1, RO, ACCESS))
                        .handler(SetCommands::smembers),
                Command.of("SRANDMEMBER key [count]")
                        .summary("Returns members at random. With a negative count they may repeat.")
                        .flags(READONLY)
                        .keys(Keys.at(1, RO, ACCESS))
                        .handler(SetCommands::srandmember),
                Command.of("SSCAN key cursor [MATCH pattern] [COUNT count]")
                        .summary("Returns some members and a cursor for the next.")
                        .flags(READONLY)
                        .keys(Keys.at(1, RO, ACCESS))
                        .handler(SetCommands::sscan));
    }

    private static void sadd(Call call) {
        SetValue set = call.editOrCreate(1, SetValue.TYPE, SADD);
        int added = 0;
        for (int index = 2; index < call.size(); index++) {
            added += set.add(call.word(index)) ? 1 : 0;
        }
        call.reply().integer(added);
    }

    private static void srem(Call call) {
        SetValue set = call.edit(1, SetValue.TYPE, SREM);
        int removed = 0;
        for (int index = 2; set != null && index < call.size(); index++) {
            removed += set.remove(call.word(index)) ? 1 : 0;
        }
        call.reply().integer(removed);
    }

    private static void smove(Call call) {
        SetValue source = call.edit(1, SetValue.TYPE, SREM);
        if (source == null) {
            call.reply().flag(false);
            return;
        }
        Call.as(SetValue.TYPE, call.database().inspect(call.word(2)));
        boolean isMember = source.contains(call.word(3));
        if (isMember && !call.word(1).equals(call.word(2))) {
            source.move(call.word(3), () -> call.editOrCreate(2, SetValue.TYPE, SADD));
        }
        call.reply().flag(isMember);
    }

    private static void spop(Call call) {
        boolean hasCount = hasCount(call);
        long count = hasCount ? call.integer(2, 0, Long.MAX_VALUE, Errors.NEGATIVE) : 1;
        SetValue set = call.edit(1, SetValue.TYPE, SPOP);
        long popped = set == null ? 0 : Math.min(count, set.size());
        if (hasCount) {
            call.reply().set(popped);
        } else if (set == null) {
            call.reply().nil();
        }
        if (set != null && hasCount && popped == set.size()) {
            set.forEach(call.reply()::bulk);
            set.markChanged();
            call.delete(set);
        } else if (set != null) {
            popAtRandom(call, set, popped);
        }
    }

    private static void popAtRandom(Call call, SetValue set, long count) {
        // The members outweigh the request, so their effects get room now, while a shortage still costs nothing.
        if (count > 1) {
            call.keyspace().effects().reserve(count * (set.memoryBytes() / set.size() + RespWriter.BULK_FRAME_BYTES));
        }
        for (long left = count; left > 0; left -= MEMBERS_PER_EFFECT) {
            Effect srem = call.effect("SREM").word(call.word(1));
            for (long i = Math.min(left, MEMBERS_PER_EFFECT); i > 0; i--) {
                Slice member = set.random();
                set.remove(member);
                srem.word(member);
                call.reply().bulk(member);
            }
        }
    }

    private static void scard(Call call) {
        SetValue set = call.find(1, SetValue.TYPE);
        call.reply().integer(set == null ? 0 : set.size());
    }

    private static void sismember(Call call) {
        SetValue set = call.find(1, SetValue.TYPE);
        call.reply().flag(set != null && set.contains(call.word(2)));
    }

    private static void smismember(Call call) {
        SetValue set = call.find(1, SetValue.TYPE);
        call.reply().array(call.size() - 2);
        for (int index = 2; index < call.size(); index++) {
            call.reply().flag(set != null && set.contains(call.word(index)));
        }
    }

    private static void smembers(Call call) {
        SetValue set = call.find(1, SetValue.TYPE);
        call.reply().set(set == null ? 0 : set.size());
        if (set != null) {
            set.forEach(call.reply()::bulk);
        }
    }

    private static void srandmember(Call call) {
        if (hasCount(call)) {
            long count = call.negatable(2);
            Sampling.reply(call, call.find(1, SetValue.TYPE), count, 1, call.reply()::bulk);
        } else {
            SetValue set = call.find(1, SetValue.TYPE);
            call.reply().bulkOrNil(set == null ? null : set.random());
        }
    }

    private static void sscan(Call call) {
        long cursor = ScanOptions.cursor(call, 2);
        SetValue set = call.find(1, SetValue.TYPE);
        if (set == null) {
            ScanOptions.reply(call, 0, List.of());
            return;
        }
        ScanOptions options = ScanOptions.ofMembers(call, 3);
        List<Slice> found = new ArrayList<>();
        long next = set.scan(cursor, options.count(), member -> {
            if (options.matches(member)) {
                found.add(member.copy());
            }
        });
        ScanOptions.reply(call, next, found);
    }

    private static boolean hasCount(Call call) {
        if (call.size() > 3) {
            throw Errors.syntax();
        }
        return call.size() == 3;
    }
}
