package dev.ebb.keyspace.store;

import dev.ebb.keyspace.memory.Memory;
import java.util.Arrays;

/**
 * The records that a prefetch has found, by their keys' hashes, so that the look-ups which follow need not search the
 * index again. It is only a guess: whoever takes a record from here compares its key.
 *
 * <p>Invariant: it gives out only records that are in the table. So it forgets them all when any leaves or moves.
 */
final class RecentRecords {
    /** Eight for each key of a prefetch, so that few collide. */
    private static final int SLOTS = 512;

    /** A slot has the upper bits of a hash and a reference. Small tables are never prefetched, and have no slots. */
    private long[] slots = {};

    private boolean isValid;

    void put(long hash, long ref) {
        if (!isValid) {
            slots = slots.length == 0 ? new long[SLOTS] : slots;
            Arrays.fill(slots, 0);
            isValid = true;
        }
        slots[(int) hash & (SLOTS - 1)] = (hash & ~Memory.REF_MASK) | ref;
    }

    /** Returns {@link Memory#NULL} if it has no guess. */
    long get(long hash) {
        if (!isValid) {
            return Memory.NULL;
        }
        long slot = slots[(int) hash & (SLOTS - 1)];
        return (slot ^ hash) >>> Memory.REF_BITS == 0 ? slot & Memory.REF_MASK : Memory.NULL;
    }

    void forgetAll() {
        isValid = false;
    }
}
