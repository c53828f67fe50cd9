package dev.ebb.server.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.buffers.ByteChain;
import dev.ebb.base.buffers.ChunkPool;
import dev.ebb.base.buffers.Purpose;
import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.MemorySource;
import dev.ebb.base.bytes.OffHeap;
import dev.ebb.commands.Call;
import dev.ebb.commands.CallObserver;
import dev.ebb.commands.declaration.Flag;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.memory.Memory;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The memory of one process. It fails during an outage, and knows what has not been given back. */
public final class SimulatedMemory implements MemorySource {
    private final List<OffHeap> taken = new ArrayList<>();
    private final Outages outages;
    private final List<ByteChain> hoard = new ArrayList<>();
    private boolean mayFail;
    private boolean hoarding;
    private boolean inCommand;

    public SimulatedMemory(Outages outages) {
        this.outages = outages;
    }

    /** A process that cannot get its very first memory does nothing worth simulating. */
    public void allowFailures() {
        mayFail = true;
    }

    /** Lets an outage strike inside clients' writes. It spares the stream, or a replica would do nothing but sync. */
    public CallObserver failingInCommands(Keyspace keyspace) {
        return new CallObserver() {
            @Override
            public void starting(Call call) {
                if (call.command().has(Flag.WRITE) && !keyspace.rules().isApplying()) {
                    beginCommand(keyspace.buffers());
                }
            }

            @Override
            public void ran(Call call) {
                endCommand();
            }
        };
    }

    /** For a server that has been closed. */
    public void assertAllIsBack(Object server, ChunkPool buffers) {
        List<Purpose> leaking = Stream.of(Purpose.values())
                .filter(purpose -> buffers.usedBytes(purpose) != 0)
                .toList();
        assertThat(leaking).as("leak: what %s still has chunks for", server).isEmpty();
        assertThat(reclaim())
                .as("leak: sizes of the blocks that %s has not freed", server)
                .isEmpty();
    }

    /** Takes away the pool's spare chunks, as other clients might have, since they would hide every failure. */
    private void beginCommand(ChunkPool pool) {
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

    private void endCommand() {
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
    public List<Integer> reclaim() {
        List<Integer> sizes =
                taken.stream().map(OffHeap::capacity).filter(bytes -> bytes > 0).toList();
        taken.stream().filter(block -> block.capacity() > 0).forEach(OffHeap::free);
        taken.clear();
        return sizes;
    }
}
