package dev.ebb.commands.lists;

import static dev.ebb.commands.declaration.Flag.DENYOOM;
import static dev.ebb.commands.declaration.Flag.FAST;
import static dev.ebb.commands.declaration.Flag.WRITE;
import static dev.ebb.commands.declaration.KeyUse.DELETE;
import static dev.ebb.commands.declaration.KeyUse.INSERT;
import static dev.ebb.commands.declaration.KeyUse.RW;
import static dev.ebb.commands.declaration.KeyUse.UPDATE;

import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.Errors;
import dev.ebb.commands.declaration.Keys;
import dev.ebb.commands.options.Ranks;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.keyspace.lists.End;
import dev.ebb.keyspace.lists.ListValue;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Adding to a list, and changing it in the middle. */
public final class ListEditCommands {
    private static final KeyEvent LINSERT = Ends.event("linsert");
    private static final KeyEvent LSET = Ends.event("lset");
    private static final KeyEvent LREM = Ends.event("lrem");
    private static final KeyEvent LTRIM = Ends.event("ltrim");

    private ListEditCommands() {}

    public static List<Command.Declaration> all() {
        return List.of(
                push(End.LEFT),
                push(End.RIGHT),
                pushIfPresent(End.LEFT),
                pushIfPresent(End.RIGHT),
                Command.of("LINSERT key <BEFORE | AFTER> pivot element")
                        .summary("Adds an element beside the first that equals the pivot.")
                        .flags(WRITE, DENYOOM)
                        .keys(Keys.at(1, RW, INSERT))
                        .handler(ListEditCommands::linsert),
                Command.of("LSET key index element")
                        .summary("Replaces the element at an index.")
                        .flags(WRITE, DENYOOM)
                        .keys(Keys.at(1, RW, UPDATE))
                        .handler(ListEditCommands::lset),
                Command.of("LREM key count element")
                        .summary(
                                "Removes so many equal elements: from the tail if the count is negative, and all if it is 0.")
                        .flags(WRITE)
                        .keys(Keys.at(1, RW, DELETE))
                        .handler(ListEditCommands::lrem),
                Command.of("LTRIM key start stop")
                        .summary("Keeps only the elements between two indexes.")
                        .flags(WRITE)
                        .keys(Keys.at(1, RW, DELETE))
                        .handler(ListEditCommands::ltrim));
    }

    private static Command.Declaration push(End end) {
        return Command.of(Ends.initial(end) + "PUSH key element [element ...]")
                .summary("Adds elements at the " + Ends.noun(end) + " of a list, and returns its length.")
                .flags(WRITE, DENYOOM, FAST)
                .keys(Keys.at(1, RW, INSERT))
                .handler(call -> pushAll(call, call.editOrCreate(1, ListValue.TYPE, Ends.push(end)), end));
    }

    private static Command.Declaration pushIfPresent(End end) {
        return Command.of(Ends.initial(end) + "PUSHX key element [element ...]")
                .summary("Adds elements at the " + Ends.noun(end) + " of a list, but only if it exists.")
                .flags(WRITE, DENYOOM, FAST)
                .keys(Keys.at(1, RW, INSERT))
                .handler(call -> pushAll(call, call.edit(1, ListValue.TYPE, Ends.push(end)), end));
    }

    private static void pushAll(Call call, @Nullable ListValue list, End end) {
        for (int index = 2; list != null && index < call.size(); index++) {
            list.push(end, call.word(index));
        }
        call.reply().integer(list == null ? 0 : list.size());
    }

    private static void linsert(Call call) {
        End side = Ends.parse(call, 2, "before", "after");
        ListValue list = call.edit(1, ListValue.TYPE, LINSERT);
        if (list == null) {
            call.reply().integer(0);
        } else {
            call.reply().integer(list.insert(side, call.word(3), call.word(4)) ? list.size() : -1);
        }
    }

    private static void lset(Call call) {
        ListValue list = call.edit(1, ListValue.TYPE, LSET);
        if (list == null) {
            throw Errors.noSuchKey();
        }
        long index = Ranks.of(call.integer(2), list.size());
        if (index == Ranks.NONE) {
            throw Errors.of("index out of range");
        }
        list.set(index, call.word(3));
        call.reply().ok();
    }

    private static void lrem(Call call) {
        long count = call.negatable(2);
        ListValue list = call.edit(1, ListValue.TYPE, LREM);
        long limit = count == 0 ? Long.MAX_VALUE : Math.abs(count);
        call.reply().integer(list == null ? 0 : list.remove(call.word(3), count < 0 ? End.RIGHT : End.LEFT, limit));
    }

    private static void ltrim(Call call) {
        long start = call.integer(2);
        long stop = call.integer(3);
        ListValue list = call.edit(1, ListValue.TYPE, LTRIM);
        if (list != null) {
            Ranks kept = Ranks.between(start, stop, list.size());
            list.drop(End.LEFT, kept.first());
            list.drop(End.RIGHT, list.size() - kept.count());
        }
        call.reply().ok();
    }
}
