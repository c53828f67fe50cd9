package dev.ebb.base.bytes;

/** Whole numbers as Redis spells them: decimal, with no plus sign, padding or leading zero. */
public final class Numbers {
    /** The width of {@link Long#MIN_VALUE}. */
    public static final int MAX_WIDTH = 20;

    private static final Slice MIN_VALUE = Slice.of(Long.MIN_VALUE);

    private Numbers() {}

    public static boolean isLong(Slice text) {
        return parseOrMin(text) != Long.MIN_VALUE || text.equals(MIN_VALUE);
    }

    /** The number, or {@link Long#MIN_VALUE} for text that is none; {@link #isLong} tells those two apart. */
    public static long parseOrMin(Slice text) {
        int length = text.length();
        if (length == 0 || length > MAX_WIDTH) {
            return Long.MIN_VALUE;
        }
        if (length <= Long.BYTES) {
            long number = parseShortPositive(text.littleEndianAt(0, length), length);
            if (number > 0) {
                return number;
            }
        }
        int first = text.byteAt(0) == '-' ? 1 : 0;
        if (first == length || text.byteAt(first) == '0') {
            return length == 1 && first == 0 ? 0 : Long.MIN_VALUE;
        }
        long magnitude = 0;
        for (int i = first; i < length; i++) {
            int digit = text.byteAt(i) - '0';
            if (digit < 0 || digit > 9 || magnitude > Long.MAX_VALUE / 10) {
                return Long.MIN_VALUE;
            }
            magnitude = magnitude * 10 + digit;
            if (magnitude < 0) {
                return Long.MIN_VALUE;
            }
        }
        return first == 0 ? magnitude : -magnitude;
    }

    /** The usual case, from bytes that were read with one load. Returns 0 for any other text. */
    private static long parseShortPositive(long bytes, int length) {
        long number = 0;
        for (int i = 0; i < length; i++) {
            int digit = (int) (bytes >>> (Byte.SIZE * i) & 0xff) - '0';
            number = 10 * number + digit;
            if (digit < 0 || digit > 9 || number == 0) {
                return 0;
            }
        }
        return number;
    }

    /** How many bytes the number takes. */
    public static int width(long number) {
        long negative = number < 0 ? number : -number;
        int digits = 1;
        for (long bound = -10; digits < 19 && negative <= bound; bound *= 10) {
            digits++;
        }
        return number < 0 ? digits + 1 : digits;
    }

    /** Writes the number so that it ends just before {@code end}, and returns where it starts. */
    public static int write(long number, byte[] target, int end) {
        long negative = number < 0 ? number : -number;
        int at = end;
        do {
            long rest = negative / 10;
            target[--at] = (byte) ('0' + rest * 10 - negative);
            negative = rest;
        } while (negative != 0);
        if (number < 0) {
            target[--at] = '-';
        }
        return at;
    }
}
