package dev.ebb.commands.sets;

import dev.ebb.keyspace.sets.SetValue;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Combines integer sets, of which null is an empty one. They are stored in order, so they can be merged as numbers, and no
 * member is spelled out and parsed again. Results ascend.
 */
final class IntegerAlgebra {
    private IntegerAlgebra() {}

    static boolean suits(List<@Nullable SetValue> sets) {
        for (SetValue set : sets) {
            if (set != null && !set.isIntegerSet()) {
                return false;
            }
        }
        return true;
    }

    /** Merges halves, so that each number is copied only a logarithmic number of times. */
    static long[] union(List<@Nullable SetValue> sets) {
        if (sets.size() == 1) {
            return numbersOf(sets.get(0));
        }
        long[] left = union(sets.subList(0, sets.size() / 2));
        long[] right = union(sets.subList(sets.size() / 2, sets.size()));
        long[] merged = new long[left.length + right.length];
        int count = 0;
        int next = 0;
        for (long number : left) {
            for (; next < right.length && right[next] <= number; next++) {
                if (right[next] < number) {
                    merged[count++] = right[next];
                }
            }
            merged[count++] = number;
        }
        System.arraycopy(right, next, merged, count, right.length - next);
        return Arrays.copyOf(merged, count + right.length - next);
    }

    static long[] intersection(List<@Nullable SetValue> sets) {
        return filterFirst(sets, true);
    }

    static long[] difference(List<@Nullable SetValue> sets) {
        return filterFirst(sets, false);
    }

    /** The numbers of the first set that every other set has or, if they are not to be shared, lacks. */
    private static long[] filterFirst(List<@Nullable SetValue> sets, boolean shared) {
        long[] kept = numbersOf(sets.get(0));
        int count = kept.length;
        for (int index = 1; index < sets.size() && count > 0; index++) {
            long[] other = numbersOf(sets.get(index));
            int candidates = count;
            count = 0;
            for (int i = 0, next = 0; i < candidates; i++) {
                while (next < other.length && other[next] < kept[i]) {
                    next++;
                }
                if ((next < other.length && other[next] == kept[i]) == shared) {
                    kept[count++] = kept[i];
                }
            }
        }
        return Arrays.copyOf(kept, count);
    }

    private static long[] numbersOf(@Nullable SetValue set) {
        return set == null ? new long[0] : set.integers();
    }
}
