package dev.ebb.keyspace.ranking;

import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.settings.Directives;
import dev.ebb.keyspace.memory.Account;
import dev.ebb.keyspace.memory.Memory;
import org.agrona.collections.LongArrayList;

/**
 * The memory that an adaptive policy takes besides the stamps: one block for every 70 keys, which is under 4 bytes a
 * key. It counts in {@code used_memory}.
 *
 * <pre>
 * block  | {@link Ghosts}: 200 bytes | {@link RecentVictims}: 24 | {@link Newcomers}: 32 |
 * </pre>
 *
 * <p>A hash finds its block by linear hashing (Litwin, 1980). So the whole grows and shrinks by one block at a time,
 * with no pause, and keeps nearly all that it knows. What it holds are hints: losing or mistaking one costs at most a hit.
 */
final class HistoryBlocks {
    static final int GHOST_BYTES = 200;
    static final int VICTIMS_AT = GHOST_BYTES;
    static final int VICTIM_BYTES = 24;
    static final int NEWCOMERS_AT = VICTIMS_AT + VICTIM_BYTES;
    static final int NEWCOMER_BYTES = 32;

    private static final int BLOCK_BYTES = NEWCOMERS_AT + NEWCOMER_BYTES;

    /** The first blocks come one for each eviction, so that a small cache has its history soon. */
    private static final int UNPACED_BLOCKS = 64;

    /**
     * How many evictions pay for one new block. That many of the smallest records, of 16 bytes, free twice a block's
     * size. If they freed no more than its size, the first write over the limit would go on evicting until the whole
     * history had been allocated.
     */
    private static final int EVICTIONS_PER_BLOCK = 32;

    private static final int BLOCKS_PER_STEP = 128;

    /** The bits below choose the place within a block. */
    private static final int BLOCK_SHIFT = 40;

    private final Memory memory;
    private final Account account;
    private final LongArrayList refs = new LongArrayList();
    private final int keysPerBlock;
    private int evictionsSinceGrowth;

    HistoryBlocks(Memory memory, Directives directives) {
        keysPerBlock = directives.threshold("eviction-history-keys-per-block", 1, 70);
        this.memory = memory;
        account = new Account(memory);
    }

    Memory memory() {
        return memory;
    }

    int count() {
        return refs.size();
    }

    long bytes() {
        return account.bytes();
    }

    long block(int index) {
        return refs.getLong(index);
    }

    /** There must be a block. */
    long blockOf(long hash) {
        int half = Integer.highestOneBit(count());
        int index = (int) (hash >>> BLOCK_SHIFT) & (2 * half - 1);
        return block(index < count() ? index : index - half);
    }

    /** Moves one block closer to the size that suits so many keys. It is due at each eviction. */
    void fit(long keys) {
        evictionsSinceGrowth = Math.min(EVICTIONS_PER_BLOCK, evictionsSinceGrowth + 1);
        if (isTooLargeFor(keys)) {
            shrink();
        } else if (isTooSmallFor(keys) && (count() < UNPACED_BLOCKS || evictionsSinceGrowth == EVICTIONS_PER_BLOCK)) {
            evictionsSinceGrowth = 0;
            grow();
        }
    }

    /** Frees some of the blocks that so many keys are not entitled to, and returns whether there are more. */
    boolean trimSome(long keys) {
        for (int left = BLOCKS_PER_STEP; left > 0 && isTooLargeFor(keys); left--) {
            shrink();
        }
        return isTooLargeFor(keys);
    }

    /** Lets compaction move some blocks. It returns the cursor to go on from, 0 at the end. */
    long relocateSome(long cursor) {
        int end = (int) Math.min(count(), cursor + BLOCKS_PER_STEP);
        for (int index = (int) cursor; index < end; index++) {
            refs.setLong(index, account.relocate(block(index)));
        }
        return end == count() ? 0 : end;
    }

    /**
     * Allocating a block evicts a few small keys. The thresholds for growing and shrinking lie apart, so that those
     * evictions don't make the new block surplus at once.
     */
    private boolean isTooSmallFor(long keys) {
        return (count() + 1L) * keysPerBlock + keysPerBlock / 4 <= keys;
    }

    private boolean isTooLargeFor(long keys) {
        return (long) count() * (keysPerBlock - keysPerBlock / 32) > keys;
    }

    /** The new block takes over half the hashes of an older one, so it starts as a copy of what that knows of them. */
    private void grow() {
        long added;
        try {
            refs.ensureCapacity(count() + 1);
            added = account.allocate(BLOCK_BYTES);
        } catch (MemoryExhaustedException | OutOfMemoryError e) {
            // The eviction is what frees memory, so it goes on with the history that there is.
            return;
        }
        memory.zero(added, 0, BLOCK_BYTES);
        if (count() > 0) {
            memory.copy(block(count() - Integer.highestOneBit(count())), 0, added, 0, NEWCOMERS_AT);
        }
        refs.addLong(added);
    }

    private void shrink() {
        account.free(refs.removeAt(count() - 1));
        if (count() < refs.capacity() / 2) {
            refs.trimToSize();
        }
    }
}
