package dev.ebb.sharding.context;

import dev.ebb.base.stats.Report;
import dev.ebb.sharding.state.MovePhase;

/** The moves that this node has decided as a source's leader, since it started. */
public final class MoveTally {
    private static final long NO_HOLD = -1;

    private long released;
    private long aborted;
    private long heldSinceMs = NO_HOLD;
    private long lastHoldMs;

    public void beginHold(long nowMs) {
        heldSinceMs = nowMs;
    }

    /** Comes when the outcome has committed, since the clients of released slots wait until then. */
    public void count(MovePhase outcome, long nowMs) {
        if (outcome == MovePhase.RELEASED) {
            released++;
        } else {
            aborted++;
        }
        if (heldSinceMs != NO_HOLD) {
            lastHoldMs = nowMs - heldSinceMs;
        }
        forgetHold();
    }

    /** For a hold that ends with its leader's term. */
    public void forgetHold() {
        heldSinceMs = NO_HOLD;
    }

    public void report(Report report) {
        report.field("shard_moves_released", released)
                .field("shard_moves_aborted", aborted)
                .field("shard_last_hold_ms", lastHoldMs);
    }
}
