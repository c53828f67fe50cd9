package dev.ebb.commands.sets;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.options.Memberships;
import dev.ebb.keyspace.Packing;
import dev.ebb.keyspace.index.DistinctNames;
import dev.ebb.keyspace.sets.SetValue;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.agrona.collections.MutableLong;
import org.jspecify.annotations.Nullable;

/** Combines sets, of which null is an empty one, in time that is linear in their sizes. Results are copies. */
final class SetAlgebra {
    private static final int MEMBERS_PER_STEP = 64;

    private SetAlgebra() {}

    static List<Slice> union(List<@Nullable SetValue> sets, DistinctNames names) {
        present(sets).forEach(set -> set.forEach(names::add));
        return names.all();
    }

    /** Whether their union is sure to be too large to be packed. */
    static boolean isUnionLarge(List<@Nullable SetValue> sets, Packing packing) {
        return present(sets).stream()
                .anyMatch(set -> !packing.allowsIntegerSet(set.size()) && !packing.set.allow(set.size(), 0));
    }

    /**
     * Builds a {@linkplain #isUnionLarge large} union in a new set, whose own index finds the repeats. Gathering it on the
     * heap first would double the time. The guess at its size is one that wastes little if the sets are all alike.
     */
    static void fillWithUnion(SetValue target, List<@Nullable SetValue> sets) {
        List<SetValue> bySize = present(sets);
        bySize.sort(Comparator.comparingLong(SetValue::size).reversed());
        SetValue largest = bySize.get(0);
        List<SetValue> others = bySize.subList(1, bySize.size());
        target.fill(
                largest, largest.size() + (others.isEmpty() ? 0 : others.get(0).size() / 2));
        others.forEach(other -> other.forEach(target::add));
    }

    /** Much smaller sets are read once, so that many of them don't each cost a look-up for every member. */
    static List<Slice> difference(List<@Nullable SetValue> sets, DistinctNames excluded) {
        List<Slice> result = new ArrayList<>();
        SetValue first = sets.get(0);
        if (first == null) {
            return result;
        }
        List<Predicate<Slice>> larger = new ArrayList<>();
        for (SetValue other : present(sets.subList(1, sets.size()))) {
            if (other.equals(first)) {
                return result;
            } else if (other.size() >= first.size() / 2) {
                larger.add(other.membership());
            } else {
                other.forEach(excluded::add);
            }
        }
        first.forEach(member -> {
            if (!excluded.contains(member) && !Memberships.isInAny(member, larger)) {
                result.add(member.copy());
            }
        });
        return result;
    }

    static List<Slice> intersection(List<@Nullable SetValue> sets) {
        List<Slice> result = new ArrayList<>();
        intersect(sets, Long.MAX_VALUE, member -> result.add(member.copy()));
        return result;
    }

    static long countShared(List<@Nullable SetValue> sets, long limit) {
        SetValue first = sets.get(0);
        if (first != null && Collections.frequency(sets, first) == sets.size()) {
            return Math.min(limit, first.size());
        }
        return IntegerAlgebra.suits(sets)
                ? Math.min(limit, IntegerAlgebra.intersection(sets).length)
                : intersect(sets, limit, member -> {});
    }

    /** Visits the members that all the sets share, up to a limit, and returns how many it visited. */
    private static long intersect(List<@Nullable SetValue> sets, long limit, Consumer<Slice> visitor) {
        if (sets.contains(null)) {
            return 0;
        }
        List<SetValue> bySize = present(sets);
        bySize.sort(Comparator.comparingLong(SetValue::size));
        List<Predicate<Slice>> others = new ArrayList<>();
        bySize.subList(1, bySize.size()).forEach(other -> others.add(other.membership()));
        MutableLong count = new MutableLong();
        long cursor = 0;
        do {
            cursor = bySize.get(0).scan(cursor, MEMBERS_PER_STEP, member -> {
                if (count.get() < limit && Memberships.isInAll(member, others)) {
                    visitor.accept(member);
                    count.increment();
                }
            });
        } while (cursor != 0 && count.get() < limit);
        return count.get();
    }

    /** Each set once, however often it was named. */
    private static List<SetValue> present(List<@Nullable SetValue> sets) {
        Set<SetValue> present = new LinkedHashSet<>();
        for (SetValue set : sets) {
            if (set != null) {
                present.add(set);
            }
        }
        return new ArrayList<>(present);
    }
}
