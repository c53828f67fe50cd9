package dev.ebb.commands.sort;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.slots.HashSlots;
import dev.ebb.commands.Call;
import dev.ebb.commands.Errors;
import dev.ebb.commands.declaration.Flag;
import dev.ebb.commands.options.Ranks;
import dev.ebb.resp.Request;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The arguments of SORT and SORT_RO. Of an option that is given twice the last counts, GET aside. */
final class SortOptions {
    private static final int FIRST_OPTION = 2;

    final List<KeyPattern> gets = new ArrayList<>();

    @Nullable
    KeyPattern by;

    @Nullable
    Slice destination;

    boolean descending;
    boolean alphabetical;

    /** Set by a BY that is the same for every element. */
    boolean unsorted;

    private long offset;
    private long count = -1;

    SortOptions(Call call) {
        for (int index = FIRST_OPTION; index < call.size(); index++) {
            switch (call.keyword(index)) {
                case "asc" -> descending = false;
                case "desc" -> descending = true;
                case "alpha" -> alphabetical = true;
                case "get" -> {
                    Slice pattern = call.word(++index);
                    if (!pattern.is("#")) {
                        checkSlot(call, "GET", pattern);
                    }
                    gets.add(new KeyPattern(pattern));
                }
                case "by" -> {
                    by = new KeyPattern(call.word(++index));
                    unsorted |= !by.hasStar();
                    if (by.hasStar()) {
                        checkSlot(call, "BY", call.word(index));
                    }
                }
                case "limit" -> {
                    refuseIf(index + 2 >= call.size());
                    offset = call.integer(++index);
                    count = call.integer(++index);
                }
                case "store" -> {
                    refuseIf(!call.command().has(Flag.WRITE));
                    destination = call.word(++index);
                }
                default -> throw Errors.syntax();
            }
        }
    }

    /** The position of the key that STORE names, or 0. */
    static int destinationIn(Request request) {
        int found = 0;
        for (int index = FIRST_OPTION; index + 1 < request.size(); index++) {
            Slice word = request.get(index);
            if (word.is("store")) {
                found = ++index;
            } else if (word.is("by") || word.is("get")) {
                index++;
            } else if (word.is("limit")) {
                index += 2;
            }
        }
        return found;
    }

    /** The part of so many ordered elements that LIMIT keeps. */
    Ranks window(long size) {
        long first = Math.min(Math.max(0, offset), size);
        return new Ranks(first, count < 0 ? size - first : Math.min(count, size - first));
    }

    /** A shard may lack the keys of any slot but that of the sorted key. */
    private static void checkSlot(Call call, String option, Slice pattern) {
        if (call.obeysClusterMode() && HashSlots.ofPattern(pattern) != HashSlots.of(call.word(1))) {
            throw Errors.of(option + " option of SORT denied in Cluster mode when keys formed by the pattern may be in"
                    + " different slots.");
        }
    }

    private static void refuseIf(boolean isMalformed) {
        if (isMalformed) {
            throw Errors.syntax();
        }
    }
}
