package dev.ebb.commands.zsets;

import static dev.ebb.commands.declaration.Flag.DENYOOM;
import static dev.ebb.commands.declaration.Flag.READONLY;
import static dev.ebb.commands.declaration.Flag.WRITE;
import static dev.ebb.commands.declaration.KeyUse.ACCESS;
import static dev.ebb.commands.declaration.KeyUse.OW;
import static dev.ebb.commands.declaration.KeyUse.RO;
import static dev.ebb.commands.declaration.KeyUse.UPDATE;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.Errors;
import dev.ebb.commands.declaration.Keys;
import dev.ebb.commands.declaration.Usage;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.keyspace.effects.Effect;
import dev.ebb.keyspace.store.Extension;
import dev.ebb.keyspace.zsets.Scored;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** ZUNION, ZINTER, ZDIFF, and their storing and counting forms. */
public final class CombineCommands {
    private static final Slice SUM = Slice.of("SUM");
    private static final String KEYS = " numkeys key [key ...]";
    private static final String WEIGHTED_KEYS =
            KEYS + " [WEIGHTS weight [weight ...]] [AGGREGATE <SUM | MIN | MAX | COUNT>]";

    /**
     * @param countWords the indexes of the words that chose {@link Aggregate#COUNT}, even if a later one overrode them
     * @param sumIsSame whether the result would be the same with SUM in place of those words
     */
    private record Result(List<Scored> members, boolean withScores, Set<Integer> countWords, boolean sumIsSame) {}

    private CombineCommands() {}

    public static List<Command.Declaration> all() {
        return List.of(
                replying("ZUNION" + WEIGHTED_KEYS, Combination.UNION)
                        .summary("Returns the members that are in any of the sets."),
                replying("ZINTER" + WEIGHTED_KEYS, Combination.INTERSECTION)
                        .summary("Returns the members that are in all of the sets."),
                replying("ZDIFF" + KEYS, Combination.DIFFERENCE)
                        .summary("Returns the members of the first set that are in none of the others."),
                storing("ZUNIONSTORE destination" + WEIGHTED_KEYS, Combination.UNION)
                        .summary("Stores the members that are in any of the sets."),
                storing("ZINTERSTORE destination" + WEIGHTED_KEYS, Combination.INTERSECTION)
                        .summary("Stores the members that are in all of the sets."),
                storing("ZDIFFSTORE destination" + KEYS, Combination.DIFFERENCE)
                        .summary("Stores the members of the first set that are in none of the others."),
                Command.of("ZINTERCARD" + KEYS + " [LIMIT limit]")
                        .summary("Counts the members that are in all of the sets.")
                        .flags(READONLY)
                        .keys(Keys.countedAt(1, RO, ACCESS))
                        .handler(CombineCommands::zintercard));
    }

    private static Command.Declaration replying(String usage, Combination combination) {
        return Command.of(usage + " [WITHSCORES]")
                .flags(READONLY)
                .keys(Keys.countedAt(1, RO, ACCESS))
                .handler(call -> reply(call, combine(call, combination, false)));
    }

    private static Command.Declaration storing(String usage, Combination combination) {
        KeyEvent event = SortedSets.event(Usage.parse(usage).name());
        return Command.of(usage)
                .flags(WRITE, DENYOOM)
                .keys(Keys.at(1, OW, UPDATE), Keys.countedAt(2, RO, ACCESS))
                .handler(call -> store(call, combine(call, combination, true), event));
    }

    /**
     * Older copies don't know COUNT. They get SUM where that is the same, as it is for plain sets. No older command counts the
     * members of a sorted set regardless of their scores, so otherwise they get the result.
     */
    private static void store(Call call, Result result, KeyEvent event) {
        if (!result.sumIsSame()) {
            SortedSets.storeAndStateResult(call, call.word(1), result.members(), event);
            return;
        }
        long changes = call.keyspace().changes();
        SortedSets.store(call, call.word(1), result.members(), event);
        boolean hasChanged = !result.members().isEmpty() || call.keyspace().changes() != changes;
        if (hasChanged && !result.countWords().isEmpty()) {
            Effect effect = call.effect(call.command().name().toUpperCase(Locale.ROOT));
            for (int index = 1; index < call.size(); index++) {
                effect.word(result.countWords().contains(index) ? SUM : call.word(index));
            }
        }
    }

    private static void reply(Call call, Result result) {
        Collections.sort(result.members());
        Listing listing = Listing.of(call, result.withScores());
        call.reply().array((long) result.members().size() * listing.elementsEach());
        result.members().forEach(member -> listing.write(call.reply(), member.name(), member.score()));
    }

    private static Result combine(Call call, Combination combination, boolean stores) {
        if (stores) {
            noteCountIfReplayed(call);
        }
        int countIndex = stores ? 2 : 1;
        List<Operand> operands = operands(call, countIndex);
        boolean isWeighted = combination != Combination.DIFFERENCE;
        Aggregate aggregate = Aggregate.SUM;
        boolean withScores = false;
        Set<Integer> countWords = new HashSet<>();
        int next = countIndex + 1 + operands.size();
        while (next < call.size()) {
            if (isWeighted && call.is(next, "weights") && next + operands.size() < call.size()) {
                for (int i = 0; i < operands.size(); i++) {
                    operands.set(i, operands.get(i).weighted(call.real(++next, "weight value is not a float")));
                }
            } else if (isWeighted && call.is(next, "aggregate")) {
                aggregate = Aggregate.parse(call, ++next);
                if (aggregate == Aggregate.COUNT) {
                    countWords.add(next);
                }
            } else if (!stores && call.is(next, "withscores")) {
                withScores = true;
            } else {
                throw Errors.syntax();
            }
            next++;
        }
        List<Scored> members = new ArrayList<>();
        combination.visit(
                operands,
                aggregate,
                call.keyspace().newDistinctNames(),
                (name, score) -> members.add(new Scored(combination == Combination.UNION ? name : name.copy(), score)));
        boolean sumIsSame = aggregate != Aggregate.COUNT || operands.stream().noneMatch(Operand::hasScores);
        return new Result(members, withScores, countWords, sumIsSame);
    }

    /** It comes before the keys are looked up, since one of another type ends the command before its options are read. */
    private static void noteCountIfReplayed(Call call) {
        if (call.keyspace().rules().isApplying()) {
            long keyCount = Math.min(Math.max(0, call.integer(2)), call.size());
            for (int i = 3 + (int) keyCount; i < call.size(); i++) {
                if (call.word(i).is("count")) {
                    call.noteIfReplayed(Extension.NEWER_COMMANDS);
                }
            }
        }
    }

    private static void zintercard(Call call) {
        List<Operand> operands = operands(call, 1);
        long limit = limit(call, 2 + operands.size());
        call.reply().integer(Combination.countShared(operands, limit == 0 ? Long.MAX_VALUE : limit));
    }

    /** 0 for none. */
    private static long limit(Call call, int from) {
        long limit = 0;
        for (int i = from; i < call.size(); i += 2) {
            if (!call.is(i, "limit")) {
                throw Errors.syntax();
            }
            limit = call.integer(i + 1, 0, Long.MAX_VALUE, "LIMIT can't be negative");
        }
        return limit;
    }

    private static List<Operand> operands(Call call, int countIndex) {
        long count = call.integer(countIndex);
        if (count < 1) {
            throw Errors.of(
                    "at least 1 input key is needed for '" + call.command().name() + "' command");
        }
        if (count >= call.size() - countIndex) {
            throw Errors.syntax();
        }
        List<Operand> operands = new ArrayList<>();
        for (int i = 1; i <= count; i++) {
            operands.add(Operand.of(call.database().find(call.word(countIndex + i))));
        }
        return operands;
    }
}
