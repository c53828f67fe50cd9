package dev.ebb.keyspace.slots;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.IntPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Some of the hash slots. It never changes, and its text is a list of ranges, such as {@code 0-4095,5000}. */
public final class SlotSet {
    /** Both ends are included. */
    public record Range(int first, int last) {
        @Override
        public String toString() {
            return first == last ? Integer.toString(first) : first + "-" + last;
        }
    }

    public static final SlotSet NONE = new SlotSet(new BitSet());
    public static final SlotSet ALL = range(0, HashSlots.COUNT - 1);

    private static final Pattern RANGE = Pattern.compile("(\\d{1,5})(?:-(\\d{1,5}))?");

    private final BitSet slots;

    private SlotSet(BitSet slots) {
        this.slots = slots;
    }

    public static SlotSet range(int first, int last) {
        BitSet slots = new BitSet();
        slots.set(first, last + 1);
        return new SlotSet(slots);
    }

    public static SlotSet matching(IntPredicate test) {
        BitSet slots = new BitSet();
        IntStream.range(0, HashSlots.COUNT).filter(test).forEach(slots::set);
        return new SlotSet(slots);
    }

    /** @throws IllegalArgumentException naming the part that is no slot or range */
    public static SlotSet parse(String text) {
        BitSet slots = new BitSet();
        for (String part : text.isBlank() ? new String[0] : text.split(",", -1)) {
            Matcher ends = RANGE.matcher(part.strip());
            int first = ends.matches() ? Integer.parseInt(ends.group(1)) : -1;
            int last = first < 0 || ends.group(2) == null ? first : Integer.parseInt(ends.group(2));
            if (first < 0 || last < first || last >= HashSlots.COUNT) {
                throw new IllegalArgumentException(Words.quote(Slice.of(part)) + " is neither a slot from 0 to "
                        + (HashSlots.COUNT - 1) + " nor a rising range of them, such as 0-4095");
            }
            slots.set(first, last + 1);
        }
        return new SlotSet(slots);
    }

    public boolean contains(int slot) {
        return slots.get(slot);
    }

    public boolean containsKey(Slice key) {
        return contains(HashSlots.of(key));
    }

    public boolean containsAll(SlotSet other) {
        return other.without(this).isEmpty();
    }

    public boolean overlaps(SlotSet other) {
        return slots.intersects(other.slots);
    }

    public boolean isEmpty() {
        return slots.isEmpty();
    }

    public int size() {
        return slots.cardinality();
    }

    public SlotSet with(SlotSet other) {
        return combined(BitSet::or, other);
    }

    public SlotSet without(SlotSet other) {
        return combined(BitSet::andNot, other);
    }

    public SlotSet within(SlotSet other) {
        return combined(BitSet::and, other);
    }

    public IntStream stream() {
        return slots.stream();
    }

    public List<Range> ranges() {
        List<Range> ranges = new ArrayList<>();
        for (int first = slots.nextSetBit(0); first >= 0; ) {
            int end = slots.nextClearBit(first);
            ranges.add(new Range(first, end - 1));
            first = slots.nextSetBit(end);
        }
        return ranges;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SlotSet set && slots.equals(set.slots);
    }

    @Override
    public int hashCode() {
        return slots.hashCode();
    }

    @Override
    public String toString() {
        return ranges().stream().map(Range::toString).collect(Collectors.joining(","));
    }

    private SlotSet combined(BiConsumer<BitSet, BitSet> operation, SlotSet other) {
        BitSet result = (BitSet) slots.clone();
        operation.accept(result, other.slots);
        return new SlotSet(result);
    }
}
