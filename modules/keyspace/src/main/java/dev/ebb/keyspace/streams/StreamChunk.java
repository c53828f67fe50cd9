package dev.ebb.keyspace.streams;

import dev.ebb.base.bytes.OffHeap;
import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.collections.Varints;
import dev.ebb.keyspace.memory.Allocator;
import dev.ebb.keyspace.memory.Memory;
import dev.ebb.keyspace.memory.SizeClasses;
import java.util.List;

/**
 * A view of one block of consecutive entries, which are named by their index. An entry that is removed is only marked,
 * and the block goes with the last.
 *
 * <pre>
 * chunk  | base id | capacity: 4 | end: 4 | count: 4 | live: 4 | first live: 4 | entry ... | room | ... start: 2 |
 * entry  | flags: 1 | ms after the base | sequence | word count | length | word | length | word | ...
 * </pre>
 *
 * <p>The numbers in an entry are varints. An entry with the same field names as entry 0 holds only its values. The
 * starts of the entries run backwards from the end of the block, for searching and for walking either way.
 */
final class StreamChunk {
    /** An entry's offset is stored in two bytes, so a chunk that has reached this size takes no more entries. */
    static final int MAX_BYTES = 1 << 16;

    private static final int BASE = 0;
    private static final int CAPACITY = 16;
    private static final int END = 20;
    private static final int COUNT = 24;
    private static final int LIVE = 28;
    private static final int FIRST_LIVE = 32;
    private static final int ENTRIES = 36;
    private static final int START_BYTES = 2;
    private static final int REMOVED = 1;
    private static final int SHARES_NAMES = 2;

    /** Walks the field names and values of one entry. */
    final class WordReader {
        private final Slice view = new Slice();
        private int count;
        private int next;
        private int nextSharedName;
        private boolean sharesNames;
        private boolean atName;

        WordReader open(int index) {
            sharesNames = (buffer.get(start(index)) & SHARES_NAMES) != 0;
            int countAt = afterId(sharesNames ? 0 : index);
            count = Varints.read(buffer, countAt);
            nextSharedName = countAt + Varints.width(count);
            next = sharesNames ? afterId(index) : nextSharedName;
            atName = true;
            return this;
        }

        int count() {
            return count;
        }

        /** The view is reused. */
        Slice next() {
            int at;
            if (atName && sharesNames) {
                at = nextSharedName;
                nextSharedName = afterWord(afterWord(at));
            } else {
                at = next;
                next = afterWord(at);
            }
            atName = !atName;
            int length = Varints.read(buffer, at);
            return view.wrap(buffer, at + Varints.width(length), length);
        }

        private int afterWord(int at) {
            int length = Varints.read(buffer, at);
            return at + Varints.width(length) + length;
        }
    }

    private final Allocator allocator;
    private final Memory memory;
    private final WordReader reader = new WordReader();
    private OffHeap buffer = OffHeap.EMPTY;
    private long ref;
    private int offset;

    StreamChunk(Allocator allocator) {
        this.allocator = allocator;
        memory = allocator.memory();
    }

    StreamChunk open(long block) {
        ref = block;
        buffer = memory.buffer(block);
        offset = Memory.offset(block);
        return this;
    }

    /** Opens a new chunk of one entry. */
    void create(StreamId id, List<Slice> words) {
        int capacity = SizeClasses.round(ENTRIES + entryBytes(0, id, words, false) + START_BYTES);
        open(allocator.allocate(capacity));
        memory.zero(ref, 0, ENTRIES);
        id.write(memory, ref, BASE);
        set(CAPACITY, capacity);
        set(END, ENTRIES);
        write(id, words, false);
    }

    /** Where the block is, which appending and shrinking may change. */
    long ref() {
        return ref;
    }

    /** Removed entries count too. */
    int count() {
        return get(COUNT);
    }

    int liveCount() {
        return get(LIVE);
    }

    int firstLive() {
        return get(FIRST_LIVE);
    }

    boolean isLive(int index) {
        return (buffer.get(start(index)) & REMOVED) == 0;
    }

    StreamId id(int index) {
        int at = start(index) + 1;
        long afterBaseMs = Varints.readLong(buffer, at);
        return new StreamId(baseMs() + afterBaseMs, Varints.readLong(buffer, at + Varints.longWidth(afterBaseMs)));
    }

    /** The reader is reused. */
    WordReader words(int index) {
        return reader.open(index);
    }

    /** The last entry that is not after the id, or -1. It may be a removed one. */
    int floorIndex(StreamId id) {
        int low = 0;
        int high = count() - 1;
        while (low <= high) {
            int middle = (low + high) >>> 1;
            if (id(middle).isAfter(id)) {
                high = middle - 1;
            } else {
                low = middle + 1;
            }
        }
        return high;
    }

    /** Adds an entry, unless that would bring the chunk to the given size. */
    boolean append(StreamId id, List<Slice> words, int maxBytes) {
        boolean sharesNames = hasNamesOfFirst(words);
        int needed = usedBytes() + entryBytes(id.ms() - baseMs(), id, words, sharesNames) + START_BYTES;
        if (needed >= maxBytes) {
            return false;
        }
        if (needed > get(CAPACITY)) {
            resize(Math.min(maxBytes, 2 * needed));
        }
        write(id, words, sharesNames);
        return true;
    }

    /** Gives up the room for more entries. */
    void shrink() {
        if (SizeClasses.round(usedBytes()) < get(CAPACITY)) {
            resize(usedBytes());
        }
    }

    void remove(int index) {
        buffer.put(start(index), (byte) (buffer.get(start(index)) | REMOVED));
        set(LIVE, liveCount() - 1);
        while (firstLive() < count() && !isLive(firstLive())) {
            set(FIRST_LIVE, firstLive() + 1);
        }
    }

    private boolean hasNamesOfFirst(List<Slice> words) {
        WordReader first = words(0);
        if (first.count() != words.size()) {
            return false;
        }
        for (int i = 0; i < words.size(); i += 2) {
            if (!first.next().equals(words.get(i))) {
                return false;
            }
            first.next();
        }
        return true;
    }

    private static int entryBytes(long afterBaseMs, StreamId id, List<Slice> words, boolean sharesNames) {
        int bytes = 1 + Varints.longWidth(afterBaseMs) + Varints.longWidth(id.sequence());
        bytes += sharesNames ? 0 : Varints.width(words.size());
        for (int i = sharesNames ? 1 : 0; i < words.size(); i += sharesNames ? 2 : 1) {
            bytes += Varints.width(words.get(i).length()) + words.get(i).length();
        }
        return bytes;
    }

    private void write(StreamId id, List<Slice> words, boolean sharesNames) {
        int at = offset + get(END);
        buffer.putChar(startAt(count()), (char) get(END));
        buffer.put(at, (byte) (sharesNames ? SHARES_NAMES : 0));
        at = Varints.write(buffer, at + 1, id.ms() - baseMs());
        at = Varints.write(buffer, at, id.sequence());
        at = sharesNames ? at : Varints.write(buffer, at, words.size());
        for (int i = sharesNames ? 1 : 0; i < words.size(); i += sharesNames ? 2 : 1) {
            Slice word = words.get(i);
            at = Varints.write(buffer, at, word.length());
            word.copyTo(buffer, at);
            at += word.length();
        }
        set(END, at - offset);
        set(COUNT, count() + 1);
        set(LIVE, liveCount() + 1);
    }

    private void resize(int bytes) {
        int capacity = SizeClasses.round(bytes);
        int startsBytes = count() * START_BYTES;
        long moved = allocator.allocate(capacity);
        memory.copy(ref, 0, moved, 0, get(END));
        memory.copy(ref, get(CAPACITY) - startsBytes, moved, capacity - startsBytes, startsBytes);
        allocator.free(ref);
        open(moved).set(CAPACITY, capacity);
    }

    private int usedBytes() {
        return get(END) + count() * START_BYTES;
    }

    private long baseMs() {
        return buffer.getLong(offset + BASE);
    }

    private int afterId(int index) {
        int at = start(index) + 1;
        at += Varints.longWidth(Varints.readLong(buffer, at));
        return at + Varints.longWidth(Varints.readLong(buffer, at));
    }

    private int start(int index) {
        return offset + buffer.getChar(startAt(index));
    }

    private int startAt(int index) {
        return offset + get(CAPACITY) - (index + 1) * START_BYTES;
    }

    private int get(int field) {
        return buffer.getInt(offset + field);
    }

    private void set(int field, int value) {
        buffer.putInt(offset + field, value);
    }
}
