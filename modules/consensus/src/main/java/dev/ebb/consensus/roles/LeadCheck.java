package dev.ebb.consensus.roles;

import dev.ebb.consensus.members.Contact;
import dev.ebb.consensus.members.PeerMonitor;
import dev.ebb.consensus.raft.Links;
import dev.ebb.consensus.raft.Raft;
import dev.ebb.consensus.setup.PeerAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Proves that this node still led at a moment, and writes nothing to do so: it asks the others for their term.
 *
 * <p>A member raises its term before it votes. So if a majority is still in this term after that moment, no later
 * leader had been elected by then. Ratis's own read index is no such proof, as it may answer from heartbeats that were
 * sent before the read.
 */
public final class LeadCheck implements LeadProof {
    private static final byte[] NOTHING = {};

    private final Raft raft;
    private final Links links;
    private final PeerMonitor peers;
    private final Duration patience;

    public LeadCheck(Raft raft, Links links, PeerMonitor peers, Duration patience) {
        this.raft = raft;
        this.links = links;
        this.peers = peers;
        this.patience = patience;
        links.serve(
                Links.Topic.TERM,
                request -> CompletableFuture.completedFuture(ByteBuffer.allocate(Long.BYTES)
                        .putLong(raft.status().term())
                        .array()));
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The callback takes both outcomes.
    public CompletableFuture<Boolean> confirm(long term) {
        if (isUnrivalled(term)) {
            return CompletableFuture.completedFuture(true);
        }
        List<PeerAddress> others = peers.others();
        List<PeerAddress> asked = others.stream().filter(this::canAnswer).toList();
        int needed = (others.size() + 1) / 2;
        if (needed == 0
                || asked.size() < needed
                || raft.isChangingMembers()
                || !others.equals(peers.others())
                || raft.status().term() != term) {
            return CompletableFuture.completedFuture(false);
        }
        CompletableFuture<Boolean> verdict = new CompletableFuture<>();
        AtomicInteger inTerm = new AtomicInteger();
        AtomicInteger notInTerm = new AtomicInteger();
        for (PeerAddress peer : asked) {
            links.call(peer, Links.Topic.TERM, NOTHING, patience).whenComplete((answer, failure) -> {
                boolean isInTerm = failure == null && ByteBuffer.wrap(answer).getLong() == term;
                if (isInTerm
                        ? inTerm.incrementAndGet() == needed
                        : notInTerm.incrementAndGet() > asked.size() - needed) {
                    verdict.complete(isInTerm);
                }
            });
        }
        return verdict;
    }

    @Override
    public boolean isUnrivalled(long term) {
        return raft.members().size() == 1
                && !raft.isChangingMembers()
                && raft.status().term() == term;
    }

    private boolean canAnswer(PeerAddress peer) {
        return peers.recentContact(peer.name()).map(Contact::report).isPresent();
    }
}
