package dev.ebb.consensus.state;

import dev.ebb.base.time.Clock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Submits a proposal again for as long as the leader puts it off, as a leader does while its log is congested or it hands
 * over. A client of a follower thus waits out what a client of the leader would wait out.
 *
 * <p>Only a ruling of {@link Ruling#tryAgain} leads to another attempt, since only that proves that nothing has run.
 */
final class Retries {
    private static final long PAUSE_MS = 50;

    private record Pending(
            Supplier<Proposal> proposal, BooleanSupplier isWanted, Consumer<Ruling> done, long deadlineMs) {}

    private record PutOff(Pending pending, Ruling ruling, long dueMs) {}

    /** The earliest first. */
    private final Deque<PutOff> putOff = new ArrayDeque<>();

    private final Function<Proposal, CompletableFuture<Ruling>> toLeader;
    private final Duration patience;
    private final Clock clock;

    /** @param toLeader makes one attempt, at the leader of the moment */
    Retries(Function<Proposal, CompletableFuture<Ruling>> toLeader, Duration patience, Clock clock) {
        this.toLeader = toLeader;
        this.patience = patience;
        this.clock = clock;
    }

    /**
     * @param proposal is asked for each attempt
     * @param isWanted is asked before each further attempt
     * @param done gets the last ruling, on the server's thread
     */
    void submit(Supplier<Proposal> proposal, BooleanSupplier isWanted, Consumer<Ruling> done) {
        attempt(new Pending(proposal, isWanted, done, clock.monotonicMs() + patience.toMillis()));
    }

    void advance() {
        while (!putOff.isEmpty() && putOff.element().dueMs <= clock.monotonicMs()) {
            PutOff next = putOff.remove();
            if (next.pending.isWanted.getAsBoolean() && clock.monotonicMs() < next.pending.deadlineMs) {
                attempt(next.pending);
            } else {
                next.pending.done.accept(next.ruling);
            }
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A ruling is never a failure.
    private void attempt(Pending pending) {
        toLeader.apply(pending.proposal.get()).thenAccept(ruling -> {
            if (ruling.isTryAgain()) {
                putOff.add(new PutOff(pending, ruling, clock.monotonicMs() + PAUSE_MS));
            } else {
                pending.done.accept(ruling);
            }
        });
    }
}
