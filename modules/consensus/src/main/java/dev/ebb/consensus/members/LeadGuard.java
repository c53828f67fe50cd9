package dev.ebb.consensus.members;

import dev.ebb.consensus.raft.Failures;
import dev.ebb.consensus.raft.Raft;
import dev.ebb.consensus.raft.RaftStatus;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives the lead away when this node holds it and is unfit. Raft elects by the length of the log alone, and its
 * heartbeats go on while the server's thread or the disk is stuck. So this runs on a thread of its own.
 *
 * <p>It first asks Raft to hand over to the fittest follower, which needs no election time-out. Raft can refuse that for
 * a long time, as it does while a new member catches up. So after a hand-over that has failed, this node steps down.
 */
public final class LeadGuard {
    private static final Logger LOG = LoggerFactory.getLogger(LeadGuard.class);

    private final Raft raft;
    private final Vitals vitals;
    private final PeerMonitor peers;
    private final Duration electionTimeout;
    private final LongSupplier busyThresholdMs;
    private CompletableFuture<?> transfer = CompletableFuture.completedFuture(null);

    /** Whether the last transfer named a successor, and this node has been an unfit leader ever since. */
    private boolean hasTriedHeir;

    /** @param busyThresholdMs how long a leader may run one script, or 0 for any time */
    public LeadGuard(
            Raft raft, Vitals vitals, PeerMonitor peers, Duration electionTimeout, LongSupplier busyThresholdMs) {
        this.raft = raft;
        this.vitals = vitals;
        this.peers = peers;
        this.electionTimeout = electionTimeout;
        this.busyThresholdMs = busyThresholdMs;
    }

    public void check() {
        if (!transfer.isDone()) {
            return;
        }
        RaftStatus status = raft.status();
        Fitness fitness = vitals.fitness();
        boolean isSpent = vitals.hasSpent(status.term());
        if (!status.leads() || (!isSpent && mayKeepLead(fitness))) {
            hasTriedHeir = false;
            return;
        }
        String heir = peers.heirs().stream().findFirst().orElse(null);
        // With no fit heir, a node that may yet recover is still the group's best hope.
        if (heir != null || isSpent || fitness == Fitness.CANNOT_APPLY) {
            giveUpLead(
                    hasTriedHeir && transfer.isCompletedExceptionally() ? null : heir,
                    isSpent ? "has stopped serving in this term" : fitness.predicate());
        }
    }

    /**
     * A leader that is busy with one command would lose that command's work with the lead. So it keeps the lead for
     * {@code busy-reply-threshold}, and for at least two election time-outs.
     */
    private boolean mayKeepLead(Fitness fitness) {
        if (fitness != Fitness.BUSY || !vitals.serves()) {
            return fitness == Fitness.FIT;
        }
        long limitMs = busyThresholdMs.getAsLong();
        return limitMs == 0 || vitals.stuckMs() <= Math.max(limitMs, 2 * electionTimeout.toMillis());
    }

    private void giveUpLead(@Nullable String heir, String predicate) {
        LOG.warn("Giving the lead to {}, as this node {}", heir == null ? "whoever is elected" : heir, predicate);
        hasTriedHeir = heir != null;
        transfer = raft.handOver(heir, electionTimeout).whenComplete((done, failure) -> {
            if (failure != null) {
                LOG.warn("The lead has not been taken over: {}", Failures.reason(failure));
            }
        });
    }
}
