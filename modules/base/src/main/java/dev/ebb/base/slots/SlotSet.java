package dev.ebb.base.slots;

import dev.ebb.base.bytes.Slice;
import java.util.BitSet;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Some of the hash slots. It never changes, and its text is a list of ranges, such as {@code 0-4095,5000}. */
public final class SlotSet {
    public static final SlotSet NONE = new SlotSet(new BitSet());
    public static final SlotSet ALL = range(0, HashSlots.COUNT - 1);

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
        return new SlotSet(SlotRange.parseList(text));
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

    public List<SlotRange> ranges() {
        return SlotRange.allIn(slots);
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
        return SlotRange.formatList(ranges());
    }

    private SlotSet combined(BiConsumer<BitSet, BitSet> operation, SlotSet other) {
        BitSet result = (BitSet) slots.clone();
        operation.accept(result, other.slots);
        return new SlotSet(result);
    }
}
