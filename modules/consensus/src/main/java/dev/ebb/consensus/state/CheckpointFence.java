package dev.ebb.consensus.state;

import dev.ebb.base.time.Clock;
import dev.ebb.consensus.log.SharedLog;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * Keeps release 0.1.0 from serving from this node's folder once the group shares its state.
 *
 * <p>That release stops at a log entry that changes the state. But compaction drops such entries, and it would load the
 * checkpoint, skip the users in it, and let in those of its own files. So after each checkpoint this node asks the leader
 * for a <em>fence</em>: an entry of that kind which changes nothing.
 */
final class CheckpointFence {
    private static final Proposal FENCE = new Proposal(Proposal.Type.FENCE, List.of());

    private final SharedLog log;
    private final Function<Proposal, CompletableFuture<Ruling>> toLeader;
    private final Duration interval;
    private final Clock clock;

    /** The index of the last checkpoint that is known to have a fence after it. */
    private long fencedIndex = -1;

    private long nextAttemptMs = Long.MIN_VALUE;

    /** @param interval the least time between two requests for a fence */
    CheckpointFence(
            SharedLog log, Function<Proposal, CompletableFuture<Ruling>> toLeader, Duration interval, Clock clock) {
        this.log = log;
        this.toLeader = toLeader;
        this.interval = interval;
        this.clock = clock;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A ruling is never a failure.
    void advance() {
        SharedLog.Checkpoint checkpoint = log.checkpoint();
        if (checkpoint == null || checkpoint.index() == fencedIndex || clock.monotonicMs() < nextAttemptMs) {
            return;
        }
        nextAttemptMs = clock.monotonicMs() + interval.toMillis();
        toLeader.apply(FENCE).thenAccept(ruling -> {
            if (!ruling.isError()) {
                fencedIndex = checkpoint.index();
            }
        });
    }
}
