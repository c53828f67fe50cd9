package dev.ebb.lab.shards;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Some of the hash slots, as a client has them. The text is a list of ranges, such as {@code 0-4095,5000}. */
public final class Slots {
    public static final int COUNT = 16_384;

    private static final Pattern RANGE = Pattern.compile("(\\d{1,5})(?:-(\\d{1,5}))?");

    private final BitSet bits = new BitSet();

    /** Both ends are included. */
    record Run(int first, int last) {
        IntStream stream() {
            return IntStream.rangeClosed(first, last);
        }

        @Override
        public String toString() {
            return first == last ? Integer.toString(first) : first + "-" + last;
        }
    }

    private Slots() {}

    public static Slots matching(IntPredicate test) {
        Slots slots = new Slots();
        IntStream.range(0, COUNT).filter(test).forEach(slots.bits::set);
        return slots;
    }

    /** @throws IllegalArgumentException naming the part that is no slot or range */
    public static Slots parse(String text) {
        Slots slots = new Slots();
        for (String part : text.isEmpty() ? new String[0] : text.split(",", -1)) {
            Matcher ends = RANGE.matcher(part.strip());
            int first = ends.matches() ? Integer.parseInt(ends.group(1)) : -1;
            int last = first < 0 || ends.group(2) == null ? first : Integer.parseInt(ends.group(2));
            if (first < 0 || last < first || last >= COUNT) {
                throw new IllegalArgumentException("'" + part + "' is neither a slot from 0 to " + (COUNT - 1)
                        + " nor a rising range of them, such as 0-4095");
            }
            slots.bits.set(first, last + 1);
        }
        return slots;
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

    List<Run> runs() {
        List<Run> runs = new ArrayList<>();
        for (int first = bits.nextSetBit(0); first >= 0; ) {
            int end = bits.nextClearBit(first);
            runs.add(new Run(first, end - 1));
            first = bits.nextSetBit(end);
        }
        return runs;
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
        return runs().stream().map(Run::toString).collect(Collectors.joining(","));
    }
}
