package dev.ebb.commands.zsets;

import dev.ebb.commands.Call;
import dev.ebb.commands.Errors;
import dev.ebb.commands.options.Ranks;
import dev.ebb.keyspace.zsets.SortedSetValue;
import org.jspecify.annotations.Nullable;

/** The arguments of ZRANGE and its kin, from the two ends on. */
record RangeQuery(
        Interval.Kind kind, Interval interval, boolean descending, boolean withScores, long offset, long limit) {
    private static final long NO_LIMIT = -1;

    /** For ZRANGE and ZRANGESTORE, whose options give the kind and the direction. */
    static RangeQuery parse(Call call, int index, boolean mayShowScores) {
        return parse(call, index, null, false, mayShowScores);
    }

    /** For the older commands, whose names give them. */
    static RangeQuery parse(Call call, Interval.Kind kind, boolean descending) {
        return parse(call, 2, kind, descending, true);
    }

    private static RangeQuery parse(
            Call call, int index, Interval.@Nullable Kind namedKind, boolean namedDescending, boolean mayShowScores) {
        Interval.Kind kind = namedKind == null ? Interval.Kind.RANK : namedKind;
        boolean descending = namedDescending;
        boolean withScores = false;
        long offset = 0;
        long limit = NO_LIMIT;
        int next = index + 2;
        while (next < call.size()) {
            boolean mayChooseKind = namedKind == null && kind == Interval.Kind.RANK;
            if (mayShowScores && call.is(next, "withscores")) {
                withScores = true;
            } else if (call.is(next, "limit") && next + 2 < call.size()) {
                offset = call.integer(++next);
                limit = call.integer(++next);
            } else if (namedKind == null && !descending && call.is(next, "rev")) {
                descending = true;
            } else if (mayChooseKind && call.is(next, "byscore")) {
                kind = Interval.Kind.SCORE;
            } else if (mayChooseKind && call.is(next, "bylex")) {
                kind = Interval.Kind.LEX;
            } else {
                throw Errors.syntax();
            }
            next++;
        }
        if (kind == Interval.Kind.RANK && limit != NO_LIMIT) {
            throw Errors.of("syntax error, LIMIT is only supported in combination with either BYSCORE or BYLEX");
        }
        if (kind == Interval.Kind.LEX && withScores) {
            throw Errors.of("syntax error, WITHSCORES not supported in combination with BYLEX");
        }
        return new RangeQuery(kind, kind.parse(call, index, descending), descending, withScores, offset, limit);
    }

    Ranks in(SortedSetValue set) {
        Ranks all = interval.in(set);
        if (kind == Interval.Kind.RANK) {
            return all;
        }
        long left = offset < 0 ? 0 : all.count() - offset;
        if (left <= 0) {
            return new Ranks(0, 0);
        }
        long count = limit < 0 ? left : Math.min(limit, left);
        return new Ranks(all.first() + (descending ? left - count : offset), count);
    }
}
