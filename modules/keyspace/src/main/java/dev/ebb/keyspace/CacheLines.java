package dev.ebb.keyspace;

import dev.ebb.keyspace.memory.Memory;

/**
 * A software prefetch. Addresses that are about to be read are gathered first, and then touched in one loop, so that
 * their cache misses overlap.
 */
public final class CacheLines {
    private static final int CAPACITY = 256;
    private static final int LINE_BYTES = 64;

    private final Memory memory;
    private final long[] refs = new long[CAPACITY];
    private int count;

    CacheLines(Memory memory) {
        this.memory = memory;
    }

    /** Adds the line's worth of bytes at a reference, which may be {@link Memory#NULL}. */
    public void add(long ref) {
        if (count == CAPACITY) {
            touch();
        }
        refs[count++] = ref;
    }

    public void add(long ref, int bytes) {
        for (int at = 0; at < bytes; at += LINE_BYTES) {
            add(ref + at / Long.BYTES);
        }
    }

    void touch() {
        memory.touch(refs, count);
        count = 0;
    }
}
