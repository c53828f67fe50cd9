package dev.ebb.commands.zsets;

import static dev.ebb.commands.declaration.Flag.READONLY;
import static dev.ebb.commands.declaration.KeyUse.ACCESS;
import static dev.ebb.commands.declaration.KeyUse.RO;

import dev.ebb.base.bytes.Doubles;
import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.Errors;
import dev.ebb.commands.declaration.Keys;
import dev.ebb.commands.options.Sampling;
import dev.ebb.commands.options.ScanOptions;
import dev.ebb.keyspace.zsets.SortedSetValue;
import java.util.ArrayList;
import java.util.List;

/** Reading a sorted set's members in no particular order. */
public final class BrowseCommands {
    private BrowseCommands() {}

    public static List<Command.Declaration> all() {
        return List.of(
                Command.of("ZRANDMEMBER key [count [WITHSCORES]]")
                        .summary("Returns members of a sorted set at random.")
                        .flags(READONLY)
                        .keys(Keys.at(1, RO, ACCESS))
                        .handler(BrowseCommands::zrandmember),
                Command.of("ZSCAN key cursor [MATCH pattern] [COUNT count]")
                        .summary("Returns some members with their scores, and a cursor for more.")
                        .flags(READONLY)
                        .keys(Keys.at(1, RO, ACCESS))
                        .handler(BrowseCommands::zscan));
    }

    private static void zrandmember(Call call) {
        if (call.size() == 2) {
            SortedSetValue set = call.find(1, SortedSetValue.TYPE);
            call.reply().bulkOrNil(set == null ? null : set.random().name());
            return;
        }
        long count = call.negatable(2);
        boolean withScores = call.is(3, "withscores");
        if (call.size() > (withScores ? 4 : 3)) {
            throw Errors.syntax();
        }
        if (withScores && Math.abs(count) > Long.MAX_VALUE / 2) {
            throw Errors.of("value is out of range");
        }
        Listing listing = Listing.of(call, withScores);
        Sampling.reply(
                call,
                call.find(1, SortedSetValue.TYPE),
                count,
                listing.elementsEach(),
                member -> listing.write(call.reply(), member.name(), member.score()));
    }

    private static void zscan(Call call) {
        long cursor = ScanOptions.cursor(call, 2);
        SortedSetValue set = call.find(1, SortedSetValue.TYPE);
        if (set == null) {
            ScanOptions.reply(call, 0, List.of());
            return;
        }
        ScanOptions options = ScanOptions.ofMembers(call, 3);
        List<Slice> found = new ArrayList<>();
        long next = set.scan(cursor, options.count(), (name, score) -> {
            if (options.matches(name)) {
                found.add(name.copy());
                // Here alone, Redis spells out every digit of a large set's scores.
                found.add(set.isPacked() ? Doubles.spell(score) : Slice.of(Doubles.formatInFull(score)));
            }
        });
        ScanOptions.reply(call, next, found);
    }
}
