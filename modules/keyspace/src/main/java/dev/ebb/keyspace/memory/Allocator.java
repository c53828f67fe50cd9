package dev.ebb.keyspace.memory;

/** Takes and frees blocks on behalf of one owner, who is charged for them. */
public interface Allocator {
    Memory memory();

    /** @throws MemoryExhaustedException if the machine has no more */
    long allocate(int bytes);

    void free(long ref);

    /** Moves a block to one of another size, with its first bytes. */
    default long reallocate(long ref, int bytes, int keptBytes) {
        long moved = allocate(bytes);
        memory().copy(ref, 0, moved, 0, keptBytes);
        free(ref);
        return moved;
    }

    /** Moves the block if compaction is emptying its region, and returns where it is now. */
    default long relocate(long ref) {
        if (!memory().isEvacuating(ref)) {
            return ref;
        }
        int bytes = memory().sizeOf(ref);
        return reallocate(ref, bytes, bytes);
    }
}
