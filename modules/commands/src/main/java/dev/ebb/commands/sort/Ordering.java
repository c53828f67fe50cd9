package dev.ebb.commands.sort;

import dev.ebb.base.bytes.Doubles;
import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.commands.Errors;
import dev.ebb.commands.options.Ranks;
import dev.ebb.keyspace.Value;
import dev.ebb.keyspace.lists.End;
import dev.ebb.keyspace.lists.ListValue;
import dev.ebb.keyspace.sets.SetValue;
import dev.ebb.keyspace.zsets.SortedSetValue;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Puts copies of a collection's elements in the order that SORT's options ask for, and applies LIMIT. */
final class Ordering {
    /** If LIMIT ends within the first eighth of the elements, only those up to its end are put in order. */
    private static final int SELECTED_SHARE = 8;

    /**
     * @param text what ALPHA compares; null, which comes first, where BY found nothing
     * @param position where the element was in the collection, which breaks a tie
     */
    private record Weighed(Slice element, @Nullable Slice text, double number, int position) {}

    private record Order(boolean alphabetical, boolean descending) implements Comparator<Weighed> {
        @Override
        public int compare(Weighed one, Weighed other) {
            int order = alphabetical ? byText(one.text, other.text) : byNumber(one, other);
            if (order == 0) {
                return one.position - other.position;
            }
            return descending ? -order : order;
        }

        private static int byText(@Nullable Slice one, @Nullable Slice other) {
            return one == null || other == null ? Boolean.compare(one != null, other != null) : one.compareTo(other);
        }

        private static int byNumber(Weighed one, Weighed other) {
            if (one.number == other.number) {
                return one.element.compareTo(other.element);
            }
            return one.number < other.number ? -1 : 1;
        }
    }

    private Ordering() {}

    static List<Slice> of(Call call, @Nullable Value source, SortOptions options) {
        if (source == null) {
            return List.of();
        }
        long size = sizeOf(source);
        Ranks window = options.window(size);
        if (options.unsorted && !(source instanceof SetValue)) {
            long first = options.descending ? size - window.first() - window.count() : window.first();
            List<Slice> run = copy(source, new Ranks(first, window.count()));
            if (options.descending) {
                Collections.reverse(run);
            }
            return run;
        }
        List<Slice> all = copy(source, new Ranks(0, size));
        if (!options.unsorted) {
            all = sort(call, all, options, (int) (window.first() + window.count()));
        } else if (options.destination != null || call.isInScript()) {
            // A set has no order of its own that another server would share.
            all.sort(options.descending ? Comparator.reverseOrder() : Comparator.naturalOrder());
        }
        return all.subList((int) window.first(), (int) (window.first() + window.count()));
    }

    /** Returns at least so many of the first elements. */
    private static List<Slice> sort(Call call, List<Slice> elements, SortOptions options, int wanted) {
        List<Weighed> weighed = new ArrayList<>(elements.size());
        for (Slice element : elements) {
            Slice text = options.by == null ? element : options.by.lookUp(call, element);
            weighed.add(new Weighed(
                    element, text, text == null || options.alphabetical ? 0 : parseWeight(text), weighed.size()));
        }
        Order order = new Order(options.alphabetical, options.descending);
        List<Weighed> first =
                wanted > 0 && wanted <= weighed.size() / SELECTED_SHARE ? select(weighed, order, wanted) : weighed;
        first.sort(order);
        List<Slice> sorted = new ArrayList<>(first.size());
        first.forEach(next -> sorted.add(next.element()));
        return sorted;
    }

    /** So many of the first elements, in no order. The heap's top is the last of those met so far. */
    private static List<Weighed> select(List<Weighed> all, Order order, int wanted) {
        Queue<Weighed> first = new PriorityQueue<>(wanted, order.reversed());
        for (Weighed next : all) {
            if (first.size() < wanted) {
                first.add(next);
            } else if (order.compare(next, first.element()) < 0) {
                first.remove();
                first.add(next);
            }
        }
        return new ArrayList<>(first);
    }

    private static double parseWeight(Slice text) {
        double number = Doubles.parse(text);
        if (Double.isNaN(number)) {
            throw Errors.of("One or more scores can't be converted into double");
        }
        return number;
    }

    private static long sizeOf(Value source) {
        if (source instanceof ListValue list) {
            return list.size();
        }
        if (source instanceof SetValue set) {
            return set.size();
        }
        if (source instanceof SortedSetValue sortedSet) {
            return sortedSet.size();
        }
        throw Errors.wrongType();
    }

    /** A set has no ranks, and is always copied whole. */
    private static List<Slice> copy(Value source, Ranks ranks) {
        List<Slice> copies = new ArrayList<>();
        if (source instanceof ListValue list) {
            list.visit(ranks.first(), ranks.count(), End.RIGHT, element -> copies.add(element.copy()));
        } else if (source instanceof SortedSetValue sortedSet) {
            sortedSet.visit(ranks.first(), ranks.count(), false, (name, score) -> copies.add(name.copy()));
        } else if (source instanceof SetValue set) {
            set.forEach(member -> copies.add(member.copy()));
        }
        return copies;
    }
}
