package dev.ebb.consensus.roles;

import dev.ebb.base.time.Clock;
import dev.ebb.commands.Pauses;
import dev.ebb.consensus.raft.Failures;
import dev.ebb.consensus.raft.Raft;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A planned change of leader. Commands wait from its start, and Raft is asked only once all earlier ones have
 * committed. So none is left with an unknown outcome, and this node need not rebuild its data.
 */
public final class HandOver {
    /**
     * The default time-out of a hand-over. It also caps Raft's own transfer, whatever FAILOVER has asked for, because a
     * transfer stops all commands and cannot be called off.
     */
    public static final Duration USUAL_PATIENCE = Duration.ofSeconds(5);

    private static final Logger LOG = LoggerFactory.getLogger(HandOver.class);

    private final Raft raft;
    private final Pauses pauses;
    private final Clock clock;
    private final Executor loop;
    private CompletableFuture<Void> outcome = CompletableFuture.completedFuture(null);
    /** Gives the reason if Raft has failed. */
    private @Nullable CompletableFuture<Optional<String>> transfer;

    private @Nullable String heir;
    private @Nullable String lastFailure;
    private long deadlineMs;

    public HandOver(Raft raft, Pauses pauses, Clock clock, Executor loop) {
        this.raft = raft;
        this.pauses = pauses;
        this.clock = clock;
        this.loop = loop;
    }

    public boolean isUnderWay() {
        return heir != null;
    }

    /** Why the last hand-over failed, if it did. */
    public Optional<String> lastFailure() {
        return Optional.ofNullable(lastFailure);
    }

    /** Completes, on the server's thread, when the hand-over that is under way has ended either way. */
    public CompletableFuture<Void> outcome() {
        return outcome;
    }

    public void begin(String name, Duration patience) {
        LOG.info("Handing the lead over to {}", name);
        heir = name;
        lastFailure = null;
        outcome = new CompletableFuture<>();
        deadlineMs = clock.monotonicMs() + patience.toMillis();
        pauses.set(this, Pauses.Scope.ALL);
    }

    /** Ends a turn of the leader. */
    public void advance(Leader leader) {
        if (heir == null) {
            return;
        }
        long leftMs = deadlineMs - clock.monotonicMs();
        if (transfer != null) {
            transfer.getNow(Optional.empty()).ifPresent(this::fail);
        } else if (leftMs <= 0) {
            fail("this node's own writes did not commit in time");
        } else if (leader.isSettled()) {
            transfer = raft.handOver(heir, Duration.ofMillis(Math.min(leftMs, USUAL_PATIENCE.toMillis())))
                    .handleAsync((done, failure) -> Optional.ofNullable(failure).map(Failures::reason), loop);
        }
    }

    /** This node has stopped leading, so commands need wait no more. Raft may still be electing the heir. */
    public void leadHasEnded() {
        pauses.set(this, Pauses.Scope.NONE);
    }

    /** Ends a turn of a node that does not lead. */
    public void conclude() {
        if (heir == null) {
            return;
        }
        if (transfer == null) {
            fail("this node lost the lead before it could hand it over");
        } else if (transfer.isDone()) {
            transfer.join().ifPresentOrElse(this::fail, this::succeed);
        }
    }

    private void succeed() {
        LOG.info("{} has taken over", heir);
        end();
    }

    private void fail(String reason) {
        lastFailure = heir + " has not taken over: " + reason;
        LOG.warn("The hand-over has failed. {}", lastFailure);
        end();
    }

    private void end() {
        heir = null;
        transfer = null;
        pauses.set(this, Pauses.Scope.NONE);
        outcome.complete(null);
        // The commands that have waited need a turn.
        loop.execute(() -> {});
    }
}
