package dev.ebb.commands.bitmaps;

import dev.ebb.base.bytes.Numbers;
import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Errors;
import java.util.OptionalLong;

/** An integer of 1 to 64 bits, such as {@code i16} or {@code u8}. All its values fit a long. */
record FieldType(boolean isSigned, int width) {
    /** What becomes of a number that doesn't fit. */
    enum Overflow {
        WRAP,
        SAT,
        FAIL
    }

    static FieldType parse(Slice word) {
        int letter = word.isEmpty() ? 0 : word.unsignedAt(0);
        long width = letter == 'i' || letter == 'u' ? Numbers.parseOrMin(word.part(1, word.length() - 1)) : 0;
        if (width < 1 || width > (letter == 'i' ? Long.SIZE : Long.SIZE - 1)) {
            throw Errors.of(
                    "Invalid bitfield type. Use something like i16 u8. Note that u64 is not supported but i64 is.");
        }
        return new FieldType(letter == 'i', (int) width);
    }

    /** The value that a number's lowest bits stand for. */
    long wrap(long number) {
        int unused = Long.SIZE - width;
        return isSigned ? (number << unused) >> unused : (number << unused) >>> unused;
    }

    /** An unsigned field takes a negative number as 64 unsigned bits, and so as too large. */
    OptionalLong fit(long number, Overflow overflow) {
        return wrap(number) == number ? OptionalLong.of(number) : overflowed(number, number > 0 || !isSigned, overflow);
    }

    OptionalLong add(long value, long increment, Overflow overflow) {
        long sum = value + increment;
        boolean fits = increment > 0 ? value <= max() - increment : sum <= value && sum >= min();
        return fits ? OptionalLong.of(sum) : overflowed(sum, increment > 0, overflow);
    }

    private OptionalLong overflowed(long number, boolean isTooLarge, Overflow overflow) {
        return switch (overflow) {
            case WRAP -> OptionalLong.of(wrap(number));
            case SAT -> OptionalLong.of(isTooLarge ? max() : min());
            case FAIL -> OptionalLong.empty();
        };
    }

    private long max() {
        return (1L << (isSigned ? width - 1 : width)) - 1;
    }

    private long min() {
        return isSigned ? -max() - 1 : 0;
    }
}
