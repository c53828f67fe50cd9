package dev.ebb.keyspace.memory;

import dev.ebb.base.bytes.MemoryExhaustedException;

/** Grants so many blocks, and then fails as a machine with no memory left does. */
public final class ScarceAllocator implements Allocator {
    private final Allocator source;
    private int blocksLeft;

    public ScarceAllocator(Allocator source, int blocks) {
        this.source = source;
        blocksLeft = blocks;
    }

    @Override
    public Memory memory() {
        return source.memory();
    }

    @Override
    public long allocate(int bytes) {
        if (blocksLeft == 0) {
            throw new MemoryExhaustedException("no blocks are left");
        }
        blocksLeft--;
        return source.allocate(bytes);
    }

    @Override
    public void free(long ref) {
        source.free(ref);
    }
}
