package dev.ebb.replication.replica;

import dev.ebb.base.buffers.ByteChain;
import dev.ebb.base.buffers.ChunkPool;
import dev.ebb.base.buffers.Purpose;
import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.Slice;
import dev.ebb.replication.history.Backlog;

/**
 * The bytes of a transaction whose EXEC has yet to arrive. They enter the backlog only then, because the end of the
 * backlog is this replica's offset.
 *
 * <p>Only this server's own replicas need the bytes. So in a shortage they are counted instead of kept, which costs those
 * replicas a full sync and lets this one go on.
 */
final class OpenTransaction {
    /** It takes at most a quarter of what all buffers may hold, which leaves room to receive and apply the rest. */
    private static final int ACCOUNT_SHARE = 4;

    private final ChunkPool pool;
    private final Backlog backlog;
    private final ByteChain kept;
    private final Slice piece = new Slice();

    /** These come before the kept bytes. */
    private long droppedBytes;

    OpenTransaction(ChunkPool pool, Backlog backlog) {
        this.pool = pool;
        this.backlog = backlog;
        kept = new ByteChain(pool, Purpose.REPLICATION);
    }

    long size() {
        return droppedBytes + kept.size();
    }

    void append(Slice bytes) {
        if (!tryToKeep(bytes)) {
            droppedBytes = size() + bytes.length();
            kept.clear();
        }
    }

    /** Moves the bytes to the backlog a piece at a time, so that they are never held twice. */
    void commit() {
        if (droppedBytes > 0) {
            backlog.skip(droppedBytes);
            droppedBytes = 0;
        }
        while (!kept.isEmpty()) {
            backlog.append(kept.piece(0, Long.MAX_VALUE, piece));
            kept.removeFirst(piece.length());
        }
    }

    void clear() {
        droppedBytes = 0;
        kept.clear();
    }

    private boolean tryToKeep(Slice bytes) {
        if (size() + bytes.length() > pool.limitBytes() / ACCOUNT_SHARE) {
            return false;
        }
        try {
            kept.append(bytes);
            return true;
        } catch (MemoryExhaustedException e) {
            return false;
        }
    }
}
