package dev.ebb.base.buffers;

import dev.ebb.base.bytes.OffHeap;

/** One link of a {@link ByteChain}. It holds the bytes in {@code [start, end)} of its buffer. */
final class Chunk {
    /** Stands in for the chunk of an empty chain, which saves the fast paths a check for null. It has no room. */
    static final Chunk NONE = new Chunk(OffHeap.EMPTY);

    final OffHeap bytes;
    final int capacity;
    int start;
    int end;
    Chunk previous;
    Chunk next;

    Chunk(OffHeap bytes) {
        this.bytes = bytes;
        capacity = bytes.capacity();
        previous = isNone() ? this : NONE;
        next = previous;
    }

    boolean isNone() {
        return capacity == 0;
    }

    int size() {
        return end - start;
    }

    int room() {
        return capacity - end;
    }
}
