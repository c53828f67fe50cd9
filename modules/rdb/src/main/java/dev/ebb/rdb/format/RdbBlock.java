package dev.ebb.rdb.format;

import dev.ebb.base.buffers.ByteChain;

/**
 * A run of encoded bytes that waits, in pooled chunks, for the thread that compresses and writes it. That thread only
 * reads it. The keyspace's thread makes it and releases it.
 */
public final class RdbBlock {
    private final ByteChain bytes;
    private final int[] longStrings;

    RdbBlock(ByteChain bytes, int[] longStrings) {
        this.bytes = bytes;
        this.longStrings = longStrings;
    }

    /** The memory of its chunks. */
    public long heldBytes() {
        return bytes.heldBytes();
    }

    /** Replaces the output's contents with this block, since the compressors work on arrays. */
    public void copyTo(RdbOutput output) {
        int size = Math.toIntExact(bytes.size());
        output.reset();
        output.claim(size);
        bytes.copyTo(0, output.array(), 0, size);
        output.noteLongStrings(longStrings);
    }

    /** Gives its chunks back to the pool. */
    public void release() {
        bytes.clear();
    }
}
