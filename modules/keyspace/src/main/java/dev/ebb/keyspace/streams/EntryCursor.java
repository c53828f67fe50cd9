package dev.ebb.keyspace.streams;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.Entry;
import dev.ebb.keyspace.memory.Memory;
import org.jspecify.annotations.Nullable;

/** Walks a range of a stream's entries. It starts before the first, and is good until an entry is added or removed. */
public final class EntryCursor {
    private final Memory memory;
    private final IdMap chunks;
    private final StreamChunk chunk;
    private final StreamId low;
    private final StreamId high;
    private final int step;
    private StreamChunk.@Nullable WordReader words;
    private StreamId id = StreamId.MIN;
    private long slot;
    private int index;

    EntryCursor(Entry entry, IdMap chunks, StreamId low, StreamId high, boolean backwards) {
        this.chunks = chunks;
        this.low = low;
        this.high = high;
        memory = entry.memory();
        chunk = new StreamChunk(entry);
        step = backwards ? -1 : 1;
        StreamId from = backwards ? high : low;
        long floor = chunks.floor(from);
        if (open(floor == Memory.NULL ? chunks.first() : floor)) {
            // One step short of the first candidate. Going forwards, that may still be before the range.
            int floorIndex = chunk.floorIndex(from);
            index = backwards ? floorIndex + 1 : Math.max(floorIndex, chunk.firstLive()) - 1;
        }
    }

    /** Moves to the next entry, if there is one. */
    public boolean next() {
        while (slot != Memory.NULL) {
            index += step;
            if (index < 0 || index >= chunk.count()) {
                open(step > 0 ? chunks.higher(chunks.id(slot)) : chunks.lower(chunks.id(slot)));
            } else if (chunk.isLive(index)) {
                id = chunk.id(index);
                if (step > 0 ? id.isAfter(high) : id.isBefore(low)) {
                    slot = Memory.NULL;
                } else if (!id.isBefore(low)) {
                    rewindWords();
                    return true;
                }
            }
        }
        return false;
    }

    public StreamId id() {
        return id;
    }

    /** How many field names and values the entry has, together. */
    public int wordCount() {
        return requireNonNull(words).count();
    }

    /** A name, then its value, and so on. The view is reused. */
    public Slice nextWord() {
        return requireNonNull(words).next();
    }

    /** Goes back to the entry's first name. */
    public void rewindWords() {
        words = chunk.words(index);
    }

    /** How many entries are stored together with this one, itself included. */
    public int chunkLength() {
        return chunk.liveCount();
    }

    private boolean open(long chunkSlot) {
        slot = chunkSlot;
        if (slot != Memory.NULL) {
            chunk.open(memory.getLong(slot, 0));
            index = step > 0 ? chunk.firstLive() - 1 : chunk.count();
        }
        return slot != Memory.NULL;
    }
}
