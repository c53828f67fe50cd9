package dev.ebb.base.bytes;

import static dev.ebb.base.bytes.OffHeap.putUncheckedLong;
import static dev.ebb.base.bytes.OffHeap.uncheckedLong;

/**
 * Loops over all the bits of long runs of bytes.
 *
 * <p>The JIT does not vectorize loops over memory outside the heap, and a bounds check costs more than the work on a
 * word. So each loop checks its ranges once, and then takes several words at a step. The last few bytes, and bytes on the
 * heap, are taken one at a time.
 */
public final class Bitwise {
    private static final int STEP_BYTES = 4 * Long.BYTES;

    public enum Operator {
        AND,
        OR,
        XOR,
        NAND
    }

    private Bitwise() {}

    public static long countOnes(Slice bytes) {
        int stepped = steppedBytes(bytes) & -(4 * STEP_BYTES);
        long count = 0;
        for (long at = bytes.address(), end = at + stepped; at < end; at += 4 * STEP_BYTES) {
            count += (long) onesInStep(at) + onesInStep(at + 32) + onesInStep(at + 64) + onesInStep(at + 96);
        }
        for (; stepped <= bytes.length() - Long.BYTES; stepped += Long.BYTES) {
            count += Long.bitCount(bytes.longAt(stepped));
        }
        for (int at = stepped; at < bytes.length(); at++) {
            count += Integer.bitCount(bytes.unsignedAt(at));
        }
        return count;
    }

    /** How many of the first bytes have all their bits set, or all clear. */
    public static int countUniformBytes(Slice bytes, boolean set) {
        long word = set ? -1 : 0;
        long start = bytes.address();
        long end = start + steppedBytes(bytes);
        long at = start;
        while (at < end
                && ((uncheckedLong(at) ^ word)
                                | (uncheckedLong(at + 8) ^ word)
                                | (uncheckedLong(at + 16) ^ word)
                                | (uncheckedLong(at + 24) ^ word))
                        == 0) {
            at += STEP_BYTES;
        }
        int count = (int) (at - start);
        while (count < bytes.length() && bytes.byteAt(count) == (byte) word) {
            count++;
        }
        return count;
    }

    /** All three have one length. The result is off the heap, and may be one of the operands. */
    public static void combine(Operator operator, Slice left, Slice right, Slice result) {
        if (left.length() != result.length() || right.length() != result.length()) {
            throw new IllegalArgumentException("the lengths differ");
        }
        int stepped = Math.min(steppedBytes(result), Math.min(steppedBytes(left), steppedBytes(right)));
        switch (operator) {
            case AND -> and(left.address(), right.address(), result.address(), stepped, 0);
            case NAND -> and(left.address(), right.address(), result.address(), stepped, -1);
            case OR -> or(left.address(), right.address(), result.address(), stepped);
            case XOR -> xor(left.address(), right.address(), result.address(), stepped);
        }
        for (int at = stepped; at < result.length(); at++) {
            result.overwrite(at, (byte) apply(operator, left.byteAt(at), right.byteAt(at)));
        }
    }

    private static int onesInStep(long at) {
        return Long.bitCount(uncheckedLong(at))
                + Long.bitCount(uncheckedLong(at + 8))
                + Long.bitCount(uncheckedLong(at + 16))
                + Long.bitCount(uncheckedLong(at + 24));
    }

    private static int apply(Operator operator, int left, int right) {
        return switch (operator) {
            case AND -> left & right;
            case NAND -> ~(left & right);
            case OR -> left | right;
            case XOR -> left ^ right;
        };
    }

    private static void and(long left, long right, long result, int bytes, long flip) {
        for (long a = left, b = right, to = result, end = result + bytes;
                to < end;
                a += STEP_BYTES, b += STEP_BYTES, to += STEP_BYTES) {
            putUncheckedLong(to, (uncheckedLong(a) & uncheckedLong(b)) ^ flip);
            putUncheckedLong(to + 8, (uncheckedLong(a + 8) & uncheckedLong(b + 8)) ^ flip);
            putUncheckedLong(to + 16, (uncheckedLong(a + 16) & uncheckedLong(b + 16)) ^ flip);
            putUncheckedLong(to + 24, (uncheckedLong(a + 24) & uncheckedLong(b + 24)) ^ flip);
        }
    }

    private static void or(long left, long right, long result, int bytes) {
        for (long a = left, b = right, to = result, end = result + bytes;
                to < end;
                a += STEP_BYTES, b += STEP_BYTES, to += STEP_BYTES) {
            putUncheckedLong(to, uncheckedLong(a) | uncheckedLong(b));
            putUncheckedLong(to + 8, uncheckedLong(a + 8) | uncheckedLong(b + 8));
            putUncheckedLong(to + 16, uncheckedLong(a + 16) | uncheckedLong(b + 16));
            putUncheckedLong(to + 24, uncheckedLong(a + 24) | uncheckedLong(b + 24));
        }
    }

    private static void xor(long left, long right, long result, int bytes) {
        for (long a = left, b = right, to = result, end = result + bytes;
                to < end;
                a += STEP_BYTES, b += STEP_BYTES, to += STEP_BYTES) {
            putUncheckedLong(to, uncheckedLong(a) ^ uncheckedLong(b));
            putUncheckedLong(to + 8, uncheckedLong(a + 8) ^ uncheckedLong(b + 8));
            putUncheckedLong(to + 16, uncheckedLong(a + 16) ^ uncheckedLong(b + 16));
            putUncheckedLong(to + 24, uncheckedLong(a + 24) ^ uncheckedLong(b + 24));
        }
    }

    private static int steppedBytes(Slice bytes) {
        return bytes.address() == 0 ? 0 : bytes.length() & -STEP_BYTES;
    }
}
