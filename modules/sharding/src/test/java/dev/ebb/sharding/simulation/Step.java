package dev.ebb.sharding.simulation;

import dev.ebb.sharding.map.Move;
import dev.ebb.sharding.state.MovePhase;
import dev.ebb.sharding.state.ShardRecord;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A moment in a move, at which a fault can be aimed. */
record Step(Change change, boolean isCommitted) {
    /** What a leader has just done. All but the hold are changes of its shard's record. */
    enum Change {
        PLANNED,
        EXPORTING,
        IMPORTING,
        HELD,
        READY,
        RELEASED,
        OWNED,
        RECORDED,
        SOURCE_ABORTED,
        TARGET_ABORTED
    }

    /** Takes each step as it happens. */
    interface Listener {
        void reached(Step step, Move move);
    }

    static final Step HELD = new Step(Change.HELD, false);

    static final List<Step> ALL = Stream.of(Change.values())
            .flatMap(change -> change == Change.HELD
                    ? Stream.of(HELD)
                    : Stream.of(new Step(change, false), new Step(change, true)))
            .toList();

    /** Tells of the steps that lie between two records of one shard. */
    static void between(@Nullable ShardRecord before, ShardRecord after, boolean isCommitted, Listener listener) {
        if (before == null) {
            return;
        }
        Move mapped = after.map().move();
        Move mappedBefore = before.map().move();
        if (after.keepsMap() && !Objects.equals(mapped, mappedBefore)) {
            listener.reached(
                    new Step(mapped == null ? Change.RECORDED : Change.PLANNED, isCommitted),
                    Objects.requireNonNullElse(mapped, mappedBefore));
        }
        Move move = after.move();
        if (move != null && (after.phase() != before.phase() || !move.equals(before.move()))) {
            Change abort = move.source().equals(after.id()) ? Change.SOURCE_ABORTED : Change.TARGET_ABORTED;
            Change change = after.phase() == MovePhase.ABORTED
                    ? abort
                    : Change.valueOf(after.phase().name());
            listener.reached(new Step(change, isCommitted), move);
        }
    }

    boolean isAbort() {
        return change == Change.SOURCE_ABORTED || change == Change.TARGET_ABORTED;
    }

    @Override
    public String toString() {
        return change + (isCommitted ? " committed" : " entered");
    }
}
