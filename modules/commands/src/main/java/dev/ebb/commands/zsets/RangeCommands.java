package dev.ebb.commands.zsets;

import static dev.ebb.commands.declaration.Flag.DENYOOM;
import static dev.ebb.commands.declaration.Flag.FAST;
import static dev.ebb.commands.declaration.Flag.READONLY;
import static dev.ebb.commands.declaration.Flag.WRITE;
import static dev.ebb.commands.declaration.KeyUse.ACCESS;
import static dev.ebb.commands.declaration.KeyUse.DELETE;
import static dev.ebb.commands.declaration.KeyUse.OW;
import static dev.ebb.commands.declaration.KeyUse.RO;
import static dev.ebb.commands.declaration.KeyUse.RW;
import static dev.ebb.commands.declaration.KeyUse.UPDATE;

import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.declaration.Keys;
import dev.ebb.commands.declaration.Usage;
import dev.ebb.commands.options.Ranks;
import dev.ebb.commands.zsets.Interval.Kind;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.keyspace.effects.Effect;
import dev.ebb.keyspace.zsets.SortedSetValue;
import java.util.List;

/** Reading, counting, copying and removing a run of a sorted set's members. */
public final class RangeCommands {
    private static final KeyEvent ZRANGESTORE = SortedSets.event("zrangestore");

    private RangeCommands() {}

    public static List<Command.Declaration> all() {
        return List.of(
                read("ZRANGE key start stop [BYSCORE | BYLEX] [REV] [LIMIT offset count] [WITHSCORES]")
                        .summary("Returns the members between two ranks, scores or names.")
                        .handler(call -> reply(call, RangeQuery.parse(call, 2, true))),
                range("ZREVRANGE key start stop [WITHSCORES]", Kind.RANK, true)
                        .summary("Returns the members between two ranks, counting from the highest score."),
                range("ZRANGEBYSCORE key min max [WITHSCORES] [LIMIT offset count]", Kind.SCORE, false)
                        .summary("Returns the members between two scores."),
                range("ZREVRANGEBYSCORE key max min [WITHSCORES] [LIMIT offset count]", Kind.SCORE, true)
                        .summary("Returns the members between two scores, highest first."),
                range("ZRANGEBYLEX key min max [LIMIT offset count]", Kind.LEX, false)
                        .summary("Returns the members between two names, where all scores are equal."),
                range("ZREVRANGEBYLEX key max min [LIMIT offset count]", Kind.LEX, true)
                        .summary("Returns the members between two names, last first, where all scores are equal."),
                Command.of("ZRANGESTORE destination source start stop [BYSCORE | BYLEX] [REV] [LIMIT offset count]")
                        .summary("Stores the members between two ranks, scores or names.")
                        .flags(WRITE, DENYOOM)
                        .keys(Keys.at(1, OW, UPDATE), Keys.at(2, RO, ACCESS))
                        .handler(RangeCommands::zrangestore),
                read("ZCOUNT key min max")
                        .summary("Counts the members between two scores.")
                        .flags(FAST)
                        .handler(call -> count(call, Kind.SCORE)),
                read("ZLEXCOUNT key min max")
                        .summary("Counts the members between two names, where all scores are equal.")
                        .flags(FAST)
                        .handler(call -> count(call, Kind.LEX)),
                removal("ZREMRANGEBYRANK key start stop", Kind.RANK).summary("Removes the members between two ranks."),
                removal("ZREMRANGEBYSCORE key min max", Kind.SCORE).summary("Removes the members between two scores."),
                removal("ZREMRANGEBYLEX key min max", Kind.LEX)
                        .summary("Removes the members between two names, where all scores are equal."));
    }

    private static Command.Declaration read(String usage) {
        return Command.of(usage).flags(READONLY).keys(Keys.at(1, RO, ACCESS));
    }

    private static Command.Declaration range(String usage, Kind kind, boolean descending) {
        return read(usage).handler(call -> reply(call, RangeQuery.parse(call, kind, descending)));
    }

    private static Command.Declaration removal(String usage, Kind kind) {
        KeyEvent event = SortedSets.event(Usage.parse(usage).name());
        return Command.of(usage).flags(WRITE).keys(Keys.at(1, RW, DELETE)).handler(call -> remove(call, kind, event));
    }

    private static void reply(Call call, RangeQuery query) {
        SortedSetValue set = call.find(1, SortedSetValue.TYPE);
        if (set == null) {
            call.reply().array(0);
        } else {
            Listing.of(call, query.withScores()).writeArray(call.reply(), set, query.in(set), query.descending());
        }
    }

    private static void zrangestore(Call call) {
        RangeQuery query = RangeQuery.parse(call, 3, false);
        SortedSetValue source = call.find(2, SortedSetValue.TYPE);
        if (source == null) {
            SortedSets.store(call, call.word(1), List.of(), ZRANGESTORE);
            return;
        }
        Ranks ranks = query.in(source);
        boolean isUnrepeatable = isUnrepeatable(query.kind(), source);
        SortedSets.store(call, call.word(1), source.members(ranks.first(), ranks.count()), ZRANGESTORE);
        if (isUnrepeatable && ranks.count() == 0) {
            call.effect("DEL").word(call.word(1));
        } else if (isUnrepeatable) {
            appendRanks(call.effect("ZRANGESTORE").word(call.word(1)).word(call.word(2)), ranks);
        }
    }

    private static void count(Call call, Kind kind) {
        Interval interval = kind.parse(call, 2, false);
        SortedSetValue set = call.find(1, SortedSetValue.TYPE);
        call.reply().integer(set == null ? 0 : interval.in(set).count());
    }

    private static void remove(Call call, Kind kind, KeyEvent event) {
        Interval interval = kind.parse(call, 2, false);
        SortedSetValue set = call.edit(1, SortedSetValue.TYPE, event);
        if (set == null) {
            call.reply().integer(0);
            return;
        }
        Ranks ranks = interval.in(set);
        if (ranks.count() > 0 && isUnrepeatable(kind, set)) {
            appendRanks(call.effect("ZREMRANGEBYRANK").word(call.word(1)), ranks);
        }
        set.removeRanks(ranks.first(), ranks.count());
        call.reply().integer(ranks.count());
    }

    /** Among different scores, what two names select depends on the set's layout, which a replica doesn't share. */
    private static boolean isUnrepeatable(Kind kind, SortedSetValue set) {
        return kind == Kind.LEX && !set.hasOneScore();
    }

    private static void appendRanks(Effect effect, Ranks ranks) {
        effect.word(ranks.first()).word(ranks.first() + ranks.count() - 1);
    }
}
