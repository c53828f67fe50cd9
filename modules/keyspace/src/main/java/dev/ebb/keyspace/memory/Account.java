package dev.ebb.keyspace.memory;

/** The bytes that one owner holds, so that all of them can leave {@code used_memory} at once and be freed later. */
public final class Account implements Allocator {
    private final Memory memory;
    private long bytes;
    private boolean doomed;

    public Account(Memory memory) {
        this.memory = memory;
    }

    @Override
    public Memory memory() {
        return memory;
    }

    @Override
    public long allocate(int requestedBytes) {
        int blockBytes = SizeClasses.round(requestedBytes);
        long ref = memory.allocate(blockBytes);
        charge(blockBytes);
        return ref;
    }

    @Override
    public void free(long ref) {
        charge(-memory.free(ref));
    }

    public long bytes() {
        return bytes;
    }

    public void transfer(long movedBytes, Account target) {
        charge(-movedBytes);
        target.charge(movedBytes);
    }

    /** From now on its bytes count as waiting to be freed. */
    public void doom() {
        doomed = true;
        memory.addDoomed(bytes);
    }

    private void charge(long difference) {
        bytes += difference;
        if (doomed) {
            memory.addDoomed(difference);
        }
    }
}
