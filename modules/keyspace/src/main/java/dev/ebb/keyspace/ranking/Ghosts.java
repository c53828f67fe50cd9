package dev.ebb.keyspace.ranking;

import dev.ebb.keyspace.memory.Memory;

/**
 * The {@linkplain Popularity worth} of keys that have gone, so that one which returns goes on from its old count. There
 * is room for about 1.4 of them for each key that is stored.
 *
 * <pre>
 * bucket  | ghost | ghost | ghost | ghost |
 * ghost   | fingerprint: 8 | worth, in steps: 8 |
 * </pre>
 *
 * <p>A full bucket forgets its least worthy ghost, so a scan leaves the popular ones alone. About one unknown key in 64
 * is taken for a ghost.
 */
final class Ghosts {
    static final long UNKNOWN = Long.MIN_VALUE;

    private static final int BUCKETS_PER_BLOCK = HistoryBlocks.GHOST_BYTES / Long.BYTES;
    private static final int GHOST_MASK = 0xffff;
    private static final int BYTE_MASK = 0xff;
    private static final int ABSENT = -1;

    private final HistoryBlocks blocks;
    private final Memory memory;
    private final Popularity popularity;

    Ghosts(HistoryBlocks blocks, Popularity popularity) {
        this.blocks = blocks;
        this.popularity = popularity;
        memory = blocks.memory();
    }

    void remember(long hash, long worth) {
        long block = blocks.blockOf(hash);
        long bucket = memory.getLong(block, bucketAt(hash));
        int own = shiftOf(bucket, hash);
        int shift = own == ABSENT ? shiftOfLeastWorthy(bucket) : own;
        long steps = Math.max(Math.floorDiv(worth, Popularity.STEP_TICKS), highestSteps() - BYTE_MASK * 3 / 4);
        long ghost = (long) fingerprint(hash) << Byte.SIZE | (steps & BYTE_MASK);
        memory.putLong(block, bucketAt(hash), without(bucket, shift) | ghost << shift);
    }

    /** Forgets a ghost and returns its worth, or {@link #UNKNOWN}. */
    long take(long hash) {
        long block = blocks.blockOf(hash);
        long bucket = memory.getLong(block, bucketAt(hash));
        int shift = shiftOf(bucket, hash);
        if (shift == ABSENT) {
            return UNKNOWN;
        }
        memory.putLong(block, bucketAt(hash), without(bucket, shift));
        return worthOf(ghostAt(bucket, shift));
    }

    private int shiftOfLeastWorthy(long bucket) {
        int least = 0;
        long leastWorth = Long.MAX_VALUE;
        for (int shift = 0; shift < Long.SIZE; shift += Short.SIZE) {
            int ghost = ghostAt(bucket, shift);
            long worth = ghost == 0 ? UNKNOWN : worthOf(ghost);
            if (worth < leastWorth) {
                least = shift;
                leastWorth = worth;
            }
        }
        return least;
    }

    /**
     * A ghost stores only the low 8 bits of its worth, in steps. They are read as the highest worth with those bits
     * that a key could have now.
     */
    private long worthOf(int ghost) {
        long highest = highestSteps();
        return (highest - ((highest - ghost) & BYTE_MASK)) * Popularity.STEP_TICKS;
    }

    private long highestSteps() {
        return popularity.now() / Popularity.STEP_TICKS + Popularity.MAX_BONUS;
    }

    private static int shiftOf(long bucket, long hash) {
        int fingerprint = fingerprint(hash);
        for (int shift = 0; shift < Long.SIZE; shift += Short.SIZE) {
            if (ghostAt(bucket, shift) >>> Byte.SIZE == fingerprint) {
                return shift;
            }
        }
        return ABSENT;
    }

    private static int ghostAt(long bucket, int shift) {
        return (int) (bucket >>> shift) & GHOST_MASK;
    }

    private static long without(long bucket, int shift) {
        return bucket & ~((long) GHOST_MASK << shift);
    }

    private static int bucketAt(long hash) {
        return ((((int) (hash >>> 24) & 0xffff) * BUCKETS_PER_BLOCK) >>> 16) * Long.BYTES;
    }

    /** Never 0, which marks a free place. */
    private static int fingerprint(long hash) {
        return 1 + ((int) (hash >>> 8) & 0xffff) % BYTE_MASK;
    }
}
