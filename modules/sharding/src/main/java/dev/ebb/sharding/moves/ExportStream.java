package dev.ebb.sharding.moves;

import dev.ebb.base.buffers.ByteChain;
import dev.ebb.base.buffers.ChunkPool;
import dev.ebb.base.buffers.Purpose;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.slots.SlotSet;
import dev.ebb.consensus.raft.Failures;
import dev.ebb.keyspace.effects.EffectStream;
import dev.ebb.keyspace.snapshot.Snapshot;
import dev.ebb.sharding.context.ShardContext;
import org.jspecify.annotations.Nullable;

/**
 * The data of one move, as commands: a snapshot of the moving slots, and then the <em>tail</em>, which is every later
 * effect on them. The snapshot is cut and the stream is tapped in one step, so the two neither overlap nor leave a gap.
 *
 * <p>The tail waits until the whole snapshot has been taken out, because an effect may read a key that it does not change.
 */
final class ExportStream {
    /** The snapshot's walk keeps so many pieces ready. */
    private static final int PIECES_AHEAD = 4;

    private final EffectStream effects;
    private final ByteChain head;
    private final ByteChain tail;
    private final long aheadBytes;
    private final SnapshotCommands sink;
    private final SlotTap tap;
    private final Snapshot snapshot;

    /** No other snapshot may be running. */
    ExportStream(ShardContext context, SlotSet slots) {
        ChunkPool buffers = context.keyspace().buffers();
        effects = context.keyspace().effects();
        head = new ByteChain(buffers, Purpose.SNAPSHOT);
        tail = new ByteChain(buffers, Purpose.EFFECTS);
        aheadBytes = (long) PIECES_AHEAD * context.limits().pieceBytes();
        sink = new SnapshotCommands(slots, buffers, head, aheadBytes);
        tap = new SlotTap(context.engine().table(), slots, buffers, tail);
        snapshot = context.engine().snapshots().streamTo(sink);
        effects.attachTap(tap);
    }

    /** Takes in all that has been saved or has run since the last turn. It comes before anything is measured or taken. */
    void catchUp() {
        sink.flush();
        effects.drain();
    }

    /** Why the stream lacks something, or null. */
    @Nullable
    String problem() {
        Throwable failure = snapshot.failure();
        return failure == null ? tap.problem() : "the source's snapshot has failed: " + Failures.reason(failure);
    }

    boolean isSnapshotWritten() {
        return snapshot.hasEnded();
    }

    long keysWritten() {
        return sink.keysWritten();
    }

    /** The bytes that have been written and not yet taken. */
    long heldBytes() {
        return head.size() + tail.size();
    }

    /**
     * How many of the held bytes writers have caused: their effects, and the old values that the snapshot had to save
     * ahead of its walk because they were about to change.
     */
    long writersBytes() {
        return tail.size() + Math.max(0, head.size() - aheadBytes);
    }

    /** The bytes that can be taken now. */
    long readyBytes() {
        return isSnapshotWritten() ? heldBytes() : head.size();
    }

    Slice take(int maxBytes) {
        byte[] piece = new byte[(int) Math.min(maxBytes, readyBytes())];
        int fromHead = (int) Math.min(piece.length, head.size());
        moveOut(head, piece, 0, fromHead);
        moveOut(tail, piece, fromHead, piece.length - fromHead);
        return Slice.of(piece);
    }

    void close() {
        effects.attachTap(null);
        snapshot.abandon();
        sink.close();
        tap.close();
        head.clear();
        tail.clear();
    }

    private static void moveOut(ByteChain chain, byte[] piece, int at, int count) {
        if (count > 0) {
            chain.copyTo(0, piece, at, count);
            chain.removeFirst(count);
        }
    }
}
