package dev.ebb.keyspace.index;

import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.OffHeap;
import dev.ebb.keyspace.memory.Allocator;
import dev.ebb.keyspace.memory.Memory;
import java.util.function.LongConsumer;
import java.util.function.LongUnaryOperator;
import java.util.random.RandomGenerator;

/**
 * Finds references by the hash of what they point at: extendible hashing (Fagin and others, 1979) over small
 * {@link Segment}s. A segment grows by a fifth at a time and then splits, so there is no rehash pause and an entry costs
 * 9.5 to 12 bytes.
 *
 * <p>A hash times the index's own odd salt is a <em>position</em>, and the whole index is sorted by position. A scan's
 * cursor is therefore just a position, which no split or merge disturbs. The salt keeps one index's order from being
 * another's, or copying would pile every entry into one segment.
 *
 * <p>All state is off-heap, in a header that the owner provides; this object is a view that can be re-pointed.
 *
 * <pre>
 * header  | directory: 8 | salt: 8 | size: 8 | depth: 4 | segments at that depth: 4 |
 * </pre>
 */
public final class HashIndex {
    public static final int HEADER_BYTES = 32;

    /** No slot. */
    public static final long NONE = Memory.NULL;

    private static final int SALT = 8;
    private static final int SIZE = 16;
    private static final int DEPTH = 24;
    private static final int DEEPEST = 28;
    private static final int MERGED_COUNT = Segment.MAX_COUNT / 4;
    private static final int GATHERED_SEGMENTS = 16;

    /** Leaves room for the segments that get more than their share. */
    private static final int EXPECTED_COUNT = Segment.MAX_COUNT * 9 / 10;

    private final Allocator allocator;
    private final Memory memory;
    private final LongUnaryOperator hashOfRef;
    private long header;
    private long directory;
    private long salt;
    private int depth;

    public HashIndex(Allocator allocator, LongUnaryOperator hashOfRef) {
        this.allocator = allocator;
        this.memory = allocator.memory();
        this.hashOfRef = hashOfRef;
    }

    /** Starts an empty index whose header is at the given place. */
    public HashIndex create(long headerRef, RandomGenerator secrets) {
        long first = allocator.allocate(Long.BYTES);
        try {
            memory.putLong(first, 0, Segment.build(allocator, 0, new long[0], 0, 0));
        } catch (MemoryExhaustedException e) {
            allocator.free(first);
            throw e;
        }
        memory.zero(headerRef, 0, HEADER_BYTES);
        memory.putLong(headerRef, 0, first);
        memory.putLong(headerRef, SALT, secrets.nextLong() | 1);
        memory.putInt(headerRef, DEEPEST, 1);
        return open(headerRef);
    }

    public HashIndex open(long headerRef) {
        header = headerRef;
        directory = memory.getLong(header, 0);
        salt = memory.getLong(header, SALT);
        depth = memory.getInt(header, DEPTH);
        return this;
    }

    public long size() {
        return memory.getLong(header, SIZE);
    }

    /** Where a search for the hash starts, to warm the cache with. */
    public long homeSlot(long hash) {
        long position = hash * salt;
        long segment = segment(entryOf(position));
        return Segment.block(segment) + Segment.home(segment, Segment.tagOf(segment, position));
    }

    /** The first slot whose reference may have this hash, or {@link #NONE}. Slots last until the index changes. */
    public long firstSlot(long hash) {
        long position = hash * salt;
        long segment = segment(entryOf(position));
        int tag = Segment.tagOf(segment, position);
        long block = Segment.block(segment);
        OffHeap buffer = memory.buffer(block);
        int at = Segment.seek(buffer, segment, tag);
        long slot = buffer.getLong(at);
        return slot != 0 && Segment.tag(slot) == tag ? block + (at - Memory.offset(block)) / Long.BYTES : NONE;
    }

    /** The next slot that may have the same hash, or {@link #NONE}. */
    public long nextSlot(long slot) {
        long next = memory.getLong(slot, Long.BYTES);
        return next != 0 && Segment.tag(next) == Segment.tag(memory.getLong(slot, 0)) ? slot + 1 : NONE;
    }

    public long refAt(long slot) {
        return memory.getLong(slot, 0) & Memory.REF_MASK;
    }

    public boolean contains(long hash, long ref) {
        return slotOf(hash, ref) != NONE;
    }

    /** Gives an empty index the shape that so many references will need, which saves growing into it. */
    public void expect(long count) {
        if (size() == 0 && depth == 0) {
            growFor(count);
        }
    }

    /** The same for an index of any smaller size. If memory runs out, it stays sound, with part of the room. */
    public void growFor(long count) {
        for (int level = 0; count >> level > EXPECTED_COUNT; level++) {
            for (long part = 0; part < 1L << level; part++) {
                int entry = firstEntryOf(part << (Long.SIZE - level));
                if (Segment.depth(segment(entry)) == level) {
                    split(entry);
                }
            }
        }
        for (int entry = 0; entry < 1 << depth; entry += span(segment(entry))) {
            long old = segment(entry);
            long share = Math.max(Segment.count(old), count >> Segment.depth(old));
            setSegment(entry, Segment.buildFor(allocator, old, slotsOf(old, Segment.count(old)), share));
            allocator.free(Segment.block(old));
        }
    }

    /** Gives back the room that was made for references which have not come. */
    public void shrinkToFit() {
        long position = 0;
        do {
            if (!merge(position)) {
                rebuild(firstEntryOf(position));
            }
            int segmentDepth = Segment.depth(segment(entryOf(position)));
            // This is the first position of the next segment. It wraps round to 0 after the last.
            position = (position | -1L >>> segmentDepth) + 1;
        } while (position != 0);
    }

    /** Adds a reference whose key is not in the index yet. */
    public void insert(long hash, long ref) {
        long position = hash * salt;
        while (true) {
            int entry = firstEntryOf(position);
            long segment = segment(entry);
            if (Segment.count(segment) >= Segment.MAX_COUNT) {
                gatherStragglers(entry);
                split(entry);
            } else if (Segment.isCrowded(segment)
                    || !Segment.insert(memory, segment, Segment.slot(Segment.tagOf(segment, position), ref))) {
                gatherStragglers(entry);
                rebuild(entry);
            } else {
                count(entry, 1);
                return;
            }
        }
    }

    /** Follows a block that has moved. */
    public void replace(long hash, long oldRef, long newRef) {
        long slot = existingSlot(hash, oldRef);
        memory.putLong(slot, 0, (memory.getLong(slot, 0) & ~Memory.REF_MASK) | newRef);
    }

    public void remove(long hash, long ref) {
        int entry = firstEntryOf(hash * salt);
        Segment.remove(memory, segment(entry), existingSlot(hash, ref));
        count(entry, -1);
        try {
            if (!merge(hash * salt) && Segment.isSparse(segment(entry))) {
                rebuild(entry);
            }
        } catch (MemoryExhaustedException | OutOfMemoryError ignored) {
            // Shrinking can wait, and deleting has to work when memory is gone.
        }
    }

    /**
     * Gives the next references in order, from one segment. An entry that is present throughout a scan is given at
     * least once, and more than once only if the index shrinks meanwhile.
     *
     * @param cursor 0 to start; it stays below 2^53, as some clients hold it in a double
     * @param count about how many to give
     * @param visitor must not insert or remove
     * @return the cursor to go on from, 0 at the end
     */
    public long scan(long cursor, int count, LongConsumer visitor) {
        long position = Long.reverse(cursor);
        long segment = segment(entryOf(position));
        int tag = Segment.tagOf(segment, position);
        int tagShift = Long.SIZE - Segment.depth(segment) - Segment.TAG_BITS;
        long start = position >>> tagShift >>> Segment.TAG_BITS << Segment.TAG_BITS;
        OffHeap buffer = memory.buffer(Segment.block(segment));
        int end = Memory.offset(segment) + Segment.capacity(memory, segment) * Long.BYTES;
        int left = count;
        for (int at = Segment.seek(buffer, segment, tag); at < end; at += Long.BYTES) {
            long slot = buffer.getLong(at);
            if (slot != 0) {
                if (left-- <= 0 && Segment.tag(slot) != tag) {
                    return Long.reverse((start + tag + 1) << tagShift);
                }
                tag = Segment.tag(slot);
                visitor.accept(slot & Memory.REF_MASK);
            }
        }
        return Long.reverse((start + (1 << Segment.TAG_BITS)) << tagShift);
    }

    /** The cursor of a scan that has come as far as this hash. */
    public long cursorAt(long hash) {
        return Long.reverse(hash * salt);
    }

    /** A reference chosen evenly, from an index that is not empty. */
    public long random(RandomGenerator random) {
        int entry = firstEntryOf(random.nextLong());
        while (Segment.count(segment(entry)) == 0) {
            entry = (entry + span(segment(entry))) & ((1 << depth) - 1);
        }
        long segment = segment(entry);
        int capacity = Segment.capacity(memory, segment);
        long ref = Memory.NULL;
        while (ref == Memory.NULL) {
            ref = refAt(Segment.block(segment) + random.nextInt(capacity));
        }
        return ref;
    }

    /** Lets compaction move the index's own blocks that a scan from this cursor would read. */
    public void relocate(long cursor) {
        setDirectory(allocator.relocate(directory), depth);
        int entry = firstEntryOf(Long.reverse(cursor));
        long segment = segment(entry);
        long block = allocator.relocate(Segment.block(segment));
        if (block != Segment.block(segment)) {
            setSegment(entry, (segment & ~Memory.REF_MASK) | block);
        }
    }

    /**
     * Frees one segment, after handing its references to the visitor. Once this has been called, nothing else may be.
     *
     * @return whether all is freed but the header
     */
    public boolean disposeSome(LongConsumer visitor) {
        // Once freeing has begun, the size field holds the next directory entry, complemented to tell it from a size.
        int entry = size() >= 0 ? 0 : (int) ~size();
        long segment = segment(entry);
        long[] refs = slotsOf(segment, Segment.count(segment));
        for (int i = 0; i < refs.length; i++) {
            refs[i] &= Memory.REF_MASK;
        }
        memory.touch(refs, Segment.count(segment));
        for (int i = 0; i < Segment.count(segment); i++) {
            visitor.accept(refs[i]);
        }
        allocator.free(Segment.block(segment));
        int next = entry + span(segment);
        memory.putLong(header, SIZE, ~next);
        if (next < 1 << depth) {
            return false;
        }
        allocator.free(directory);
        return true;
    }

    private long slotOf(long hash, long ref) {
        long slot = firstSlot(hash);
        while (slot != NONE && refAt(slot) != ref) {
            slot = nextSlot(slot);
        }
        return slot;
    }

    private long existingSlot(long hash, long ref) {
        long slot = slotOf(hash, ref);
        if (slot == NONE) {
            throw new IllegalStateException("the index has lost a reference");
        }
        return slot;
    }

    private void count(int entry, int difference) {
        memory.putLong(directory, entry * Long.BYTES, segment(entry) + difference * Segment.ONE);
        memory.putLong(header, SIZE, size() + difference);
    }

    /**
     * Moves the next few segments out of pages that are mostly empty. With an even hash, all segments outgrow their
     * size class at about the same time, and the last one left in each page would keep the whole page from other uses.
     * Moving them keeps that slack under 3 bytes a key. Otherwise it would start a compaction, which raises it to 8 for
     * a while.
     */
    private void gatherStragglers(int outgrown) {
        int entry = outgrown + span(segment(outgrown));
        for (int left = GATHERED_SEGMENTS; left > 0 && entry < 1 << depth; left--) {
            long segment = segment(entry);
            long block = Segment.block(segment);
            if (memory.isStraggler(block)) {
                int bytes = memory.sizeOf(block);
                setSegment(entry, (segment & ~Memory.REF_MASK) | allocator.reallocate(block, bytes, bytes));
            }
            entry += span(segment);
        }
    }

    private void rebuild(int entry) {
        long old = segment(entry);
        int count = Segment.count(old);
        setSegment(entry, Segment.build(allocator, Segment.depth(old), slotsOf(old, count), 0, count));
        allocator.free(Segment.block(old));
    }

    private void split(int entry) {
        long old = segment(entry);
        int childDepth = Segment.depth(old) + 1;
        int count = Segment.count(old);
        long[] slots = slotsOf(old, count);
        int lowCount = 0;
        for (int i = 0; i < count; i++) {
            lowCount += Segment.tag(slots[i]) >>> (Segment.TAG_BITS - 1) ^ 1;
            slots[i] &= Memory.REF_MASK;
        }
        // A deeper segment needs one more bit of each hash than its tags hold, so the keys are hashed again.
        memory.touch(slots, count);
        for (int i = 0; i < count; i++) {
            long position = hashOfRef.applyAsLong(slots[i]) * salt;
            slots[i] = Segment.slot((int) (position << childDepth >>> (Long.SIZE - Segment.TAG_BITS)), slots[i]);
            sortLast(slots, i < lowCount ? 0 : lowCount, i);
        }
        int first = childDepth > depth ? 2 * entry : entry;
        if (childDepth > depth) {
            resizeDirectory(childDepth);
        }
        long low = Segment.build(allocator, childDepth, slots, 0, lowCount);
        long high;
        try {
            high = Segment.build(allocator, childDepth, slots, lowCount, count);
        } catch (MemoryExhaustedException e) {
            allocator.free(Segment.block(low));
            throw e;
        }
        setSegment(first, low);
        setSegment(first + span(low), high);
        countDeepest(childDepth, 2);
        allocator.free(Segment.block(old));
    }

    /** One step of an insertion sort. It is cheap, because only slots that shared a tag can be out of order. */
    private static void sortLast(long[] slots, int first, int last) {
        for (int i = last; i > first && Segment.tag(slots[i - 1]) > Segment.tag(slots[i]); i--) {
            long later = slots[i];
            slots[i] = slots[i - 1];
            slots[i - 1] = later;
        }
    }

    /**
     * Merges the position's segment with its buddy, the other half of their last split, for as long as both are nearly
     * empty.
     */
    private boolean merge(long position) {
        int entry = firstEntryOf(position);
        int childDepth = Segment.depth(segment(entry));
        if (childDepth == 0 || Segment.count(segment(entry)) > MERGED_COUNT) {
            return false;
        }
        int span = span(segment(entry));
        long low = segment(entry & ~span);
        long high = segment(entry | span);
        int count = Segment.count(low) + Segment.count(high);
        if (Segment.depth(low) != Segment.depth(high) || count > MERGED_COUNT) {
            return false;
        }
        long[] slots = slotsOf(low, count);
        Segment.drain(memory, high, slots, Segment.count(low));
        for (int i = 0; i < count; i++) {
            int half = i < Segment.count(low) ? 0 : 1 << Segment.TAG_BITS;
            slots[i] = Segment.slot((half | Segment.tag(slots[i])) >>> 1, slots[i] & Memory.REF_MASK);
        }
        setSegment(entry & ~span, Segment.build(allocator, childDepth - 1, slots, 0, count));
        allocator.free(Segment.block(low));
        allocator.free(Segment.block(high));
        countDeepest(childDepth, -2);
        if (memory.getInt(header, DEEPEST) == 0) {
            resizeDirectory(depth - 1);
        }
        merge(position);
        return true;
    }

    private void resizeDirectory(int newDepth) {
        if (newDepth > Segment.MAX_DEPTH) {
            throw new IllegalStateException("the index is full");
        }
        long resized = allocator.allocate(Long.BYTES << newDepth);
        int deepest = 0;
        for (int entry = 0; entry < 1 << newDepth; entry++) {
            long segment = segment(newDepth > depth ? entry / 2 : entry * 2);
            memory.putLong(resized, entry * Long.BYTES, segment);
            deepest += Segment.depth(segment) == newDepth ? 1 : 0;
        }
        allocator.free(directory);
        setDirectory(resized, newDepth);
        memory.putInt(header, DEEPEST, deepest);
    }

    private void setDirectory(long newDirectory, int newDepth) {
        directory = newDirectory;
        depth = newDepth;
        memory.putLong(header, 0, directory);
        memory.putInt(header, DEPTH, depth);
    }

    private void countDeepest(int segmentDepth, int difference) {
        if (segmentDepth == depth) {
            memory.putInt(header, DEEPEST, memory.getInt(header, DEEPEST) + difference);
        }
    }

    private long[] slotsOf(long segment, int room) {
        long[] slots = new long[room + 1];
        Segment.drain(memory, segment, slots, 0);
        return slots;
    }

    private long segment(int entry) {
        return memory.getLong(directory, entry * Long.BYTES);
    }

    private void setSegment(int firstEntry, long segment) {
        for (int entry = firstEntry; entry < firstEntry + span(segment); entry++) {
            memory.putLong(directory, entry * Long.BYTES, segment);
        }
    }

    /** How many directory entries name the segment. */
    private int span(long segment) {
        return 1 << (depth - Segment.depth(segment));
    }

    private int entryOf(long position) {
        return (int) (position >>> 1 >>> (Long.SIZE - 1 - depth));
    }

    private int firstEntryOf(long position) {
        int entry = entryOf(position);
        return entry & -span(segment(entry));
    }
}
