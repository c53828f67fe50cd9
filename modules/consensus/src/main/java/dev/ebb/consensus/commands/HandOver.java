package dev.ebb.consensus.commands;

import dev.ebb.base.time.Clock;
import dev.ebb.commands.Pauses;
import dev.ebb.consensus.raft.Raft;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A planned change of leader. Commands wait meanwhile, so that none is left with an unknown outcome. */
public final class HandOver {
    private static final Logger LOG = LoggerFactory.getLogger(HandOver.class);

    private final Raft raft;
    private final Pauses pauses;
    private final Clock clock;
    private @Nullable String heir;
    private @Nullable CompletableFuture<?> transfer;
    private long deadlineMs;

    public HandOver(Raft raft, Pauses pauses, Clock clock) {
        this.raft = raft;
        this.pauses = pauses;
        this.clock = clock;
    }

    boolean isUnderWay() {
        return heir != null;
    }

    void begin(String name, Duration patience) {
        LOG.info("Handing the lead over to {}", name);
        heir = name;
        deadlineMs = clock.monotonicMs() + patience.toMillis();
        pauses.set(this, Pauses.Scope.ALL);
    }

    /** @param isSettled whether all that this node has done has committed */
    public void advance(boolean isSettled) {
        if (heir == null) {
            return;
        }
        long leftMs = deadlineMs - clock.monotonicMs();
        if (transfer == null ? leftMs <= 0 : transfer.isCompletedExceptionally()) {
            LOG.warn("{} has not taken over, so this node goes on leading", heir);
            end();
        } else if (transfer == null && isSettled) {
            transfer = raft.handOver(heir, Duration.ofMillis(leftMs));
        }
    }

    public void end() {
        heir = null;
        transfer = null;
        pauses.set(this, Pauses.Scope.NONE);
    }
}
