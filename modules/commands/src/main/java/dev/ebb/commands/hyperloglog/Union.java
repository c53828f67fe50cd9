package dev.ebb.commands.hyperloglog;

import static dev.ebb.commands.hyperloglog.Dense.RANK_BITS;
import static dev.ebb.commands.hyperloglog.Dense.RANK_MASK;

import dev.ebb.base.bytes.OffHeap;
import dev.ebb.base.bytes.Slice;
import java.util.Arrays;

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
        Arrays.fill(sketch, (byte) 0);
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
        // Neighbours often have one rank. With a count for each place in the word, none waits for the one before.
        int[] counts = new int[WORD_REGISTERS << RANK_BITS];
        for (int at = Header.BYTES; at < Dense.BYTES; at += WORD_BYTES) {
            long word = OffHeap.longIn(ranks, at);
            if ((word & WORD_MASK) != 0) {
                count(counts, word, 0);
                count(counts, word, 1);
                count(counts, word, 2);
                count(counts, word, 3);
                count(counts, word, 4);
                count(counts, word, 5);
                count(counts, word, 6);
                count(counts, word, 7);
            }
        }
        int[] histogram = Histogram.empty();
        histogram[0] = Registers.COUNT;
        for (int i = 0; i < counts.length; i++) {
            histogram[i & RANK_MASK] += counts[i];
            histogram[0] -= counts[i];
        }
        return Histogram.estimate(histogram);
    }

    private static void count(int[] counts, long word, int place) {
        counts[(place << RANK_BITS) + ((int) (word >>> (place * RANK_BITS)) & RANK_MASK)]++;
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
