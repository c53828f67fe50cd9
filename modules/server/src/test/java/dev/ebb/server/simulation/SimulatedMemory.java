package dev.ebb.server.simulation;

import dev.ebb.base.buffers.ByteChain;
import dev.ebb.base.buffers.ChunkPool;
import dev.ebb.base.buffers.Purpose;
import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.MemorySource;
import dev.ebb.base.bytes.OffHeap;
import dev.ebb.keyspace.memory.Memory;
import java.util.ArrayList;
import java.util.List;

/** The memory of one process. It fails during an outage, and knows what has not been given back. */
final class SimulatedMemory implements MemorySource {
    private final List<OffHeap> taken = new ArrayList<>();
    private final Outages outages;
    private final List<ByteChain> hoard = new ArrayList<>();
    private boolean mayFail;
    private boolean hoarding;
    private boolean inCommand;

    SimulatedMemory(Outages outages) {
        this.outages = outages;
    }

    /** A process that cannot get its very first memory does nothing worth simulating. */
    void allowFailures() {
        mayFail = true;
    }

    /** Takes away the pool's spare chunks, as other clients might have, since they would hide every failure. */
    void beginCommand(ChunkPool pool) {
        if (inCommand || !outages.affectCommands()) {
            return;
        }
        inCommand = true;
        hoarding = true;
        try {
            while (true) {
                ByteChain holder = new ByteChain(pool, Purpose.EFFECTS);
                holder.reserve(1);
                hoard.add(holder);
            }
        } catch (MemoryExhaustedException e) {
            hoarding = false;
        }
    }

    void endCommand() {
        inCommand = false;
        hoard.forEach(ByteChain::clear);
        hoard.clear();
    }

    @Override
    public OffHeap take(int bytes) {
        if (hoarding || (inCommand && Memory.isSmall(bytes) && outages.strikesInCommand())) {
            throw new MemoryExhaustedException("cannot allocate " + bytes + " bytes");
        }
        // The data takes only blocks that are too large for a size class, and chunks are smaller than that.
        if (mayFail && outages.strikes(Memory.isSmall(bytes) ? Outages.Kind.CHUNK_MEMORY : Outages.Kind.DATA_MEMORY)) {
            throw new MemoryExhaustedException("cannot allocate " + bytes + " bytes");
        }
        OffHeap block = SYSTEM.take(bytes);
        taken.add(block);
        return block;
    }

    /** Frees what the process still held, as the OS would, and returns the sizes of those blocks. */
    List<Integer> reclaim() {
        List<Integer> sizes =
                taken.stream().map(OffHeap::capacity).filter(bytes -> bytes > 0).toList();
        taken.stream().filter(block -> block.capacity() > 0).forEach(OffHeap::free);
        taken.clear();
        return sizes;
    }
}
