package dev.ebb.commands.zsets;

import dev.ebb.base.bytes.Doubles;
import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.commands.Errors;
import dev.ebb.commands.options.Ranks;
import dev.ebb.keyspace.zsets.SortedSetValue;

/** Two ends that select a run of a sorted set's members. */
interface Interval {
    Ranks in(SortedSetValue set);

    /** What the ends are given as. */
    enum Kind {
        RANK,
        SCORE,
        LEX;

        /** Reads the word at the index and the next. When descending, the higher end comes first. */
        Interval parse(Call call, int index, boolean descending) {
            Slice min = call.word(descending ? index + 1 : index);
            Slice max = call.word(descending ? index : index + 1);
            return switch (this) {
                case RANK -> byRank(call.integer(index), call.integer(index + 1), descending);
                case SCORE -> byScore(min, max);
                case LEX -> byName(min, max);
            };
        }
    }

    private static Interval byRank(long start, long stop, boolean descending) {
        return set -> {
            long size = set.size();
            Ranks ranks = Ranks.between(start, stop, size);
            return descending ? new Ranks(size - ranks.first() - ranks.count(), ranks.count()) : ranks;
        };
    }

    private static Interval byScore(Slice min, Slice max) {
        double low = scoreOf(min);
        double high = scoreOf(max);
        return set -> from(set.countBelow(low, isOpen(min)), set.countBelow(high, !isOpen(max)));
    }

    private static Interval byName(Slice min, Slice max) {
        checkName(min);
        checkName(max);
        return set -> from(countBelow(set, min, isOpen(min)), countBelow(set, max, !isOpen(max)));
    }

    private static Ranks from(long first, long end) {
        return new Ranks(first, Math.max(0, end - first));
    }

    private static boolean isOpen(Slice end) {
        return !end.isEmpty() && end.byteAt(0) == '(';
    }

    private static double scoreOf(Slice end) {
        double score = Doubles.parseLeniently(isOpen(end) ? afterMark(end) : end);
        if (Double.isNaN(score)) {
            throw Errors.of("min or max is not a float");
        }
        return score;
    }

    private static void checkName(Slice end) {
        if (end.isEmpty() || !(end.is("-") || end.is("+") || isOpen(end) || end.byteAt(0) == '[')) {
            throw Errors.of("min or max not valid string range item");
        }
    }

    private static long countBelow(SortedSetValue set, Slice end, boolean orEqual) {
        if (end.is("-")) {
            return 0;
        }
        return end.is("+") ? set.size() : set.countBelow(afterMark(end), orEqual);
    }

    private static Slice afterMark(Slice end) {
        return end.part(1, end.length() - 1);
    }
}
