package dev.ebb.consensus.roles;

import dev.ebb.base.time.Clock;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Holds up a shutdown, for a limited time, until the writes that were acknowledged early have committed. */
public final class LastCommit {
    private static final Logger LOG = LoggerFactory.getLogger(LastCommit.class);

    private record Wait(Leader leader, long ticket, long deadlineMs, CompletableFuture<Void> end) {}

    private final Clock clock;
    private @Nullable Wait wait;

    public LastCommit(Clock clock) {
        this.clock = clock;
    }

    /** Completes on the server's thread, whether or not the writes have committed. It replaces an earlier wait. */
    public CompletableFuture<Void> await(@Nullable Leader leader) {
        if (leader == null || !leader.owesCommit()) {
            return CompletableFuture.completedFuture(null);
        }
        long deadlineMs = clock.monotonicMs() + HandOver.USUAL_PATIENCE.toMillis();
        wait = new Wait(leader, leader.ticket(), deadlineMs, new CompletableFuture<>());
        return wait.end;
    }

    /** @param current this node's {@link Leader}, or null if it does not lead */
    public void advance(@Nullable Leader current) {
        Wait pending = wait;
        if (pending == null) {
            return;
        }
        if (pending.leader.safeTicket() < pending.ticket) {
            if (pending.leader.equals(current) && clock.monotonicMs() < pending.deadlineMs) {
                return;
            }
            LOG.warn("The last writes that this node has acknowledged have not committed, and may be lost");
        }
        wait = null;
        pending.end.complete(null);
    }
}
