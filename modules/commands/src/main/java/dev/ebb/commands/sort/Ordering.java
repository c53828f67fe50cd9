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
import org.jspecify.annotations.Nullable;

/** Puts copies of a collection's elements in the order that SORT's options ask for, and applies LIMIT. */
final class Ordering {
    /** @param text what ALPHA compares; null, which comes first, where BY found nothing */
    private record Weighed(Slice element, @Nullable Slice text, double number) {}

    private static final Comparator<Weighed> BY_TEXT =
            Comparator.comparing(Weighed::text, Comparator.nullsFirst(Comparator.<Slice>naturalOrder()));
    private static final Comparator<Weighed> BY_NUMBER =
            Comparator.comparingDouble(Weighed::number).thenComparing(Weighed::element);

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
            all = sort(call, all, options);
        } else if (options.destination != null || call.isInScript()) {
            // A set has no order of its own that another server would share.
            all.sort(options.descending ? Comparator.reverseOrder() : Comparator.naturalOrder());
        }
        return all.subList((int) window.first(), (int) (window.first() + window.count()));
    }

    private static List<Slice> sort(Call call, List<Slice> elements, SortOptions options) {
        List<Weighed> weighed = new ArrayList<>(elements.size());
        for (Slice element : elements) {
            Slice text = options.by == null ? element : options.by.lookUp(call, element);
            weighed.add(new Weighed(element, text, text == null || options.alphabetical ? 0 : parseWeight(text)));
        }
        Comparator<Weighed> order = options.alphabetical ? BY_TEXT : BY_NUMBER;
        weighed.sort(options.descending ? order.reversed() : order);
        return weighed.stream().map(Weighed::element).toList();
    }

    private static double parseWeight(Slice text) {
        double number = Doubles.parse(text);
        if (Double.isNaN(number)) {
            throw Errors.of("One or more scores can't be converted into double");
        }
        // Adding zero makes negative zero equal to it.
        return number + 0.0;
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
