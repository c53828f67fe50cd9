package dev.ebb.commands.zsets;

import dev.ebb.commands.Errors;
import dev.ebb.keyspace.Value;
import dev.ebb.keyspace.zsets.ScoreVisitor;
import dev.ebb.keyspace.zsets.SortedSetValue;
import dev.ebb.resp.Slice;
import org.jspecify.annotations.Nullable;

/**
 * One input of a union, intersection or difference: a sorted set, a plain set whose scores are all 1, or a key that is
 * absent.
 */
record Operand(@Nullable Value value, double weight) {
    static Operand of(@Nullable Value value) {
        if (value != null && !(value instanceof SortedSetValue)) {
            throw Errors.wrongType();
        }
        return new Operand(value, 1);
    }

    Operand weighted(double newWeight) {
        return new Operand(value, newWeight);
    }

    long size() {
        if (value instanceof SortedSetValue sorted) {
            return sorted.size();
        }
        return 0;
    }

    /** Before weighting. NaN for a name that is absent. */
    double score(Slice name) {
        if (value instanceof SortedSetValue sorted) {
            return sorted.score(name);
        }
        return Double.NaN;
    }

    /** Shows each member with its score before weighting. */
    void visit(ScoreVisitor visitor) {
        if (value instanceof SortedSetValue sorted) {
            sorted.visit(0, sorted.size(), false, visitor);
        }
    }
}
