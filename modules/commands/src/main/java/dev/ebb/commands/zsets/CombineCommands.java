package dev.ebb.commands.zsets;

import static dev.ebb.commands.declaration.Flag.DENYOOM;
import static dev.ebb.commands.declaration.Flag.READONLY;
import static dev.ebb.commands.declaration.Flag.WRITE;
import static dev.ebb.commands.declaration.KeyUse.ACCESS;
import static dev.ebb.commands.declaration.KeyUse.OW;
import static dev.ebb.commands.declaration.KeyUse.RO;
import static dev.ebb.commands.declaration.KeyUse.UPDATE;

import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.Errors;
import dev.ebb.commands.declaration.Keys;
import dev.ebb.commands.declaration.Usage;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.keyspace.zsets.Scored;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.agrona.collections.MutableLong;

/** ZUNION, ZINTER, ZDIFF, and their storing and counting forms. */
public final class CombineCommands {
    private static final String KEYS = " numkeys key [key ...]";
    private static final String WEIGHTED_KEYS = KEYS + " [WEIGHTS weight [weight ...]] [AGGREGATE <SUM | MIN | MAX>]";

    private record Result(List<Scored> members, boolean withScores) {}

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
                .handler(call -> SortedSets.store(
                        call, call.word(1), combine(call, combination, true).members(), event));
    }

    private static void reply(Call call, Result result) {
        Collections.sort(result.members());
        Listing listing = Listing.of(call, result.withScores());
        call.reply().array((long) result.members().size() * listing.elementsEach());
        result.members().forEach(member -> listing.write(call.reply(), member.name(), member.score()));
    }

    private static Result combine(Call call, Combination combination, boolean stores) {
        int countIndex = stores ? 2 : 1;
        List<Operand> operands = operands(call, countIndex);
        boolean isWeighted = combination != Combination.DIFFERENCE;
        Aggregate aggregate = Aggregate.SUM;
        boolean withScores = false;
        int next = countIndex + 1 + operands.size();
        while (next < call.size()) {
            if (isWeighted && call.is(next, "weights") && next + operands.size() < call.size()) {
                for (int i = 0; i < operands.size(); i++) {
                    operands.set(i, operands.get(i).weighted(call.real(++next, "weight value is not a float")));
                }
            } else if (isWeighted && call.is(next, "aggregate")) {
                aggregate = Aggregate.parse(call, ++next);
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
        return new Result(members, withScores);
    }

    private static void zintercard(Call call) {
        List<Operand> operands = operands(call, 1);
        long limit = limit(call, 2 + operands.size());
        MutableLong count = new MutableLong();
        Combination.INTERSECTION.visit(
                operands,
                Aggregate.SUM,
                call.keyspace().newDistinctNames(),
                (name, score) -> count.incrementAndGet() != limit);
        call.reply().integer(count.get());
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
