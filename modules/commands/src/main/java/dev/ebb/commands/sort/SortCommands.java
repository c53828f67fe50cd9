package dev.ebb.commands.sort;

import static dev.ebb.commands.declaration.Flag.DANGEROUS;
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
import dev.ebb.commands.Results;
import dev.ebb.commands.declaration.Keys;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.keyspace.lists.ListFiller;
import dev.ebb.keyspace.lists.ListValue;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sorting a collection by its elements, or by the keys that they name. */
public final class SortCommands {
    private static final String OPTIONS =
            "key [BY pattern] [LIMIT offset count] [GET pattern [GET pattern ...]] [ASC | DESC] [ALPHA]";
    private static final KeyEvent SORTSTORE = new KeyEvent("sortstore", KeyEvent.Category.LIST);
    private static final Slice EMPTY = new Slice();
    /** BY and GET read keys whose names are in the data, so a client can only be told that there are some. */
    private static final Keys NAMED_BY_PATTERNS = Keys.optional(request -> 0, RO, ACCESS);

    private SortCommands() {}

    public static List<Command.Declaration> all() {
        return List.of(
                Command.of("SORT " + OPTIONS + " [STORE destination]")
                        .summary("Sorts a list, a set or a sorted set, and returns or stores the result.")
                        .flags(WRITE, DENYOOM, DANGEROUS)
                        .keys(
                                Keys.at(1, RO, ACCESS),
                                NAMED_BY_PATTERNS,
                                Keys.optional(SortOptions::destinationIn, OW, UPDATE))
                        .handler(SortCommands::sort),
                Command.of("SORT_RO " + OPTIONS)
                        .summary("Sorts a list, a set or a sorted set, and returns the result.")
                        .flags(READONLY, DANGEROUS)
                        .keys(Keys.at(1, RO, ACCESS), NAMED_BY_PATTERNS)
                        .handler(SortCommands::sort));
    }

    private static void sort(Call call) {
        SortOptions options = new SortOptions(call);
        List<@Nullable Slice> result = new ArrayList<>();
        for (Slice element : Ordering.of(call, call.database().find(call.word(1)), options)) {
            if (options.gets.isEmpty()) {
                result.add(element);
            }
            options.gets.forEach(pattern -> result.add(pattern.lookUp(call, element)));
        }
        if (options.destination == null) {
            call.reply().array(result.size());
            result.forEach(call.reply()::bulkOrNil);
        } else {
            store(call, options.destination, result, options.alphabetical && options.by != null && !options.unsorted);
            call.reply().integer(result.size());
        }
    }

    /** @param mayTie whether another server could order equal weights otherwise, and so has to be given the result */
    private static void store(Call call, Slice destination, List<@Nullable Slice> result, boolean mayTie) {
        if (result.isEmpty()) {
            call.database().delete(destination);
            return;
        }
        List<Slice> elements = result.stream()
                .map(element -> element == null ? EMPTY : element)
                .toList();
        boolean isSmall = Results.isSmall(elements, Slice::length);
        ListValue list = Results.store(call, destination, ListValue.TYPE, SORTSTORE, isSmall, empty -> {
            ListFiller filler = empty.filler();
            elements.forEach(filler::add);
            filler.flush();
        });
        if (mayTie) {
            call.effect("DEL").word(destination);
            list.forEach(element -> call.effect("RPUSH").word(destination).word(element));
        }
    }
}
