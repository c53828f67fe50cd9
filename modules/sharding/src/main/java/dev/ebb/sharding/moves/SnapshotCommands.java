package dev.ebb.sharding.moves;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.buffers.ByteChain;
import dev.ebb.base.buffers.ChunkPool;
import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.slots.HashSlots;
import dev.ebb.base.slots.SlotSet;
import dev.ebb.keyspace.Value;
import dev.ebb.keyspace.snapshot.SnapshotSink;
import dev.ebb.resp.RespWriter;
import org.jspecify.annotations.Nullable;

/** Writes the snapshot of the moving slots as commands that make the same keys on the target. */
final class SnapshotCommands implements SnapshotSink {
    /** A big value goes in commands of 64 KiB, with the usual limits. */
    private static final int PARTS_PER_ROOM = 16;

    private final SlotSet slots;
    private final RespWriter commands;
    private final ValueCommands values;
    private final long roomBytes;
    private ValueCommands.@Nullable Remainder open;
    private long keysWritten;

    /** @param roomBytes the walk stands still while the output holds so much */
    SnapshotCommands(SlotSet slots, ChunkPool buffers, ByteChain output, long roomBytes) {
        this.slots = slots;
        this.roomBytes = roomBytes;
        commands = new RespWriter(output);
        values = new ValueCommands(commands, buffers, (int) (roomBytes / PARTS_PER_ROOM));
    }

    long keysWritten() {
        return keysWritten;
    }

    /** After this, the output has every value that has been written. */
    void flush() {
        values.flush();
        checkWhole();
    }

    void close() {
        values.close();
    }

    @Override
    public boolean wants(Slice key) {
        return slots.contains(HashSlots.of(key));
    }

    @Override
    public void write(int database, Value value) {
        values.write(value);
        keysWritten++;
        checkWhole();
    }

    @Override
    public void begin(int database, Value value) {
        open = values.begin(value);
        checkWhole();
    }

    @Override
    public boolean resume() {
        boolean isLast = requireNonNull(open).writeSome();
        keysWritten += isLast ? 1 : 0;
        checkWhole();
        return isLast;
    }

    @Override
    public boolean hasRoom() {
        return commands.size() < roomBytes;
    }

    /**
     * Always false, because a congested snapshot stops all writers. {@link Export} throttles only the writers of the
     * moving slots.
     */
    @Override
    public boolean isCongested() {
        return false;
    }

    @Override
    public boolean isFull() {
        return false;
    }

    /**
     * Returns at once. This same thread drains the output, between commands, so blocking here could never make room.
     */
    @Override
    public void awaitRoom() {}

    private void checkWhole() {
        if (!commands.isWhole()) {
            throw new MemoryExhaustedException("there is no memory for the keys that are to be sent");
        }
    }
}
