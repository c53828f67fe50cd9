package dev.ebb.commands.sets;

import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.sets.SetValue;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.agrona.collections.MutableLong;
import org.jspecify.annotations.Nullable;

/** Combines sets, of which null is an empty one, in time that is linear in their sizes. Results are copies. */
final class SetAlgebra {
    private static final int MEMBERS_PER_STEP = 64;

    private SetAlgebra() {}

    static Collection<Slice> union(List<@Nullable SetValue> sets) {
        Set<Slice> result = new LinkedHashSet<>();
        present(sets).forEach(set -> set.forEach(member -> result.add(member.copy())));
        return result;
    }

    static Collection<Slice> difference(List<@Nullable SetValue> sets) {
        Set<Slice> result = new LinkedHashSet<>();
        SetValue first = sets.get(0);
        if (first != null) {
            first.forEach(member -> result.add(member.copy()));
        }
        for (SetValue other : present(sets.subList(1, sets.size()))) {
            if (other.size() < result.size()) {
                other.forEach(result::remove);
            } else {
                result.removeIf(other::contains);
            }
        }
        return result;
    }

    static Collection<Slice> intersection(List<@Nullable SetValue> sets) {
        List<Slice> result = new ArrayList<>();
        intersect(sets, Long.MAX_VALUE, member -> result.add(member.copy()));
        return result;
    }

    /** Visits the members that all the sets share, up to a limit, and returns how many it visited. */
    static long intersect(List<@Nullable SetValue> sets, long limit, Consumer<Slice> visitor) {
        if (sets.contains(null)) {
            return 0;
        }
        List<SetValue> bySize = present(sets).stream()
                .sorted(Comparator.comparingLong(SetValue::size))
                .toList();
        List<SetValue> others = bySize.subList(1, bySize.size());
        MutableLong count = new MutableLong();
        long cursor = 0;
        do {
            cursor = bySize.get(0).scan(cursor, MEMBERS_PER_STEP, member -> {
                if (count.get() < limit && isInAll(member, others)) {
                    visitor.accept(member);
                    count.increment();
                }
            });
        } while (cursor != 0 && count.get() < limit);
        return count.get();
    }

    private static boolean isInAll(Slice member, List<SetValue> sets) {
        for (int i = 0; i < sets.size(); i++) {
            if (!sets.get(i).contains(member)) {
                return false;
            }
        }
        return true;
    }

    private static List<SetValue> present(List<@Nullable SetValue> sets) {
        return sets.stream().filter(Objects::nonNull).distinct().toList();
    }
}
