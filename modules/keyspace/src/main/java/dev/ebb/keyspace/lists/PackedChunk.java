package dev.ebb.keyspace.lists;

import dev.ebb.base.bytes.ByteSink;
import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.Entry;
import dev.ebb.keyspace.memory.Memory;
import dev.ebb.keyspace.store.KeyRecord;

/**
 * The only chunk of a small list, in its key's record. A new list's payload is empty.
 *
 * <pre>
 * | count: 2 | elements |
 * </pre>
 */
final class PackedChunk implements Chunks {
    static final long ONLY = 1;

    private static final int HEADER_BYTES = Character.BYTES;

    private final Entry entry;
    private final KeyRecord record;
    private final Slice view = new Slice();

    PackedChunk(Entry entry) {
        this.entry = entry;
        record = entry.record();
    }

    static Slice payloadOf(Slice elements, int count) {
        ByteSink payload = new ByteSink();
        payload.appendLittleEndian(count, HEADER_BYTES);
        payload.append(elements);
        return payload.view();
    }

    @Override
    public long size() {
        return count(ONLY);
    }

    @Override
    public long outermost(End end) {
        return ONLY;
    }

    @Override
    public long beside(long chunk, End side) {
        return Memory.NULL;
    }

    @Override
    public int count(long chunk) {
        return record.payloadLength() == 0 ? 0 : record.buffer().getChar(record.payloadAt());
    }

    @Override
    public Slice bytes(long chunk) {
        return view.wrap(record.buffer(), record.payloadAt() + headerBytes(), record.payloadLength() - headerBytes());
    }

    @Override
    public long put(long chunk, int place, int replacedBytes, Slice element) {
        int count = count(ONLY) + (replacedBytes == 0 ? 1 : 0);
        entry.splice(headerBytes() + place, replacedBytes, HEADER_BYTES - headerBytes() + Elements.sizeOf(element));
        Elements.write(record.buffer(), record.payloadAt() + HEADER_BYTES + place, element);
        setCount(count);
        return ONLY;
    }

    @Override
    public void cut(long chunk, int from, int to, int count) {
        entry.splice(HEADER_BYTES + from, to - from, 0);
        setCount(count(ONLY) - count);
    }

    @Override
    public void drop(long chunk) {
        // The key is deleted with its last element, so shrinking its record would be wasted work.
        setCount(0);
    }

    @Override
    public void tidy(long chunk, End side) {
        // A record has no spare room.
    }

    private int headerBytes() {
        return Math.min(HEADER_BYTES, record.payloadLength());
    }

    private void setCount(int count) {
        record.buffer().putChar(record.payloadAt(), (char) count);
    }
}
