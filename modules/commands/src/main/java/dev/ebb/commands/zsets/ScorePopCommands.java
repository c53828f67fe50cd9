package dev.ebb.commands.zsets;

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
import dev.ebb.commands.options.Ranks;
import dev.ebb.keyspace.effects.Effect;
import dev.ebb.keyspace.zsets.SortedSetValue;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Taking the members with the lowest or highest scores, at once or when there are some. */
public final class ScorePopCommands {
    private enum End {
        MIN("zpopmin"),
        MAX("zpopmax");

        private final String event;

        End(String event) {
            this.event = event;
        }

        @Nullable
        SortedSetValue open(Call call, Slice key) {
            return Call.as(SortedSetValue.TYPE, call.database().edit(key, SortedSets.event(event)));
        }

        /** Removes members that the set has, and writes them with no array around them. */
        void pop(Call call, SortedSetValue set, long count, Listing listing) {
            Ranks ranks = new Ranks(this == MIN ? 0 : set.size() - count, count);
            listing.writeMembers(call.reply(), set, ranks, this == MAX);
            set.removeRanks(ranks.first(), count);
        }

        Effect effect(Call call, Slice key) {
            return call.effect(this == MIN ? "ZPOPMIN" : "ZPOPMAX").word(key);
        }
    }

    private ScorePopCommands() {}

    public static List<Command.Declaration> all() {
        return List.of(
                pop("ZPOPMIN key [count]", End.MIN).summary("Removes and returns the members with the lowest scores."),
                pop("ZPOPMAX key [count]", End.MAX).summary("Removes and returns the members with the highest scores."),
                blockingPop("BZPOPMIN key [key ...] timeout", End.MIN)
                        .summary("Pops the lowest member of the first sorted set that has one, or waits for one."),
                blockingPop("BZPOPMAX key [key ...] timeout", End.MAX)
                        .summary("Pops the highest member of the first sorted set that has one, or waits for one."),
                Command.of("ZMPOP numkeys key [key ...] <MIN | MAX> [COUNT count]")
                        .summary("Pops members from the first sorted set that has any.")
                        .flags(WRITE)
                        .keys(Keys.countedAt(1, RW, ACCESS, DELETE))
                        .handler(ScorePopCommands::zmpop),
                Command.of("BZMPOP timeout numkeys key [key ...] <MIN | MAX> [COUNT count]")
                        .summary("Pops members from the first sorted set that has any, or waits for some.")
                        .flags(WRITE, BLOCKING)
                        .keys(Keys.countedAt(2, RW, ACCESS, DELETE))
                        .handler(ScorePopCommands::bzmpop));
    }

    private static Command.Declaration pop(String usage, End end) {
        return Command.of(usage)
                .flags(WRITE, FAST)
                .keys(Keys.at(1, RW, ACCESS, DELETE))
                .handler(call -> zpop(call, end));
    }

    private static Command.Declaration blockingPop(String usage, End end) {
        return Command.of(usage)
                .flags(WRITE, BLOCKING, FAST)
                .keys(Keys.range(1, -2, 1, RW, ACCESS, DELETE))
                .handler(call -> bzpop(call, end));
    }

    private static void zpop(Call call, End end) {
        if (call.size() > 3) {
            throw Errors.syntax();
        }
        boolean hasCount = call.size() == 3;
        long wanted = hasCount ? call.integer(2, 0, Long.MAX_VALUE, Errors.NEGATIVE) : 1;
        SortedSetValue set = end.open(call, call.word(1));
        if (set == null) {
            call.reply().array(0);
            return;
        }
        Listing listing = hasCount ? Listing.of(call, true) : Listing.FLAT;
        long count = Math.min(wanted, set.size());
        call.reply().array(count * listing.elementsEach());
        end.pop(call, set, count, listing);
    }

    private static void bzpop(Call call, End end) {
        long timeoutMs = Wait.timeoutFromSeconds(call, call.size() - 1);
        List<Slice> keys = call.wordsFrom(1).subList(0, call.size() - 2);
        for (Slice key : keys) {
            SortedSetValue set = end.open(call, key);
            if (set != null) {
                call.reply().array(3);
                call.reply().bulk(key);
                end.pop(call, set, 1, Listing.FLAT);
                end.effect(call, key);
                return;
            }
        }
        call.block(new Wait(keys, SortedSetValue.TYPE, timeoutMs));
    }

    private static void zmpop(Call call) {
        if (!popFromFirst(call, MultiPop.parse(call, 1, "min", "max"))) {
            call.reply().nilArray();
        }
    }

    private static void bzmpop(Call call) {
        MultiPop request = MultiPop.parse(call, 2, "min", "max");
        long timeoutMs = Wait.timeoutFromSeconds(call, 1);
        if (!popFromFirst(call, request)) {
            call.block(new Wait(request.keys(), SortedSetValue.TYPE, timeoutMs));
        }
    }

    private static boolean popFromFirst(Call call, MultiPop request) {
        End end = request.fromFirstEnd() ? End.MIN : End.MAX;
        for (Slice key : request.keys()) {
            SortedSetValue set = end.open(call, key);
            if (set != null) {
                long count = Math.min(request.count(), set.size());
                call.reply().array(2);
                call.reply().bulk(key);
                call.reply().array(count);
                end.pop(call, set, count, Listing.PAIRS);
                end.effect(call, key).word(count);
                return true;
            }
        }
        return false;
    }
}
