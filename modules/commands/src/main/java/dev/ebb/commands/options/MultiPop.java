package dev.ebb.commands.options;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.commands.Errors;
import java.util.List;

/**
 * The arguments that LMPOP, ZMPOP and their blocking forms share: {@code numkeys key [key ...] end [COUNT count]}.
 *
 * @param fromFirstEnd whether the first of the two ends was named
 */
public record MultiPop(List<Slice> keys, boolean fromFirstEnd, long count) {
    public static MultiPop parse(Call call, int countIndex, String firstEnd, String secondEnd) {
        long keyCount = call.integer(countIndex, 1, Long.MAX_VALUE, "numkeys should be greater than 0");
        int end = countIndex + 1 + (int) Math.min(keyCount, call.size());
        if (!call.is(end, firstEnd) && !call.is(end, secondEnd)) {
            throw Errors.syntax();
        }
        boolean hasCount = call.is(end + 1, "count");
        long count = hasCount ? call.integer(end + 2, 1, Long.MAX_VALUE, "count should be greater than 0") : 1;
        if (call.size() > end + (hasCount ? 3 : 1)) {
            throw Errors.syntax();
        }
        return new MultiPop(call.wordsFrom(countIndex + 1).subList(0, (int) keyCount), call.is(end, firstEnd), count);
    }
}
