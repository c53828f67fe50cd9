package dev.ebb.commands.hyperloglog;

import static dev.ebb.commands.hyperloglog.Dense.RANK_BITS;
import static dev.ebb.commands.hyperloglog.Dense.RANK_MASK;

import dev.ebb.base.bytes.OffHeap;
import dev.ebb.base.bytes.Slice;

/**
 * The highest rank that several sketches have for each register. It is laid out as a {@link Dense} sketch, so loading
 * and storing one is a copy. Merging takes a word's first six bytes at a time, which are eight registers.
 */
final class Union {
    private static final int WORD_REGISTERS = 8;
    private static final int WORD_BYTES = WORD_REGISTERS * RANK_BITS / Byte.SIZE;
    private static final long WORD_MASK = (1L << (WORD_REGISTERS * RANK_BITS)) - 1;

    /** The top bit of each register of a word. */
    private static final long TOP_BITS = (WORD_MASK / RANK_MASK) << (RANK_BITS - 1);

    private static final int PAIR_BITS = 2 * RANK_BITS;
    private static final int PAIR_MASK = (1 << PAIR_BITS) - 1;
    private static final byte[] EMPTY = new byte[Dense.BYTES];

    /** Has room after its end for the rest of the last word. */
    private byte[] sketch = new byte[Dense.BYTES + Long.BYTES];

    /** A merge writes here and not in place: words overlap, and reading part of one that was just written is slow. */
    private byte[] spare = new byte[sketch.length];

    private final byte[] incoming = new byte[sketch.length];
    private boolean isEmpty = true;

    /** Receives a register that is not empty. */
    interface Visitor {
        void visit(int index, int rank);
    }

    Union clear() {
        // Arrays.fill stores a byte at a time unless the JIT vectorizes it.
        System.arraycopy(EMPTY, 0, sketch, 0, EMPTY.length);
        isEmpty = true;
        return this;
    }

    void addDense(Slice dense) {
        dense.copyTo(isEmpty ? sketch : incoming, 0);
        if (!isEmpty) {
            merge(sketch, incoming, spare);
            byte[] merged = spare;
            spare = sketch;
            sketch = merged;
        }
        isEmpty = false;
    }

    void raise(int index, int rank) {
        int at = Header.BYTES + index / WORD_REGISTERS * WORD_BYTES;
        int shift = index % WORD_REGISTERS * RANK_BITS;
        long word = OffHeap.longIn(sketch, at);
        long rise = Math.max(0, rank - (word >>> shift & RANK_MASK));
        OffHeap.putLongIn(sketch, at, word + (rise << shift));
        isEmpty = false;
    }

    /** In the order of their indexes. */
    void forEach(Visitor visitor) {
        for (int first = 0, at = Header.BYTES; at < Dense.BYTES; first += WORD_REGISTERS, at += WORD_BYTES) {
            long word = OffHeap.longIn(sketch, at) & WORD_MASK;
            for (int index = first; word != 0; index++, word >>>= RANK_BITS) {
                if ((word & RANK_MASK) != 0) {
                    visitor.visit(index, (int) word & RANK_MASK);
                }
            }
        }
    }

    /** As a dense sketch with another's header. It is good until the union changes. */
    Slice toDense(Slice other) {
        other.part(0, Header.BYTES).copyTo(sketch, 0);
        Header.markDense(sketch);
        return new Slice().wrap(sketch, 0, Dense.BYTES);
    }

    long estimate() {
        byte[] ranks = sketch;
        // Counting pairs of neighbours takes half the steps, and few pairs of ranks ever occur.
        int[] pairs = new int[PAIR_MASK + 1];
        for (int at = Header.BYTES; at < Dense.BYTES; at += WORD_BYTES) {
            long word = OffHeap.longIn(ranks, at) & WORD_MASK;
            if (word != 0) {
                pairs[(int) word & PAIR_MASK]++;
                pairs[(int) (word >>> PAIR_BITS) & PAIR_MASK]++;
                pairs[(int) (word >>> (2 * PAIR_BITS)) & PAIR_MASK]++;
                pairs[(int) (word >>> (3 * PAIR_BITS)) & PAIR_MASK]++;
            }
        }
        int[] histogram = Histogram.empty();
        int uncounted = Registers.COUNT;
        for (int pair = 0; pair < pairs.length && uncounted > 0; pair++) {
            if (pairs[pair] > 0) {
                histogram[pair & RANK_MASK] += pairs[pair];
                histogram[pair >>> RANK_BITS] += pairs[pair];
                uncounted -= 2 * pairs[pair];
            }
        }
        histogram[0] += uncounted;
        return Histogram.estimate(histogram);
    }

    private static void merge(byte[] one, byte[] other, byte[] result) {
        for (int at = Header.BYTES; at < Dense.BYTES; at += WORD_BYTES) {
            OffHeap.putLongIn(result, at, higherRanks(OffHeap.longIn(one, at), OffHeap.longIn(other, at)));
        }
    }

    /** Compares all eight registers at once. The two bytes that follow them come from the second word. */
    private static long higherRanks(long one, long other) {
        // With the top bits forced, no borrow leaves a register, and a top bit stays set if the low bits are no less.
        long lowBitsNoLess = (one | TOP_BITS) - (other & ~TOP_BITS);
        long differences = one ^ other;
        long noLess = (lowBitsNoLess ^ ((lowBitsNoLess ^ one) & differences)) & TOP_BITS;
        long wholeRegisters = (noLess << 1) - (noLess >>> (RANK_BITS - 1));
        return other ^ (differences & wholeRegisters);
    }
}
