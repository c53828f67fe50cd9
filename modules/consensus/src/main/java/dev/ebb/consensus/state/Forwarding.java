package dev.ebb.consensus.state;

import dev.ebb.base.time.Clock;
import dev.ebb.consensus.raft.Failures;
import dev.ebb.consensus.raft.Links;
import dev.ebb.consensus.setup.PeerAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * Passes a follower's proposals on to the leader. A ruling is given only once this node has the change in force, so its
 * client can use the user or script at once. A proposal that gets no answer is not sent again, as it may have run.
 */
final class Forwarding {
    private record Unapplied(Ruling ruling, long deadlineMs, CompletableFuture<Ruling> outcome) {}

    private final List<Unapplied> unapplied = new ArrayList<>();
    private final Links links;
    private final Duration patience;
    private final Clock clock;
    private final Executor loop;

    Forwarding(Links links, Duration patience, Clock clock, Executor loop) {
        this.links = links;
        this.patience = patience;
        this.clock = clock;
        this.loop = loop;
    }

    /** It completes on the server's thread, and never exceptionally. */
    CompletableFuture<Ruling> send(PeerAddress leader, byte[] proposal) {
        return links.call(leader, Links.Topic.PROPOSAL, proposal, patience)
                .thenApply(Ruling::decode)
                .exceptionally(failure -> Ruling.unknownOutcome(
                        "the leader " + leader.name() + " has not answered: " + Failures.reason(failure)))
                .thenComposeAsync(this::onceApplied, loop);
    }

    /** @param indexInForce how far the state that clients meet has followed the log */
    void advance(long indexInForce) {
        if (unapplied.isEmpty()) {
            return;
        }
        for (Unapplied next : List.copyOf(unapplied)) {
            if (next.ruling.index() <= indexInForce) {
                end(next, next.ruling);
            } else if (clock.monotonicMs() >= next.deadlineMs) {
                end(next, Ruling.error("ERR the group has made the change, but this node has yet to catch up with it"));
            }
        }
    }

    private CompletableFuture<Ruling> onceApplied(Ruling ruling) {
        if (ruling.isError()) {
            return CompletableFuture.completedFuture(ruling);
        }
        Unapplied waiting = new Unapplied(ruling, clock.monotonicMs() + patience.toMillis(), new CompletableFuture<>());
        unapplied.add(waiting);
        return waiting.outcome;
    }

    private void end(Unapplied waiting, Ruling ruling) {
        unapplied.remove(waiting);
        waiting.outcome.complete(ruling);
    }
}
