package dev.ebb.keyspace.memory;

/** Block sizes: steps of 8 bytes up to 256, then eight steps to each doubling, which wastes at most an eighth. */
public final class SizeClasses {
    /** A larger block gets a buffer of its own. */
    static final int MAX_POOLED_BYTES = 256 * 1024;

    private static final int LINEAR_SHIFT = 8;
    private static final int LINEAR_CLASSES = (1 << LINEAR_SHIFT) / Long.BYTES;
    private static final int STEP_BITS = 3;

    static final int COUNT = indexOf(MAX_POOLED_BYTES) + 1;

    private SizeClasses() {}

    /** The size of the block that a request for this many bytes gets. */
    public static int round(int bytes) {
        if (bytes <= 1 << LINEAR_SHIFT) {
            return Math.max(Long.BYTES, (bytes + 7) & -Long.BYTES);
        }
        // Large blocks are rounded up too, by finer steps, so that appending to one rarely has to copy it.
        int step = 1 << (log2(bytes - 1) - (bytes <= MAX_POOLED_BYTES ? STEP_BITS : STEP_BITS + 1));
        return (int) Math.min((bytes + step - 1L) & -step, Integer.MAX_VALUE - 7);
    }

    static int indexOf(int bytes) {
        int last = bytes - 1;
        if (bytes <= 1 << LINEAR_SHIFT) {
            return last / Long.BYTES;
        }
        int power = log2(last);
        int step = (last >>> (power - STEP_BITS)) - (1 << STEP_BITS);
        return LINEAR_CLASSES + ((power - LINEAR_SHIFT) << STEP_BITS) + step;
    }

    private static int log2(int number) {
        return Integer.SIZE - 1 - Integer.numberOfLeadingZeros(number);
    }
}
