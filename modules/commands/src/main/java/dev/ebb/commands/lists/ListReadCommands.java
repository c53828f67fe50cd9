package dev.ebb.commands.lists;

import static dev.ebb.commands.declaration.Flag.FAST;
import static dev.ebb.commands.declaration.Flag.READONLY;
import static dev.ebb.commands.declaration.KeyUse.ACCESS;
import static dev.ebb.commands.declaration.KeyUse.RO;

import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.Errors;
import dev.ebb.commands.declaration.Keys;
import dev.ebb.commands.options.Ranks;
import dev.ebb.keyspace.lists.End;
import dev.ebb.keyspace.lists.ListCursor;
import dev.ebb.keyspace.lists.ListValue;
import java.util.List;

/** Reading a list. */
public final class ListReadCommands {
    private static final long NO_COUNT = -1;

    private ListReadCommands() {}

    public static List<Command.Declaration> all() {
        return List.of(
                Command.of("LLEN key")
                        .summary("Returns how many elements a list has.")
                        .flags(READONLY, FAST)
                        .keys(Keys.at(1, RO))
                        .handler(ListReadCommands::llen),
                Command.of("LINDEX key index")
                        .summary("Returns the element at an index, which counts from the tail if it is negative.")
                        .flags(READONLY)
                        .keys(Keys.at(1, RO, ACCESS))
                        .handler(ListReadCommands::lindex),
                Command.of("LRANGE key start stop")
                        .summary("Returns the elements between two indexes, both included.")
                        .flags(READONLY)
                        .keys(Keys.at(1, RO, ACCESS))
                        .handler(ListReadCommands::lrange),
                Command.of("LPOS key element [RANK rank] [COUNT num-matches] [MAXLEN len]")
                        .summary("Returns the indexes at which a list holds an element.")
                        .flags(READONLY)
                        .keys(Keys.at(1, RO, ACCESS))
                        .handler(ListReadCommands::lpos));
    }

    private static void llen(Call call) {
        ListValue list = call.find(1, ListValue.TYPE);
        call.reply().integer(list == null ? 0 : list.size());
    }

    private static void lindex(Call call) {
        ListValue list = call.find(1, ListValue.TYPE);
        long index = list == null ? Ranks.NONE : Ranks.of(call.integer(2), list.size());
        call.reply().bulkOrNil(list == null || index == Ranks.NONE ? null : list.get(index));
    }

    private static void lrange(Call call) {
        long start = call.integer(2);
        long stop = call.integer(3);
        ListValue list = call.find(1, ListValue.TYPE);
        Ranks ranks = Ranks.between(start, stop, list == null ? 0 : list.size());
        call.reply().array(ranks.count());
        if (list != null) {
            list.visit(ranks.first(), ranks.count(), End.RIGHT, call.reply()::bulk);
        }
    }

    private static void lpos(Call call) {
        long rank = 1;
        long count = NO_COUNT;
        long maxLength = 0;
        for (int index = 3; index < call.size(); index += 2) {
            switch (call.keyword(index)) {
                case "rank" -> rank = rank(call, index + 1);
                case "count" -> count = call.integer(index + 1, 0, Long.MAX_VALUE, "COUNT can't be negative");
                case "maxlen" -> maxLength = call.integer(index + 1, 0, Long.MAX_VALUE, "MAXLEN can't be negative");
                default -> throw Errors.syntax();
            }
        }
        ListValue list = call.find(1, ListValue.TYPE);
        long wanted = count == NO_COUNT ? 1 : orUnlimited(count);
        long start = call.reply().size();
        long found = list == null ? 0 : replyWithMatches(call, list, rank, wanted, orUnlimited(maxLength));
        if (count != NO_COUNT) {
            call.reply().arrayFrom(start, found);
        } else if (found == 0) {
            call.reply().nil();
        }
    }

    /** Writes the index of each match from the one of this rank on, and returns how many it wrote. */
    private static long replyWithMatches(Call call, ListValue list, long rank, long wanted, long maxLength) {
        End from = rank > 0 ? End.LEFT : End.RIGHT;
        long first = list.indexAt(from);
        ListCursor cursor = list.cursorAt(first);
        long matches = 0;
        long found = 0;
        for (long passed = 0; cursor.hasElement() && passed < maxLength && found < wanted; passed++) {
            if (cursor.element().equals(call.word(2)) && ++matches >= Math.abs(rank)) {
                call.reply().integer(from == End.LEFT ? passed : first - passed);
                found++;
            }
            cursor.step(from.opposite());
        }
        return found;
    }

    private static long rank(Call call, int index) {
        long rank = call.negatable(index);
        if (rank == 0) {
            throw Errors.of(
                    "RANK can't be zero: use 1 to start from the first match, 2 from the second ... or use negative to start from the end of the list");
        }
        return rank;
    }

    private static long orUnlimited(long limit) {
        return limit == 0 ? Long.MAX_VALUE : limit;
    }
}
