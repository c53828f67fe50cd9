package dev.ebb.sharding.state;

import static java.util.Objects.requireNonNull;

import dev.ebb.consensus.roles.Leader;
import dev.ebb.sharding.map.Move;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/**
 * One term of leading a shard. It changes the shard's record, and says when what the leader has done has committed.
 *
 * <p>Nothing about ownership is acted on or told to anyone before that, whatever {@code consensus-acknowledge} says.
 *
 * <p>It waits for commits with the same tickets as the reply gate. When the term ends, all that still waits fails.
 */
public final class Tenure {
    private record Waiting(long ticket, CompletableFuture<Void> commit) {}

    private final Deque<Waiting> waiting = new ArrayDeque<>();
    private final Leader leader;
    private final ShardState state;
    private boolean isOver;

    public Tenure(Leader leader, ShardState state) {
        this.leader = leader;
        this.state = state;
        state.settleCurrent();
    }

    public Leader leader() {
        return leader;
    }

    /** The current record, of a group that has joined a cluster. */
    public ShardRecord record() {
        return requireNonNull(state.current());
    }

    /** Whether the current record has committed. */
    public boolean isSettled() {
        ShardRecord settled = state.settled();
        return settled != null && settled.revision() == record().revision();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // If the term ends first, the log decides what is settled.
    public void change(ShardRecord next) {
        if (isOver) {
            throw new CompletionException(endOfTerm());
        }
        state.log(next);
        commit().thenRun(() -> state.settle(next));
    }

    public void enter(MovePhase phase, Move move) {
        change(record().entering(phase, move));
    }

    /** Completes once all that has been done so far has committed, and this node is known to have led after that. */
    public CompletableFuture<Void> commit() {
        if (isOver) {
            return CompletableFuture.failedFuture(endOfTerm());
        }
        waiting.add(new Waiting(leader.ticket(), new CompletableFuture<>()));
        return waiting.getLast().commit;
    }

    /** Gives an answer once what it says has committed. */
    public <T> CompletableFuture<T> afterCommit(T answer) {
        return commit().thenApply(committed -> answer);
    }

    public void advance() {
        while (!waiting.isEmpty() && waiting.element().ticket <= leader.safeTicket()) {
            waiting.remove().commit.complete(null);
        }
    }

    public boolean isOver() {
        return isOver;
    }

    public void end() {
        isOver = true;
        while (!waiting.isEmpty()) {
            waiting.remove().commit.completeExceptionally(endOfTerm());
        }
    }

    private static IOException endOfTerm() {
        return new IOException("it has lost the lead");
    }
}
