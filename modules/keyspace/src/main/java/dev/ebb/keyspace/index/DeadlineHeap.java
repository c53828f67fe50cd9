package dev.ebb.keyspace.index;

import dev.ebb.keyspace.memory.Allocator;
import dev.ebb.keyspace.memory.Memory;
import org.agrona.collections.LongArrayList;

/**
 * References ordered by deadline: a four-way heap in an array of off-heap chunks. Its top is the earliest, and any
 * place in it is a uniform sample.
 *
 * <p>An entry holds a <em>bound</em>: a time no later than the real deadline, which the owner keeps. Putting a deadline
 * off, as every sliding session does, therefore costs the heap nothing. The owner corrects a bound when it falls due.
 *
 * <pre>
 * entry  | bound: 55 bits, high bits of the reference: 8 | low bits of the reference: 32 |
 * </pre>
 */
public final class DeadlineHeap {
    /** Is told where each entry is, in order to name it later. */
    public interface Places {
        void moved(long ref, int place);
    }

    private static final int ARITY = 4;
    private static final int ENTRY_BYTES = Long.BYTES + Integer.BYTES;
    private static final int CHUNK_BYTES = 8 * 1024;
    private static final int CHUNK_ENTRIES = CHUNK_BYTES / ENTRY_BYTES;
    private static final int HIGH_BITS = Memory.REF_BITS - Integer.SIZE;
    private static final long MAX_BOUND = Long.MAX_VALUE >> HIGH_BITS;

    private final Allocator allocator;
    private final Memory memory;
    private final Places places;
    private final LongArrayList chunks = new LongArrayList();
    private int size;

    public DeadlineHeap(Allocator allocator, Places places) {
        this.allocator = allocator;
        this.memory = allocator.memory();
        this.places = places;
    }

    public int size() {
        return size;
    }

    /** The earliest bound, or the end of time if there is none. */
    public long earliestMs() {
        return size == 0 ? Long.MAX_VALUE : boundAt(0);
    }

    public long boundAt(int place) {
        return memory.getLong(chunkOf(place), offsetOf(place)) >> HIGH_BITS;
    }

    public long refAt(int place) {
        long chunk = chunkOf(place);
        int at = offsetOf(place);
        long high = memory.getLong(chunk, at) & ((1 << HIGH_BITS) - 1);
        return high << Integer.SIZE | Integer.toUnsignedLong(memory.getInt(chunk, at + Long.BYTES));
    }

    /** Makes sure that the next {@link #add} needs no memory, and so cannot fail. */
    public void reserve() {
        if (size == chunks.size() * CHUNK_ENTRIES) {
            chunks.addLong(allocator.allocate(CHUNK_BYTES));
        }
    }

    public void add(long ref, long deadlineMs) {
        reserve();
        settle(size++, ref, clamp(deadlineMs));
    }

    public void reschedule(int place, long deadlineMs) {
        settle(place, refAt(place), clamp(deadlineMs));
    }

    /** Follows a block that has moved. */
    public void replace(int place, long newRef) {
        put(place, newRef, boundAt(place));
    }

    public void remove(int place) {
        size--;
        if (place != size) {
            settle(place, refAt(size), boundAt(size));
        }
        int neededChunks = size == 0 ? 0 : (size + CHUNK_ENTRIES / 2) / CHUNK_ENTRIES + 1;
        while (chunks.size() > neededChunks) {
            allocator.free(chunks.popLong());
        }
    }

    /** Lets compaction move one chunk. Returns the next to ask for, 0 after the last. */
    public int relocate(int chunk) {
        if (chunk < chunks.size()) {
            chunks.setLong(chunk, allocator.relocate(chunks.getLong(chunk)));
        }
        return chunk + 1 < chunks.size() ? chunk + 1 : 0;
    }

    /** Frees one chunk without regard for its entries, and returns whether all are gone. */
    public boolean disposeSome() {
        size = 0;
        if (!chunks.isEmpty()) {
            allocator.free(chunks.popLong());
        }
        return chunks.isEmpty();
    }

    /** Moves the hole at a place up or down to where the entry belongs. */
    private void settle(int from, long ref, long bound) {
        int hole = from;
        while (hole > 0 && boundAt((hole - 1) / ARITY) > bound) {
            hole = fill(hole, (hole - 1) / ARITY);
        }
        if (hole == from) {
            for (int child = leastChild(hole); child > 0 && boundAt(child) < bound; child = leastChild(hole)) {
                hole = fill(hole, child);
            }
        }
        put(hole, ref, bound);
    }

    private int fill(int hole, int source) {
        put(hole, refAt(source), boundAt(source));
        return source;
    }

    /** Returns 0 for a leaf. */
    private int leastChild(int parent) {
        long first = (long) parent * ARITY + 1;
        int least = 0;
        long leastBound = Long.MAX_VALUE;
        for (long child = first; child < Math.min(first + ARITY, size); child++) {
            long bound = boundAt((int) child);
            if (bound < leastBound) {
                least = (int) child;
                leastBound = bound;
            }
        }
        return least;
    }

    private void put(int place, long ref, long bound) {
        long chunk = chunkOf(place);
        int at = offsetOf(place);
        memory.putLong(chunk, at, bound << HIGH_BITS | ref >>> Integer.SIZE);
        memory.putInt(chunk, at + Long.BYTES, (int) ref);
        places.moved(ref, place);
    }

    private long chunkOf(int place) {
        return chunks.getLong(place / CHUNK_ENTRIES);
    }

    private static int offsetOf(int place) {
        return place % CHUNK_ENTRIES * ENTRY_BYTES;
    }

    private static long clamp(long deadlineMs) {
        return Math.max(0, Math.min(deadlineMs, MAX_BOUND));
    }
}
