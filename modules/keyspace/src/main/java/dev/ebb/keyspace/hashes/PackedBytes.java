package dev.ebb.keyspace.hashes;

import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.OffHeap;
import dev.ebb.keyspace.Entry;
import dev.ebb.keyspace.memory.Memory;
import dev.ebb.keyspace.memory.SizeClasses;
import dev.ebb.keyspace.store.KeyRecord;

/**
 * Where {@link PackedFields} keeps its bytes. They start as the payload of the key's record, and move to a block of their
 * own when a field first gets a deadline. Expiry can then remove fields in the middle of a look-up, since doing so
 * neither moves the record nor needs memory.
 *
 * <pre>
 * block  | the complement of the length: 8 | bytes |
 * </pre>
 *
 * <p>So the block starts with a negative number, where the root of a {@link FieldTable} starts with a reference.
 */
final class PackedBytes {
    private static final int HEADER_BYTES = Long.BYTES;

    private final Entry entry;
    private final Memory memory;
    private final KeyRecord record;
    private long block;
    private OffHeap buffer = OffHeap.EMPTY;
    private int start;
    private int length;

    PackedBytes(Entry entry) {
        this.entry = entry;
        memory = entry.memory();
        record = entry.record();
    }

    /** Whether the hash is packed at all. */
    boolean isPresent() {
        return !entry.isLinked() || memory.getLong(entry.root(), 0) < 0;
    }

    void open() {
        if (entry.isLinked()) {
            block = entry.root();
            buffer = memory.buffer(block);
            start = Memory.offset(block) + HEADER_BYTES;
            length = (int) ~buffer.getLong(start - HEADER_BYTES);
        } else {
            block = record.ref();
            buffer = record.buffer();
            start = record.payloadAt();
            length = record.payloadLength();
        }
    }

    OffHeap buffer() {
        return buffer;
    }

    /** Where the bytes start in the {@link #buffer}. */
    int start() {
        return start;
    }

    int length() {
        return length;
    }

    /** The reference of the word that holds one of the bytes. */
    long refAt(int at) {
        return block + (start - Memory.offset(block) + at) / Long.BYTES;
    }

    /** Links an entry that is not linked yet to a copy of some bytes, which may be these. */
    void linkToCopyOf(PackedBytes source) {
        long root = entry.allocate(HEADER_BYTES + source.length);
        memory.putLong(root, 0, ~source.length);
        memory.buffer(root).put(Memory.offset(root) + HEADER_BYTES, source.buffer, source.start, source.length);
        try {
            entry.link(root);
        } catch (MemoryExhaustedException e) {
            entry.free(root);
            throw e;
        }
        open();
    }

    /** Replaces some bytes by a gap of another length. */
    void splice(int at, int removedBytes, int insertedBytes) {
        if (insertedBytes == removedBytes) {
            return;
        }
        if (entry.isLinked()) {
            spliceBlock(at, removedBytes, insertedBytes);
        } else {
            entry.splice(at, removedBytes, insertedBytes);
        }
        open();
    }

    private void spliceBlock(int at, int removedBytes, int insertedBytes) {
        int newLength = length + insertedBytes - removedBytes;
        if (HEADER_BYTES + newLength > memory.sizeOf(block)) {
            resize(newLength, length);
        }
        int tail = at + removedBytes;
        memory.copy(block, HEADER_BYTES + tail, block, HEADER_BYTES + at + insertedBytes, length - tail);
        memory.putLong(block, 0, ~newLength);
        if (SizeClasses.round(HEADER_BYTES + newLength) < memory.sizeOf(block)) {
            try {
                resize(newLength, newLength);
            } catch (MemoryExhaustedException | OutOfMemoryError ignored) {
                // Shrinking can wait, and expiry has to work when memory is gone.
            }
        }
    }

    private void resize(int newLength, int keptBytes) {
        block = entry.reallocate(block, HEADER_BYTES + newLength, HEADER_BYTES + keptBytes);
        entry.root(block);
    }
}
