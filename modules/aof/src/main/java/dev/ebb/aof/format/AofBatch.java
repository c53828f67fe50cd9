package dev.ebb.aof.format;

import dev.ebb.base.buffers.ByteChain;
import dev.ebb.base.buffers.ChunkPool;
import dev.ebb.base.buffers.Purpose;
import dev.ebb.base.bytes.ByteSink;
import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.effects.EffectSink;
import dev.ebb.rdb.SavedPosition;
import java.io.IOException;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The commands of one turn, and the {@link BatchLine} that goes before them. It is filled, sealed, written and cleared
 * in every turn, so it holds nothing between turns, however slow the disk is.
 */
public final class AofBatch implements EffectSink {
    private final ByteChain commands;
    private final ByteSink line = new ByteSink();
    private final CRC32C checksum = new CRC32C();
    private @Nullable SavedPosition sealedAt;
    private @Nullable IOException failure;

    public AofBatch(ChunkPool pool) {
        commands = new ByteChain(pool, Purpose.AOF);
    }

    /** It throws nothing, because the change has been made and replicas must still get it. See {@link #failure()}. */
    @Override
    public void accept(Slice piece) {
        if (failure != null) {
            return;
        }
        try {
            commands.append(piece);
        } catch (MemoryExhaustedException e) {
            commands.clear();
            failure = new IOException("there is no memory to log a change: " + e.getMessage(), e);
        }
    }

    public boolean isEmpty() {
        return commands.isEmpty();
    }

    /** Why this turn's commands were dropped, or null. */
    public @Nullable IOException failure() {
        return failure;
    }

    /** Notes where the files stand before the first batch. */
    public void startAt(@Nullable SavedPosition position) {
        sealedAt = position;
    }

    /** Makes the line, and returns whether there is anything to write: commands, or a position that has moved. */
    public boolean seal(@Nullable SavedPosition position, long timeMs) {
        if (isEmpty() && (position == null || position.equals(sealedAt))) {
            return false;
        }
        checksum.reset();
        commands.forEachPiece(piece -> checksum.update(piece.asByteBuffer()));
        long previousOffset = sealedAt == null ? 0 : sealedAt.offset();
        new BatchLine(commands.size(), checksum.getValue(), timeMs, position, previousOffset).writeTo(line);
        sealedAt = position;
        return true;
    }

    /** The line of a sealed batch. */
    public Slice line() {
        return line.view();
    }

    public ByteChain commands() {
        return commands;
    }

    public void clear() {
        commands.clear();
        failure = null;
    }
}
