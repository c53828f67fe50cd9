package dev.ebb.sharding.moves;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.buffers.ByteChain;
import dev.ebb.base.buffers.Purpose;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.time.Budget;
import dev.ebb.keyspace.effects.ReplayResult;
import dev.ebb.keyspace.effects.Replayer;
import dev.ebb.keyspace.store.Table;
import dev.ebb.resp.Request;
import dev.ebb.resp.RequestReader;
import dev.ebb.sharding.context.ShardContext;
import dev.ebb.sharding.map.Move;
import dev.ebb.sharding.state.MovePhase;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Applies the pieces of one move on the target's leader. They go through the replayer, so they enter this shard's log like
 * any write, while their keys are hidden.
 */
final class Import {
    private static final int COMMANDS_PER_CLOCK_READING = 64;

    private record Piece(PieceHeader header, Slice bytes, CompletableFuture<MoveReport> applied) {}

    private final Map<Long, Piece> arrived = new HashMap<>();
    private final Request request = new Request();
    private final ShardContext context;
    private final Move move;
    private final Table tableAtStart;
    private final Replayer replayer;
    private final RequestReader reader;
    private long nextSequence;

    /** The piece whose bytes the reader has. */
    private @Nullable Piece applying;

    private PieceHeader.@Nullable Closing closing;
    private boolean isWaiting;

    Import(ShardContext context, Move move, Replayer replayer) {
        this.context = context;
        this.move = move;
        this.replayer = replayer;
        tableAtStart = context.table();
        reader = new RequestReader(new ByteChain(context.keyspace().buffers(), Purpose.EFFECTS));
    }

    Move move() {
        return move;
    }

    /**
     * Queues a piece. The result completes when the piece has been applied, except that the last piece is answered by
     * {@link #close}, after READY has been logged.
     */
    CompletableFuture<MoveReport> take(PieceHeader header, Slice bytes) {
        Piece piece = new Piece(header, bytes, new CompletableFuture<>());
        arrived.put(header.sequence(), piece);
        return piece.applied;
    }

    /** Whether another slice could be done at once. */
    boolean hasWork() {
        return !isWaiting && (applying != null || arrived.containsKey(nextSequence));
    }

    long highestToken() {
        return requireNonNull(closing).highestToken();
    }

    /** Works for a slice. It returns null while it goes on, and READY once it has all the keys. */
    @Nullable
    MoveReport advance() {
        if (!context.table().equals(tableAtStart)) {
            return MoveReport.aborted("the target was flushed");
        }
        isWaiting = context.pausesWrites();
        if (!hasWork()) {
            return null;
        }
        if (!context.engine().evictor().makeRoom()) {
            return MoveReport.failed("the target is full");
        }
        if (context.engine().evictor().isOverLimit()) {
            // An import adds keys faster than eviction finds the shard's own among them, so it lets eviction catch up.
            isWaiting = context.keyspace().isCongested();
            return null;
        }
        replayer.beginBatch();
        Budget budget = context.keyspace().clock().slice();
        MoveReport ending;
        do {
            ending = applySome();
        } while (ending == null && hasWork() && !budget.isSpent());
        return ending;
    }

    /** Answers every piece that is still waiting. */
    void close(MoveReport ending) {
        reader.clear();
        if (applying != null) {
            applying.applied.complete(ending);
        }
        arrived.values().forEach(piece -> piece.applied.complete(ending));
    }

    private @Nullable MoveReport applySome() {
        if (applying == null) {
            applying = requireNonNull(arrived.remove(nextSequence++));
            reader.input().append(applying.bytes);
        }
        try {
            for (int i = 0; i < COMMANDS_PER_CLOCK_READING; i++) {
                if (!reader.next(request)) {
                    return finish(applying);
                }
                ReplayResult result = replayer.apply(request);
                if (result != ReplayResult.APPLIED) {
                    return interruptedBy(result);
                }
                reader.consume(request);
            }
            return null;
        } finally {
            reader.discardConsumed();
        }
    }

    private @Nullable MoveReport interruptedBy(ReplayResult result) {
        if (result == ReplayResult.MUST_WAIT) {
            isWaiting = true;
            return null;
        }
        if (result == ReplayResult.OUT_OF_MEMORY) {
            return MoveReport.aborted("the target has no memory for the move");
        }
        return MoveReport.failed("the target cannot apply a command: " + result);
    }

    private @Nullable MoveReport finish(Piece piece) {
        closing = piece.header.closing();
        if (closing == null) {
            applying = null;
            piece.applied.complete(MoveReport.of(MovePhase.IMPORTING));
            return null;
        }
        long keys = context.table().sizeOf(move.slots());
        if (keys != closing.keys() || reader.pendingBytes() > 0) {
            return MoveReport.failed("the target has got " + keys + " keys of " + closing.keys());
        }
        return MoveReport.of(MovePhase.READY);
    }
}
