package dev.ebb.commands.hyperloglog;

/**
 * The 16,384 registers of HyperLogLog (Flajolet and others, 2007). An element's hash picks a register and a rank, which
 * is higher the rarer the hash, and a register keeps the highest rank that it has seen.
 */
final class Registers {
    static final int COUNT = 1 << 14;

    private static final int INDEX_BITS = Integer.numberOfTrailingZeros(COUNT);

    /** The bits of a hash that give the rank. */
    static final int RANK_BITS = Long.SIZE - INDEX_BITS;

    private Registers() {}

    static int indexOf(long hash) {
        return (int) hash & (COUNT - 1);
    }

    static int rankOf(long hash) {
        return 1 + Math.min(RANK_BITS, Long.numberOfTrailingZeros(hash >>> INDEX_BITS));
    }
}
