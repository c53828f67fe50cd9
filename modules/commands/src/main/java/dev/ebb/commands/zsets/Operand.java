package dev.ebb.commands.zsets;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Errors;
import dev.ebb.keyspace.Value;
import dev.ebb.keyspace.collections.MemberCollection;
import dev.ebb.keyspace.sets.SetValue;
import dev.ebb.keyspace.zsets.ScoreVisitor;
import dev.ebb.keyspace.zsets.SortedSetValue;
import java.util.function.Predicate;
import org.agrona.collections.MutableBoolean;
import org.jspecify.annotations.Nullable;

/**
 * One input of a union, intersection or difference: a sorted set, a plain set whose scores are all 1, or a key that is
 * absent.
 */
record Operand(@Nullable Value value, double weight) {
    private static final int MEMBERS_PER_STEP = 256;

    static Operand of(@Nullable Value value) {
        if (value != null && !(value instanceof SortedSetValue) && !(value instanceof SetValue)) {
            throw Errors.wrongType();
        }
        return new Operand(value, 1);
    }

    Operand weighted(double newWeight) {
        return new Operand(value, newWeight);
    }

    boolean isSameSetAs(Operand other) {
        return value != null && value.equals(other.value);
    }

    boolean hasScores() {
        return value instanceof SortedSetValue;
    }

    long size() {
        if (value instanceof SortedSetValue sorted) {
            return sorted.size();
        }
        return value instanceof SetValue set ? set.size() : 0;
    }

    /** Before weighting. NaN for a name that is absent. */
    double score(Slice name) {
        if (value instanceof SortedSetValue sorted) {
            return sorted.score(name);
        }
        return value instanceof SetValue set && set.contains(name) ? 1 : Double.NaN;
    }

    Predicate<Slice> membership() {
        return value instanceof MemberCollection members ? members.membership() : name -> false;
    }

    /** Shows each member with its score before weighting. */
    void visit(ScoreVisitor visitor) {
        if (value instanceof SortedSetValue sorted) {
            sorted.visit(0, sorted.size(), false, visitor);
        } else if (value instanceof SetValue set) {
            visit(set, visitor);
        }
    }

    /** Scans in steps, so that a visitor that stops early doesn't pay for the whole set. */
    private static void visit(SetValue set, ScoreVisitor visitor) {
        MutableBoolean goesOn = new MutableBoolean(true);
        long cursor = 0;
        do {
            cursor = set.scan(cursor, MEMBERS_PER_STEP, name -> goesOn.set(goesOn.get() && visitor.visit(name, 1)));
        } while (cursor != 0 && goesOn.get());
    }
}
