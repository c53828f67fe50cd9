package dev.ebb.base.slots;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Consecutive hash slots, with both ends included. Any set of slots is written as a list of these: {@code 0-4095,5000}. */
public record SlotRange(int first, int last) {
    public static final int SLOT_COUNT = 16_384;

    private static final Pattern RANGE = Pattern.compile("(\\d{1,5})(?:-(\\d{1,5}))?");

    /** @throws IllegalArgumentException naming the part that is no slot or range */
    public static BitSet parseList(String text) {
        BitSet slots = new BitSet();
        for (String part : text.isBlank() ? new String[0] : text.split(",", -1)) {
            Matcher ends = RANGE.matcher(part.strip());
            int first = ends.matches() ? Integer.parseInt(ends.group(1)) : -1;
            int last = first < 0 || ends.group(2) == null ? first : Integer.parseInt(ends.group(2));
            if (first < 0 || last < first || last >= SLOT_COUNT) {
                throw new IllegalArgumentException(Words.quote(Slice.of(part)) + " is neither a slot from 0 to "
                        + (SLOT_COUNT - 1) + " nor a rising range of them, such as 0-4095");
            }
            slots.set(first, last + 1);
        }
        return slots;
    }

    public static String formatList(List<SlotRange> ranges) {
        return ranges.stream().map(SlotRange::toString).collect(Collectors.joining(","));
    }

    public static List<SlotRange> allIn(BitSet slots) {
        List<SlotRange> ranges = new ArrayList<>();
        for (int first = slots.nextSetBit(0); first >= 0; ) {
            int end = slots.nextClearBit(first);
            ranges.add(new SlotRange(first, end - 1));
            first = slots.nextSetBit(end);
        }
        return ranges;
    }

    public IntStream stream() {
        return IntStream.rangeClosed(first, last);
    }

    @Override
    public String toString() {
        return first == last ? Integer.toString(first) : first + "-" + last;
    }
}
