package dev.ebb.sharding.moves;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.slots.SlotSet;
import dev.ebb.consensus.raft.Failures;
import dev.ebb.keyspace.store.Table;
import dev.ebb.sharding.context.ShardContext;
import dev.ebb.sharding.directory.ExportProgress;
import dev.ebb.sharding.directory.ShardView;
import dev.ebb.sharding.links.ShardLinks;
import dev.ebb.sharding.links.Subject;
import dev.ebb.sharding.map.Line;
import dev.ebb.sharding.map.Move;
import dev.ebb.sharding.state.MovePhase;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Sends the data of one move, from the source's leader in one term. It ends with a report, on which {@link MoveSource}
 * decides.
 *
 * <ol>
 *   <li>It has the target begin, which waits until that has purged any earlier keys of these slots.
 *   <li>It makes the {@link RoomCheck}.
 *   <li>It sends the {@link ExportStream}, several pieces at a time. The target answers each once it has committed.
 *   <li>When little is outstanding, it holds the slots, and sends the rest with a count of their keys.
 * </ol>
 *
 * <p>Writers that outrun the target would keep the last step from ever coming. So once the snapshot is written, they may
 * add only half as many bytes as the target takes, and otherwise wait for its next answer.
 */
final class Export {
    private static final int PIECES_IN_FLIGHT = 8;
    private static final int PIECE_PATIENCE_IN_TIMEOUTS = 5;

    /** How long a target that does not take the move is asked again. Its shard may be in an election. */
    private static final int BEGIN_PATIENCE_IN_TIMEOUTS = 3;

    /** Clients are dropped once the buffers pass their limit, so an export keeps to this fraction of it. */
    private static final int SHARE_OF_BUFFERS = 4;

    private static final long RETRY_MS = 20;
    private static final long NOT_YET = -1;

    private final ShardContext context;
    private final Move move;
    private final int pieceBytes;
    private final Table tableAtStart;
    private final long startMs;
    private long keysAtStart;
    private boolean isAsking;
    private long nextAskMs;
    private ShardLinks.@Nullable Callee target;
    private @Nullable RoomCheck roomCheck;
    private @Nullable ExportStream stream;
    private long nextSequence;
    private int piecesInFlight;
    private long bytesInFlight;

    /**
     * Writers to the moving slots wait while more than this is unsent or unanswered. It starts at the backlog's size
     * when the snapshot ends, and falls by half of each piece that the target answers.
     */
    private long ceilingBytes = NOT_YET;

    private long heldSinceMs = NOT_YET;
    private boolean hasSentLast;
    private @Nullable MoveReport ending;

    /** The shard's record of EXPORTING must have committed, so that no successor can begin the same move again. */
    Export(ShardContext context, Move move) {
        this.context = context;
        this.move = move;
        pieceBytes = context.limits().pieceBytes();
        tableAtStart = context.table();
        startMs = context.nowMs();
        nextAskMs = startMs;
    }

    Move move() {
        return move;
    }

    ExportProgress progress() {
        if (stream == null) {
            return new ExportProgress(move.number(), ExportProgress.Stage.STARTING, 0, 0);
        }
        ExportProgress.Stage sending =
                stream.isSnapshotWritten() ? ExportProgress.Stage.CATCHING_UP : ExportProgress.Stage.COPYING;
        return new ExportProgress(
                move.number(),
                heldSinceMs == NOT_YET ? sending : ExportProgress.Stage.HOLDING,
                stream.keysWritten(),
                keysAtStart);
    }

    /**
     * Does a turn's work, and returns the outcome, or null while there is none. READY means that the target has
     * committed all that the slots hold at this moment.
     */
    @Nullable
    MoveReport advance() {
        if (stream != null) {
            stream.catchUp();
            MoveReport problem = problemOf(stream);
            if (problem != null) {
                return problem;
            }
        }
        if (ending != null) {
            return ending;
        }
        if (stream != null) {
            pace(stream);
            send(stream);
        } else if (roomCheck == null) {
            askTarget();
        } else if (!roomCheck.isDone()) {
            end(roomCheck.advance());
            // Nothing else would cause the turn for the next slice, or for what follows the last.
            context.member().context().loop().execute(() -> {});
        } else if (!context.engine().snapshots().isBusy()) {
            keysAtStart = context.table().sizeOf(move.slots());
            stream = new ExportStream(context, move.slots());
        }
        return null;
    }

    void close() {
        if (stream != null) {
            stream.close();
        }
        context.state().hold(SlotSet.NONE);
        context.state().throttle(SlotSet.NONE);
    }

    private @Nullable MoveReport problemOf(ExportStream data) {
        if (!context.table().equals(tableAtStart)) {
            return MoveReport.aborted("the source was flushed");
        }
        if (hasSentLast && data.heldBytes() > 0) {
            return MoveReport.aborted("a key has changed on the source after its last piece");
        }
        long limitMs = context.timeout().toMillis();
        if (ending == null && heldSinceMs != NOT_YET && context.nowMs() - heldSinceMs > limitMs) {
            return MoveReport.aborted("the target was not ready within " + limitMs + " ms of the hold");
        }
        String problem = data.problem();
        return problem == null ? null : MoveReport.aborted(problem);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback takes both outcomes.
    private void askTarget() {
        if (isAsking || context.nowMs() < nextAskMs) {
            return;
        }
        isAsking = true;
        Optional<ShardView> asked = context.directory().find(move.target());
        context.callLeader(move.target(), Subject.IMPORT, Line.of(move))
                .thenAccept(answer -> {
                    MoveReport report = MoveReport.read(answer);
                    if (report.phase() == MovePhase.IMPORTING) {
                        target = asked.orElseThrow().leaderAsCallee();
                        roomCheck = new RoomCheck(context, move.slots(), answer.number());
                    } else if (report.phase() != MovePhase.PLANNED) {
                        end(report);
                    }
                })
                .whenComplete((taken, failure) -> {
                    isAsking = false;
                    nextAskMs = context.nowMs() + RETRY_MS;
                    if (failure != null) {
                        noteSilence(failure);
                    }
                });
    }

    private void noteSilence(Throwable failure) {
        if (context.nowMs() - startMs
                > BEGIN_PATIENCE_IN_TIMEOUTS * context.timeout().toMillis()) {
            end(MoveReport.aborted("the target does not take the move: " + Failures.reason(failure)));
        }
    }

    private void pace(ExportStream data) {
        long backlog = data.heldBytes() + bytesInFlight;
        boolean isBehind;
        if (!data.isSnapshotWritten()) {
            long shareBytes = context.keyspace().buffers().limitBytes() / SHARE_OF_BUFFERS;
            isBehind = data.writersBytes() > Math.min(context.limits().tailBytes(), shareBytes);
        } else {
            ceilingBytes = ceilingBytes == NOT_YET ? backlog : ceilingBytes;
            isBehind = backlog > ceilingBytes;
            if (backlog <= pieceBytes && heldSinceMs == NOT_YET) {
                heldSinceMs = context.nowMs();
                context.state().hold(move.slots());
                context.tally().beginHold(heldSinceMs);
            }
        }
        context.state().throttle(isBehind ? move.slots() : SlotSet.NONE);
    }

    private void send(ExportStream data) {
        while (!hasSentLast && piecesInFlight < PIECES_IN_FLIGHT) {
            hasSentLast = heldSinceMs != NOT_YET && data.readyBytes() <= pieceBytes;
            // A small piece leaves only if the link is idle, so pieces grow with the load.
            if (!hasSentLast && data.readyBytes() < (piecesInFlight == 0 ? 1 : pieceBytes)) {
                return;
            }
            sendPiece(data.take(pieceBytes), hasSentLast ? closing() : null);
        }
    }

    private PieceHeader.Closing closing() {
        return new PieceHeader.Closing(
                context.table().sizeOf(move.slots()),
                context.keyspace().fencingTokens().highest());
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback takes both outcomes.
    private void sendPiece(Slice piece, PieceHeader.@Nullable Closing closing) {
        int bytes = piece.length();
        piecesInFlight++;
        bytesInFlight += bytes;
        Line header = Line.of(new PieceHeader(move.number(), nextSequence++, closing));
        Duration patience = context.timeout().multipliedBy(PIECE_PATIENCE_IN_TIMEOUTS);
        context.links()
                .call(requireNonNull(target), Subject.PIECE, header, piece, patience)
                .thenApply(MoveReport::read)
                .whenComplete((report, failure) -> {
                    piecesInFlight--;
                    bytesInFlight -= bytes;
                    if (ceilingBytes != NOT_YET) {
                        ceilingBytes = Math.max(pieceBytes, ceilingBytes - (bytes + 1) / 2);
                    }
                    if (failure != null) {
                        end(MoveReport.aborted("the link to the target has failed: " + Failures.reason(failure)));
                    } else if (report.phase() != MovePhase.IMPORTING) {
                        end(report);
                    }
                });
    }

    /** Keeps only the first outcome. A failure that follows READY is merely a lost answer to an earlier piece. */
    private void end(@Nullable MoveReport report) {
        ending = ending == null ? report : ending;
    }
}
