package dev.ebb.commands.lists;

import static dev.ebb.commands.declaration.Flag.BLOCKING;
import static dev.ebb.commands.declaration.Flag.FAST;
import static dev.ebb.commands.declaration.Flag.WRITE;
import static dev.ebb.commands.declaration.KeyUse.ACCESS;
import static dev.ebb.commands.declaration.KeyUse.DELETE;
import static dev.ebb.commands.declaration.KeyUse.RW;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.Errors;
import dev.ebb.commands.Wait;
import dev.ebb.commands.declaration.Keys;
import dev.ebb.commands.options.MultiPop;
import dev.ebb.keyspace.lists.End;
import dev.ebb.keyspace.lists.ListValue;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Taking elements from the ends of lists. A command that chooses among keys goes into the stream as a plain pop. */
public final class ListPopCommands {
    private ListPopCommands() {}

    public static List<Command.Declaration> all() {
        return List.of(
                pop(End.LEFT),
                pop(End.RIGHT),
                blockingPop(End.LEFT),
                blockingPop(End.RIGHT),
                Command.of("LMPOP numkeys key [key ...] <LEFT | RIGHT> [COUNT count]")
                        .summary("Takes elements from the first of several lists that has any.")
                        .flags(WRITE)
                        .keys(Keys.countedAt(1, RW, ACCESS, DELETE))
                        .handler(ListPopCommands::lmpop),
                Command.of("BLMPOP timeout numkeys key [key ...] <LEFT | RIGHT> [COUNT count]")
                        .summary("Takes elements from the first of several lists that has any, or waits for some.")
                        .flags(WRITE, BLOCKING)
                        .keys(Keys.countedAt(2, RW, ACCESS, DELETE))
                        .handler(ListPopCommands::blmpop));
    }

    private static Command.Declaration pop(End end) {
        return Command.of(Ends.popCommand(end) + " key [count]")
                .summary("Takes elements from the " + Ends.noun(end) + " of a list.")
                .flags(WRITE, FAST)
                .keys(Keys.at(1, RW, ACCESS, DELETE))
                .handler(call -> pop(call, end));
    }

    private static Command.Declaration blockingPop(End end) {
        return Command.of("B" + Ends.popCommand(end) + " key [key ...] timeout")
                .summary("Takes the " + Ends.noun(end)
                        + " of the first of several lists that has one, or waits for one.")
                .flags(WRITE, BLOCKING)
                .keys(Keys.range(1, -2, 1, RW, ACCESS, DELETE))
                .handler(call -> blockingPop(call, end));
    }

    private static void pop(Call call, End end) {
        if (call.size() > 3) {
            throw Errors.wrongArity(call.command());
        }
        boolean hasCount = call.size() == 3;
        long count = hasCount ? call.integer(2, 0, Long.MAX_VALUE, Errors.NEGATIVE) : 1;
        ListValue list = call.edit(1, ListValue.TYPE, Ends.pop(end));
        if (list == null && hasCount) {
            call.reply().nilArray();
        } else if (list == null) {
            call.reply().nil();
        } else if (hasCount) {
            takeSeveral(call, list, end, count);
        } else {
            takeOne(call, list, end);
        }
    }

    private static void blockingPop(Call call, End end) {
        long timeoutMs = Wait.timeoutFromSeconds(call, call.size() - 1);
        List<Slice> keys = call.wordsFrom(1).subList(0, call.size() - 2);
        ListValue list = firstList(call, keys, end);
        if (list == null) {
            call.block(new Wait(keys, ListValue.TYPE, timeoutMs));
            return;
        }
        call.reply().array(2);
        call.reply().bulk(list.key());
        takeOne(call, list, end);
        call.effect(Ends.popCommand(end)).word(list.key());
    }

    private static void lmpop(Call call) {
        if (!popFromFirst(call, MultiPop.parse(call, 1, "left", "right"))) {
            call.reply().nilArray();
        }
    }

    private static void blmpop(Call call) {
        MultiPop pop = MultiPop.parse(call, 2, "left", "right");
        long timeoutMs = Wait.timeoutFromSeconds(call, 1);
        if (!popFromFirst(call, pop)) {
            call.block(new Wait(pop.keys(), ListValue.TYPE, timeoutMs));
        }
    }

    /** Returns false, with no reply, if there is no list. */
    private static boolean popFromFirst(Call call, MultiPop pop) {
        End end = pop.fromFirstEnd() ? End.LEFT : End.RIGHT;
        ListValue list = firstList(call, pop.keys(), end);
        if (list != null) {
            call.reply().array(2);
            call.reply().bulk(list.key());
            long taken = takeSeveral(call, list, end, pop.count());
            call.effect(Ends.popCommand(end)).word(list.key()).word(taken);
        }
        return list != null;
    }

    private static @Nullable ListValue firstList(Call call, List<Slice> keys, End end) {
        for (Slice key : keys) {
            ListValue list = Call.as(ListValue.TYPE, call.database().edit(key, Ends.pop(end)));
            if (list != null) {
                return list;
            }
        }
        return null;
    }

    private static void takeOne(Call call, ListValue list, End end) {
        call.reply().bulk(list.get(list.indexAt(end)));
        list.drop(end, 1);
    }

    private static long takeSeveral(Call call, ListValue list, End end, long wanted) {
        long count = Math.min(wanted, list.size());
        call.reply().array(count);
        if (count > 0) {
            list.visit(list.indexAt(end), count, end.opposite(), call.reply()::bulk);
            list.drop(end, count);
        }
        return count;
    }
}
