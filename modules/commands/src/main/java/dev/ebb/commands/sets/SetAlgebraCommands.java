package dev.ebb.commands.sets;

import static dev.ebb.commands.declaration.Flag.DENYOOM;
import static dev.ebb.commands.declaration.Flag.READONLY;
import static dev.ebb.commands.declaration.Flag.WRITE;
import static dev.ebb.commands.declaration.KeyUse.ACCESS;
import static dev.ebb.commands.declaration.KeyUse.OW;
import static dev.ebb.commands.declaration.KeyUse.RO;
import static dev.ebb.commands.declaration.KeyUse.UPDATE;

import dev.ebb.base.bytes.Numbers;
import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.Errors;
import dev.ebb.commands.Results;
import dev.ebb.commands.declaration.Keys;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.keyspace.sets.SetValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Intersections, unions and differences of sets. */
public final class SetAlgebraCommands {
    private enum Operation {
        INTERSECTION,
        UNION,
        DIFFERENCE;

        List<Slice> ofStrings(Call call, List<@Nullable SetValue> sets) {
            return switch (this) {
                case INTERSECTION -> SetAlgebra.intersection(sets);
                case UNION -> SetAlgebra.union(sets, call.keyspace().newDistinctNames());
                case DIFFERENCE -> SetAlgebra.difference(sets, call.keyspace().newDistinctNames());
            };
        }

        long[] ofIntegers(List<@Nullable SetValue> sets) {
            return switch (this) {
                case INTERSECTION -> IntegerAlgebra.intersection(sets);
                case UNION -> IntegerAlgebra.union(sets);
                case DIFFERENCE -> IntegerAlgebra.difference(sets);
            };
        }
    }

    private SetAlgebraCommands() {}

    public static List<Command.Declaration> all() {
        return List.of(
                replying("SINTER", "the members that all the sets share", Operation.INTERSECTION),
                storing("SINTERSTORE", "the members that all the sets share", Operation.INTERSECTION),
                replying("SUNION", "the members of any of the sets", Operation.UNION),
                storing("SUNIONSTORE", "the members of any of the sets", Operation.UNION),
                replying("SDIFF", "the members that only the first set has", Operation.DIFFERENCE),
                storing("SDIFFSTORE", "the members that only the first set has", Operation.DIFFERENCE),
                Command.of("SINTERCARD numkeys key [key ...] [LIMIT limit]")
                        .summary("Counts the members that all the sets share, up to a limit.")
                        .flags(READONLY)
                        .keys(Keys.countedAt(1, RO, ACCESS))
                        .handler(SetAlgebraCommands::sintercard));
    }

    private static Command.Declaration replying(String name, String result, Operation operation) {
        return Command.of(name + " key [key ...]")
                .summary("Returns " + result + ".")
                .flags(READONLY)
                .keys(Keys.from(1, RO, ACCESS))
                .handler(call -> reply(call, operation));
    }

    private static Command.Declaration storing(String name, String result, Operation operation) {
        KeyEvent event = new KeyEvent(name.toLowerCase(Locale.ROOT), KeyEvent.Category.SET);
        return Command.of(name + " destination key [key ...]")
                .summary("Stores " + result + ", and returns how many they are.")
                .flags(WRITE, DENYOOM)
                .keys(Keys.at(1, OW, UPDATE), Keys.from(2, RO, ACCESS))
                .handler(call -> store(call, operation, event));
    }

    /** A result that would be stored as sorted integers is given in that order too. */
    private static void reply(Call call, Operation operation) {
        List<@Nullable SetValue> sets = sets(call, 1, call.size());
        if (IntegerAlgebra.suits(sets)) {
            reply(call, operation.ofIntegers(sets));
            return;
        }
        List<Slice> members = operation.ofStrings(call, sets);
        if (call.keyspace().packing().allowsIntegerSet(members.size())
                && members.stream().allMatch(Numbers::isLong)) {
            reply(call, members.stream().mapToLong(Numbers::parseOrMin).sorted().toArray());
        } else {
            call.reply().set(members.size());
            members.forEach(call.reply()::bulk);
        }
    }

    private static void reply(Call call, long[] numbers) {
        call.reply().set(numbers.length);
        for (long number : numbers) {
            call.reply().bulk(number);
        }
    }

    private static void store(Call call, Operation operation, KeyEvent event) {
        List<@Nullable SetValue> sets = sets(call, 2, call.size());
        if (IntegerAlgebra.suits(sets)) {
            long[] numbers = operation.ofIntegers(sets);
            store(call, numbers.length, Results.isSmall(numbers), set -> set.fill(numbers), event);
        } else if (operation == Operation.UNION
                && SetAlgebra.isUnionLarge(sets, call.keyspace().packing())) {
            SetValue union = Results.store(
                    call, call.word(1), SetValue.TYPE, event, false, set -> SetAlgebra.fillWithUnion(set, sets));
            call.reply().integer(union.size());
        } else {
            List<Slice> members = operation.ofStrings(call, sets);
            store(call, members.size(), Results.isSmall(members, Slice::length), set -> set.fill(members), event);
        }
    }

    private static void store(Call call, int size, boolean isSmall, Consumer<SetValue> filler, KeyEvent event) {
        if (size == 0) {
            call.database().delete(call.word(1));
        } else {
            Results.store(call, call.word(1), SetValue.TYPE, event, isSmall, filler);
        }
        call.reply().integer(size);
    }

    private static void sintercard(Call call) {
        long keyCount = call.integer(1, 1, Long.MAX_VALUE, "numkeys should be greater than 0");
        if (keyCount > call.size() - 2) {
            throw Errors.of("Number of keys can't be greater than number of args");
        }
        int keysEnd = 2 + (int) keyCount;
        long limit = 0;
        for (int index = keysEnd; index < call.size(); index += 2) {
            if (!call.is(index, "limit")) {
                throw Errors.syntax();
            }
            limit = call.integer(index + 1, 0, Long.MAX_VALUE, "LIMIT can't be negative");
        }
        call.reply().integer(SetAlgebra.countShared(sets(call, 2, keysEnd), limit == 0 ? Long.MAX_VALUE : limit));
    }

    private static List<@Nullable SetValue> sets(Call call, int from, int to) {
        List<@Nullable SetValue> sets = new ArrayList<>();
        for (int index = from; index < to; index++) {
            sets.add(call.find(index, SetValue.TYPE));
        }
        return sets;
    }
}
