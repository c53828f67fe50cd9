package dev.ebb.keyspace.index;

import dev.ebb.keyspace.memory.Allocator;
import dev.ebb.keyspace.memory.Memory;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.IntConsumer;

/**
 * References ordered by deadline: a four-way heap in an array of off-heap chunks. Its top is the earliest, and any
 * place in it is a uniform sample.
 *
 * <p>An entry holds a <em>bound</em>: a time no later than the real deadline, which the owner keeps. Putting a deadline
 * off, as every sliding session does, therefore costs the heap nothing. The owner corrects a bound when it falls due.
 *
 * <p>All state is off-heap, from a header that the owner provides; this object is a view that can be re-pointed. The
 * first chunk starts small, as every collection with deadlines inside has a heap.
 *
 * <pre>
 * header | directory of chunks: 8 | size: 4 | capacity: 4 |
 * entry  | bound: 55 bits, high bits of the reference: 8 | low bits of the reference: 32 |
 * </pre>
 */
public final class DeadlineHeap {
    /** Hears of each entry's new place, so that the owner can reschedule or remove the entry later. */
    public interface Places {
        void moved(long ref, int place);
    }

    public static final int HEADER_BYTES = 16;

    private static final int SIZE = 8;
    private static final int CAPACITY = 12;
    private static final int FIRST_CAPACITY = 2;
    private static final int ARITY = 4;
    private static final int ENTRY_BYTES = Long.BYTES + Integer.BYTES;
    private static final int CHUNK_BYTES = 8 * 1024;
    private static final int CHUNK_ENTRIES = CHUNK_BYTES / ENTRY_BYTES;
    private static final int HIGH_BITS = Memory.REF_BITS - Integer.SIZE;
    private static final long MAX_BOUND = Long.MAX_VALUE >> HIGH_BITS;

    private final Allocator allocator;
    private final Memory memory;
    private final Places places;
    private long header;
    private long directory;
    private int size;
    private int capacity;

    public DeadlineHeap(Allocator allocator, Places places) {
        this.allocator = allocator;
        this.memory = allocator.memory();
        this.places = places;
    }

    /** Starts an empty heap whose header is at the given place. */
    public DeadlineHeap create(long headerRef) {
        memory.zero(headerRef, 0, HEADER_BYTES);
        return open(headerRef);
    }

    public DeadlineHeap open(long headerRef) {
        header = headerRef;
        directory = memory.getLong(header, 0);
        size = memory.getInt(header, SIZE);
        capacity = memory.getInt(header, CAPACITY);
        return this;
    }

    public int size() {
        return size;
    }

    /** How many bounds are earlier than this. It takes time in proportion to the answer. */
    public int countBefore(long timeMs) {
        return visitBefore(timeMs, size, place -> {});
    }

    /** Gives the places of at most so many of those bounds, the top first, and returns how many it gave. */
    public int visitBefore(long timeMs, int limit, IntConsumer visitor) {
        return visitFrom(0, timeMs, limit, visitor);
    }

    /** Like {@link #visitBefore}, but earliest first, which costs more. */
    public void visitEarliest(long timeMs, int limit, IntConsumer visitor) {
        Queue<Integer> frontier = new PriorityQueue<>(Comparator.comparingLong(this::boundAt));
        if (earliestMs() < timeMs) {
            frontier.add(0);
        }
        for (int count = 0; count < limit && !frontier.isEmpty(); count++) {
            int place = frontier.remove();
            visitor.accept(place);
            long firstChild = (long) place * ARITY + 1;
            for (long child = firstChild; child < Math.min(firstChild + ARITY, size); child++) {
                if (boundAt((int) child) < timeMs) {
                    frontier.add((int) child);
                }
            }
        }
    }

    /**
     * One step of a walk in preorder, which can be left and taken up again. It goes down only below bounds that are
     * earlier than this time.
     *
     * @return the next place, which may be empty, or 0 at the end
     */
    public int placeAfter(int place, long timeMs) {
        if ((long) place * ARITY + 1 < size && boundAt(place) < timeMs) {
            return place * ARITY + 1;
        }
        int finished = place;
        while (finished > 0 && finished % ARITY == 0) {
            finished = (finished - 1) / ARITY;
        }
        return finished == 0 ? 0 : finished + 1;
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

    /** Where an entry is stored, to warm the cache with. */
    public long homeOf(int place) {
        return chunkOf(place) + offsetOf(place) / Long.BYTES;
    }

    /** Where the entry's parent is stored, which a removal reads first. */
    public long homeAbove(int place) {
        return homeOf(Math.max(0, place - 1) / ARITY);
    }

    /** Makes sure that the next {@link #add} needs no memory, and so cannot fail. */
    public void reserve() {
        if (size < capacity) {
            return;
        }
        if (capacity > 0 && capacity < CHUNK_ENTRIES) {
            int grown = Math.min(2 * capacity, CHUNK_ENTRIES);
            setChunk(0, allocator.reallocate(chunk(0), grown * ENTRY_BYTES, size * ENTRY_BYTES));
            setCapacity(grown);
            return;
        }
        int chunks = chunkCount();
        if (directory == Memory.NULL) {
            setDirectory(allocator.allocate(Long.BYTES));
        } else if (memory.sizeOf(directory) == chunks * Long.BYTES) {
            setDirectory(allocator.reallocate(directory, 2 * chunks * Long.BYTES, chunks * Long.BYTES));
        }
        int added = chunks == 0 ? FIRST_CAPACITY : CHUNK_ENTRIES;
        setChunk(chunks, allocator.allocate(added * ENTRY_BYTES));
        setCapacity(capacity + added);
    }

    public void add(long ref, long deadlineMs) {
        reserve();
        setSize(size + 1);
        sift(size - 1, ref, clamp(deadlineMs));
    }

    public void reschedule(int place, long deadlineMs) {
        sift(place, refAt(place), clamp(deadlineMs));
    }

    /** Follows a block that has moved. */
    public void replace(int place, long newRef) {
        put(place, newRef, boundAt(place));
    }

    public void remove(int place) {
        setSize(size - 1);
        if (place != size) {
            sift(place, refAt(size), boundAt(size));
        }
        int neededChunks = size == 0 ? 0 : (size + CHUNK_ENTRIES / 2) / CHUNK_ENTRIES + 1;
        while (chunkCount() > neededChunks) {
            freeLastChunk();
        }
    }

    /** Lets compaction move one chunk. Returns the next to ask for, 0 after the last. */
    public int relocate(int chunk) {
        if (chunk < chunkCount()) {
            setDirectory(allocator.relocate(directory));
            setChunk(chunk, allocator.relocate(chunk(chunk)));
        }
        return chunk < chunkCount() - 1 ? chunk + 1 : 0;
    }

    /** Frees one chunk without regard for its entries, and returns whether all are gone. */
    public boolean disposeSome() {
        setSize(0);
        freeLastChunk();
        return capacity == 0;
    }

    private int visitFrom(long place, long timeMs, int limit, IntConsumer visitor) {
        if (limit == 0 || place >= size || boundAt((int) place) >= timeMs) {
            return 0;
        }
        visitor.accept((int) place);
        int count = 1;
        for (int child = 1; child <= ARITY; child++) {
            count += visitFrom(place * ARITY + child, timeMs, limit - count, visitor);
        }
        return count;
    }

    /** Frees the directory too, if no chunk is left. */
    private void freeLastChunk() {
        if (capacity > 0) {
            allocator.free(chunk(chunkCount() - 1));
            setCapacity((chunkCount() - 1) * CHUNK_ENTRIES);
        }
        if (capacity == 0 && directory != Memory.NULL) {
            allocator.free(directory);
            setDirectory(Memory.NULL);
        }
    }

    /** Moves the hole at a place up or down to where the entry belongs. */
    private void sift(int from, long ref, long bound) {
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
        return chunk(place / CHUNK_ENTRIES);
    }

    private int chunkCount() {
        return (capacity + CHUNK_ENTRIES - 1) / CHUNK_ENTRIES;
    }

    private long chunk(int index) {
        return memory.getLong(directory, index * Long.BYTES);
    }

    private void setChunk(int index, long chunk) {
        memory.putLong(directory, index * Long.BYTES, chunk);
    }

    private void setDirectory(long ref) {
        directory = ref;
        memory.putLong(header, 0, ref);
    }

    private void setSize(int entries) {
        size = entries;
        memory.putInt(header, SIZE, entries);
    }

    private void setCapacity(int entries) {
        capacity = entries;
        memory.putInt(header, CAPACITY, entries);
    }

    private static int offsetOf(int place) {
        return place % CHUNK_ENTRIES * ENTRY_BYTES;
    }

    private static long clamp(long deadlineMs) {
        return Math.max(0, Math.min(deadlineMs, MAX_BOUND));
    }
}
