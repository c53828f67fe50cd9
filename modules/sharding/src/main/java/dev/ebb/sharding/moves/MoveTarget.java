package dev.ebb.sharding.moves;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.keyspace.effects.Replayer;
import dev.ebb.sharding.context.ShardContext;
import dev.ebb.sharding.links.Message;
import dev.ebb.sharding.links.Subject;
import dev.ebb.sharding.map.Line;
import dev.ebb.sharding.map.Move;
import dev.ebb.sharding.state.MovePhase;
import dev.ebb.sharding.state.ShardRecord;
import dev.ebb.sharding.state.Tenure;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A leader's part in moves into its shard. Until it has committed READY it may give up. After that it never decides: it
 * asks the source for as long as it takes, and does what that has committed.
 */
public final class MoveTarget {
    private static final Logger LOG = LoggerFactory.getLogger(MoveTarget.class);

    private static final int ASKS_PER_TIMEOUT = 4;

    private final ShardContext context;
    private final Tenure tenure;
    private final Replayer replayer;
    private @Nullable Import importing;
    private MoveReport lastAbort = MoveReport.aborted("the target's leader has changed");
    private boolean isAsking;
    private long nextAskMs = Long.MIN_VALUE;

    public MoveTarget(ShardContext context, Tenure tenure, Replayer replayer) {
        this.context = context;
        this.tenure = tenure;
        this.replayer = replayer;
    }

    /**
     * Answers {@link Subject#IMPORT} with a report, and the bytes that it has room for. PLANNED means that it has yet to
     * purge earlier keys of these slots, or that its writes are paused, so that the source would hold the slots in vain.
     */
    public CompletableFuture<Line> begin(Message call) {
        Move move = Move.read(call.words());
        ShardRecord record = tenure.record();
        if (record.phaseIn(move) == MovePhase.PLANNED) {
            if (record.phase().isIncoming()) {
                abort(requireNonNull(record.move()), MoveReport.aborted("a later move has begun"));
            }
            if (record.slots().overlaps(move.slots())) {
                abort(move, MoveReport.failed("the target's own log gives it these slots already"));
            } else if (context.table().sizeOf(move.slots()) == 0 && !context.pausesWrites()) {
                tenure.enter(MovePhase.IMPORTING, move);
                importing = new Import(context, move, replayer);
                LOG.info("Importing slots {} in move {}", move.slots(), move.number());
            }
        }
        long roomBytes = context.engine().evictor().roomBytes();
        return report(move).thenApply(answer -> answer.add(roomBytes));
    }

    /** Answers {@link Subject#PIECE}. */
    public CompletableFuture<Line> take(Message call) {
        PieceHeader header = PieceHeader.read(call.words());
        if (importing == null || importing.move().number() != header.moveNumber()) {
            return tenure.afterCommit(Line.of(lastAbort));
        }
        return importing.take(header, call.payload()).thenCompose(report -> tenure.afterCommit(Line.of(report)));
    }

    /** Answers {@link Subject#SETTLE}. */
    public CompletableFuture<Line> settle(Message call) {
        Move move = Move.read(call.words());
        follow(move, call.words().constant(MovePhase.class));
        return report(move);
    }

    /** Returns whether it has more to do at once. */
    public boolean advance() {
        ShardRecord record = tenure.record();
        Move move = record.move();
        if (move == null || !record.phase().isIncoming()) {
            // It may have become the source of a later move before it has heard that this one was aborted.
            close();
            return false;
        }
        if (record.map().epoch() > move.number() && !move.equals(record.map().move())) {
            // The map leaves a move behind only if it was aborted, or this shard has committed OWNED.
            follow(move, MovePhase.ABORTED);
        } else if (importing != null) {
            conclude(move, advance(importing));
        } else if (record.phase() == MovePhase.IMPORTING) {
            abort(move, lastAbort);
        }
        askSource(move);
        return importing != null && importing.hasWork();
    }

    public void close() {
        closeImport(lastAbort);
    }

    private static @Nullable MoveReport advance(Import running) {
        try {
            return running.advance();
        } catch (MemoryExhaustedException e) {
            return MoveReport.aborted("the target has no memory for the move");
        }
    }

    private void conclude(Move move, @Nullable MoveReport ending) {
        if (ending != null && ending.phase() == MovePhase.READY) {
            long token = requireNonNull(importing).highestToken();
            tenure.change(tenure.record().entering(MovePhase.READY, move).withHighestToken(token));
            closeImport(ending);
        } else if (ending != null) {
            abort(move, ending);
        }
    }

    /** Does what the source has committed. */
    private void follow(Move move, MovePhase outcome) {
        MovePhase phase = tenure.record().phaseIn(move);
        if (outcome == MovePhase.RELEASED && phase == MovePhase.READY) {
            tenure.enter(MovePhase.OWNED, move);
            LOG.info("Taking over slots {} in move {}", move.slots(), move.number());
        } else if (outcome == MovePhase.ABORTED && phase.isIncoming()) {
            abort(move, MoveReport.aborted("the source has aborted it"));
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // After a failure it asks again.
    private void askSource(Move move) {
        if (isAsking || context.nowMs() < nextAskMs || !tenure.record().phase().isIncoming()) {
            return;
        }
        isAsking = true;
        context.callLeader(move.source(), Subject.EXPORT, Line.of(move).add(true))
                .whenComplete((answer, failure) -> {
                    isAsking = false;
                    nextAskMs = context.nowMs() + context.timeout().toMillis() / ASKS_PER_TIMEOUT;
                })
                .thenAccept(answer -> {
                    if (!context.pausesAll()) {
                        follow(move, MoveReport.read(answer).phase());
                    }
                });
    }

    /** The import is closed first: if there is no memory for the record, the next turn tries again. */
    private void abort(Move move, MoveReport cause) {
        lastAbort = cause;
        closeImport(cause);
        tenure.enter(MovePhase.ABORTED, move);
        LOG.warn(
                "Dropping what has arrived of slots {} in move {}, as {}",
                move.slots(),
                move.number(),
                cause.problem());
    }

    private void closeImport(MoveReport ending) {
        if (importing != null) {
            importing.close(ending);
            importing = null;
        }
    }

    private CompletableFuture<Line> report(Move move) {
        MovePhase phase = tenure.record().phaseIn(move);
        return tenure.afterCommit(Line.of(phase == MovePhase.ABORTED ? lastAbort : MoveReport.of(phase)));
    }
}
