package dev.ebb.sharding.moves;

import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.sharding.context.ShardContext;
import dev.ebb.sharding.directory.ExportProgress;
import dev.ebb.sharding.links.Message;
import dev.ebb.sharding.links.Subject;
import dev.ebb.sharding.map.Line;
import dev.ebb.sharding.map.Move;
import dev.ebb.sharding.state.MovePhase;
import dev.ebb.sharding.state.Tenure;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A leader's part in moves out of its shard. It alone decides a move: it commits RELEASED, in the term in which it began,
 * or else ABORTED. Its successor finds RELEASED in the log, or commits ABORTED.
 */
public final class MoveSource {
    private static final Logger LOG = LoggerFactory.getLogger(MoveSource.class);

    private final ShardContext context;
    private final Tenure tenure;

    /** The move that this term has begun, and not yet decided. */
    private @Nullable Move begun;

    private @Nullable Export export;
    private MoveReport lastAbort = MoveReport.aborted("the source's leader has changed");

    public MoveSource(ShardContext context, Tenure tenure) {
        this.context = context;
        this.tenure = tenure;
    }

    public ExportProgress progress() {
        if (export != null) {
            return export.progress();
        }
        Move move = tenure.record().move();
        MovePhase phase = tenure.record().phase();
        return move != null && (phase == MovePhase.RELEASED || phase == MovePhase.ABORTED)
                ? new ExportProgress(move.number(), ExportProgress.Stage.ENDING, 0, 0)
                : ExportProgress.NONE;
    }

    /** Answers {@link Subject#EXPORT}. It may be asked any number of times, by shard 0 and by the target. */
    public CompletableFuture<Line> answer(Message call) {
        Move move = Move.read(call.words());
        boolean isWanted = call.words().flag();
        MovePhase phase = tenure.record().phaseIn(move);
        if (!isWanted && (phase == MovePhase.PLANNED || phase == MovePhase.EXPORTING)) {
            abort(move, MoveReport.aborted("it was cancelled"));
        } else if (phase == MovePhase.PLANNED) {
            begin(move);
        }
        phase = tenure.record().phaseIn(move);
        return tenure.afterCommit(Line.of(phase == MovePhase.ABORTED ? lastAbort : MoveReport.of(phase)));
    }

    public void advance() {
        Move move = tenure.record().move();
        if (move == null || tenure.record().phase() != MovePhase.EXPORTING) {
            close();
        } else if (!move.equals(begun)) {
            abort(move, lastAbort);
        } else if (export != null || tenure.isSettled()) {
            export = export == null ? new Export(context, move) : export;
            MoveReport ending = advance(export);
            if (ending != null && ending.phase() == MovePhase.READY) {
                decide(move, MovePhase.RELEASED);
                LOG.info("Releasing slots {} in move {}", move.slots(), move.number());
            } else if (ending != null) {
                abort(move, ending);
            }
        }
    }

    /**
     * Ends a running export when a shutdown begins. Only one snapshot runs at a time, so the shutdown's save would wait
     * for the export's, and thus for the target. A later {@link #advance} logs the abort.
     */
    public void giveWayToShutdown() {
        if (export != null && context.member().context().shutdown().isUnderWay()) {
            lastAbort = MoveReport.aborted("the source is shutting down");
            close();
        }
    }

    public void close() {
        if (export != null) {
            export.close();
        }
        export = null;
        begun = null;
    }

    private static @Nullable MoveReport advance(Export running) {
        try {
            return running.advance();
        } catch (MemoryExhaustedException | OutOfMemoryError e) {
            // A piece may have been taken out of the stream, and not sent.
            return MoveReport.aborted("the source has no memory for the move");
        }
    }

    private void begin(Move move) {
        close();
        if (tenure.record().slots().containsAll(move.slots())) {
            tenure.enter(MovePhase.EXPORTING, move);
            begun = move;
            LOG.info("Exporting slots {} in move {}", move.slots(), move.number());
        } else {
            abort(move, MoveReport.failed("the source's own log does not give it these slots"));
        }
    }

    /** The export is closed first: if there is no memory for the record, the next turn tries again. */
    private void abort(Move move, MoveReport cause) {
        close();
        lastAbort = new MoveReport(MovePhase.ABORTED, cause.problem(), cause.isFinal());
        decide(move, MovePhase.ABORTED);
        LOG.warn("Aborting move {} of slots {}, as {}", move.number(), move.slots(), cause.problem());
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A target that is not told asks.
    private void decide(Move move, MovePhase outcome) {
        tenure.enter(outcome, move);
        tenure.commit().thenRun(() -> context.tally().count(outcome, context.nowMs()));
        close();
        Line words = Line.of(move).add(outcome);
        tenure.commit().thenRun(() -> context.callLeader(move.target(), Subject.SETTLE, words));
    }
}
