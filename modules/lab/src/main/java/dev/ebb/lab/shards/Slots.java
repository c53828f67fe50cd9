package dev.ebb.lab.shards;

import dev.ebb.base.slots.SlotRange;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Some of the hash slots, as a client has them. The text is a list of ranges, such as {@code 0-4095,5000}. */
public final class Slots {
    public static final int COUNT = SlotRange.SLOT_COUNT;

    private final BitSet bits;

    private Slots(BitSet bits) {
        this.bits = bits;
    }

    public static Slots matching(IntPredicate test) {
        BitSet bits = new BitSet();
        IntStream.range(0, COUNT).filter(test).forEach(bits::set);
        return new Slots(bits);
    }

    /** @throws IllegalArgumentException naming the part that is no slot or range */
    public static Slots parse(String text) {
        return new Slots(SlotRange.parseList(text));
    }

    public boolean contains(int slot) {
        return slot >= 0 && bits.get(slot);
    }

    public int size() {
        return bits.cardinality();
    }

    public boolean isEmpty() {
        return bits.isEmpty();
    }

    public IntStream stream() {
        return bits.stream();
    }

    List<SlotRange> runs() {
        return SlotRange.allIn(bits);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Slots slots && bits.equals(slots.bits);
    }

    @Override
    public int hashCode() {
        return bits.hashCode();
    }

    @Override
    public String toString() {
        return SlotRange.formatList(runs());
    }
}
