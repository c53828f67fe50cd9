package dev.ebb.consensus.roles;

import dev.ebb.base.buffers.ByteChain;
import dev.ebb.base.buffers.Purpose;
import dev.ebb.consensus.log.LogEntry;
import dev.ebb.consensus.log.Mark;
import dev.ebb.consensus.log.SharedLog;
import dev.ebb.consensus.log.StateChange;
import dev.ebb.consensus.log.StateWriter;
import dev.ebb.keyspace.Extensions;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.effects.EffectStream;
import dev.ebb.server.clients.ReplyGate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One term of leading: it turns effects into batches, and lets replies go as those commit.
 *
 * <p>A reply needs two things: all that it could have seen has committed, and this node still led after its command ran.
 * The commit of a batch that is sealed after the command shows both. If there is nothing to seal, a check of the lead
 * shows the second, and one check serves all the replies that wait. Only when that fails is an empty batch sealed. This
 * is what makes reads and refusals linearizable.
 *
 * <p>A {@link #ticket} always stands for both. Under {@code consensus-acknowledge leader} most replies take none, as long
 * as the {@link CommitLag} is within its limits.
 *
 * <p>A batch has three stages. It is <em>unsealed</em> while it gathers effects. Sealing fixes its end and numbers its
 * entries, which are <em>unsent</em> until there is room for another append. They are then <em>in flight</em> until
 * they commit.
 *
 * <p>Tickets count the seals and the checks of the lead. A reply takes the open ticket, the next seal or check closes
 * that ticket, and its success makes the ticket safe.
 */
public final class Leader implements ReplyGate.Rule {
    /** While this many appends are uncommitted, no batch is sealed, so later writes gather into one: a group commit. */
    private static final int MAX_ENTRIES_IN_FLIGHT = 2;

    /** The replies up to a ticket may leave once the entries up to a sequence have committed. */
    private record Release(long ticket, long sequence, CommitLag.Point point) {}

    private final List<Release> releases = new ArrayList<>();
    private final ByteChain unsealed;
    /** What is left of the last sealed batch. It may be larger than the heap, so an entry is made only to be sent. */
    private final ByteChain unsent;

    private final StateWriter stateChanges;

    /** The appends that have not been answered, by their entry's sequence. */
    private final Map<Long, CompletableFuture<Long>> inFlight = new HashMap<>();

    private final long term;
    private final SharedLog log;
    private final LeadProof leadCheck;
    private final CommitLag lag;
    private final EffectStream effects;
    private final Extensions extensions;
    private final BatchLimits limits;
    private final Executor loop;
    private CompletableFuture<Mark> lastBatch = new CompletableFuture<>();
    private CompletableFuture<Mark> nextBatch = new CompletableFuture<>();
    private long sealedOffset = -1;
    private long nextSequence = 1;
    private long unsentEntries;
    private boolean isUnsentExtended;
    private long lastSequenceWithEffects;
    private @Nullable Mark committed;
    private long sealedBytes;

    /** The ticket that replies are given until the next batch is sealed or the next check of the lead begins. */
    private long openTicket = 1;

    private long highestTicketGiven;
    private long safeTicket;
    private boolean isChecking;

    /** The first batch, empty or not, tells the group that this leader serves. */
    private boolean isBatchWanted = true;

    private @Nullable Throwable failure;

    /** The keyspace must hold all that earlier terms have committed. */
    public Leader(
            long term,
            SharedLog log,
            LeadProof leadCheck,
            CommitLag lag,
            Keyspace keyspace,
            BatchLimits limits,
            Executor loop) {
        this.term = term;
        this.log = log;
        this.leadCheck = leadCheck;
        this.lag = lag;
        effects = keyspace.effects();
        extensions = keyspace.extensions();
        this.limits = limits;
        this.loop = loop;
        unsealed = new ByteChain(keyspace.buffers(), Purpose.EFFECTS);
        unsent = new ByteChain(keyspace.buffers(), Purpose.EFFECTS);
        stateChanges = new StateWriter(limits.entryBytes());
        effects.attachFeed(unsealed::append);
    }

    public long term() {
        return term;
    }

    @Override
    public long ticket() {
        highestTicketGiven = openTicket;
        return openTicket;
    }

    @Override
    public long replyTicket() {
        long offset = effects.offset();
        // A reply also needs no ticket in a group of one whose writes have all committed: no rival can be elected.
        boolean mayLeave =
                lag.admitsEarlyReply(offset) || (lag.isSafe(offset) && isLogAtRest() && leadCheck.isUnrivalled(term));
        return mayLeave && failure == null ? 0 : ticket();
    }

    @Override
    public long safeTicket() {
        return safeTicket;
    }

    /**
     * Seals a batch, even an empty one, and blocks until it has committed. Raft's threads do that with no help from
     * this one.
     */
    @Override
    public boolean awaitSafety(long timeoutMs) {
        if (failure != null) {
            return false;
        }
        // The previous batch's entries are sent before sealing, because sendNext() ties each entry to lastBatch, which
        // seal() replaces.
        sendAll();
        seal();
        sendAll();
        return CompletableFuture.allOf(inFlight.values().toArray(CompletableFuture<?>[]::new))
                .handle((all, problem) -> problem == null)
                .completeOnTimeout(false, timeoutMs, TimeUnit.MILLISECONDS)
                .join();
    }

    /** Puts changes of the group's users, scripts or settings in the next batch. */
    public void share(List<StateChange> changes) {
        stateChanges.add(changes);
        isBatchWanted = true;
    }

    /** Ends a turn: seals a batch or checks the lead if that is needed, and sends what there is room for. */
    public void advance() {
        effects.drain();
        if (failure != null) {
            return;
        }
        boolean isAwaited = highestTicketGiven == openTicket;
        if (isBatchWanted || !unsealed.isEmpty()) {
            boolean isDue = isBatchWanted || isAwaited || !lag.keepsGathering(unsealed.size());
            if (isDue && unsentEntries == 0 && inFlight.size() < MAX_ENTRIES_IN_FLIGHT) {
                seal();
            }
        } else if (!isChecking && (isAwaited || lag.wantsCheck())) {
            checkLead();
        }
        while (unsentEntries > 0 && inFlight.size() < MAX_ENTRIES_IN_FLIGHT) {
            sendNext();
        }
    }

    /** The nanoseconds until the batch that is gathering writes needs a turn. */
    public long nanosUntilSeal() {
        return lag.gatheringNanos(unsealed.size());
    }

    /** Whether clients may have been told of writes that have not committed. */
    public boolean owesCommit() {
        return lag.isOwed(effects.offset());
    }

    /** Where the keyspace stands, or null while it has changes that are in no batch. */
    public @Nullable Cut cut() {
        return unsealedBytes() == 0 && nextSequence > 1 ? new Cut(nextSequence - 1, lastBatch) : null;
    }

    /** Completes with the end of a batch that reaches this offset of the effect stream, once that has committed. */
    public CompletableFuture<Mark> commitOf(long offset) {
        return offset <= sealedOffset ? lastBatch : nextBatch;
    }

    public boolean hasCommitted() {
        return committed != null;
    }

    /** Whether all that it has done has committed, and no reply waits. */
    public boolean isSettled() {
        return isLogAtRest() && safeTicket >= highestTicketGiven && unsealed.isEmpty();
    }

    /** Whether writes have to wait for the log. */
    public boolean isCongested() {
        return unsealedBytes() > limits.unsealedBytes();
    }

    /** How much it has added to the log since the last call. */
    public long takeSealedBytes() {
        long bytes = sealedBytes;
        sealedBytes = 0;
        return bytes;
    }

    /**
     * Why an append has failed, or null. The keyspace may then hold writes that the log never will, so this node has to
     * stop leading.
     */
    public @Nullable Throwable failure() {
        return failure;
    }

    /**
     * Stops taking effects, and returns which of this term's entries the keyspace holds. The result is empty if the
     * keyspace also holds changes that were never appended, and so has to be rebuilt.
     */
    public Optional<OwnEntries> stop() {
        effects.drain();
        boolean hasSentAll = unsealedBytes() == 0 && unsentEntries == 0;
        effects.attachFeed(null);
        unsealed.clear();
        unsent.clear();
        unsentEntries = 0;
        return hasSentAll ? Optional.of(new OwnEntries(term, lastSequenceWithEffects, committed)) : Optional.empty();
    }

    private boolean isLogAtRest() {
        return committedSequence() == nextSequence - 1 && !isBatchWanted;
    }

    private long unsealedBytes() {
        return unsealed.size() + stateChanges.unsealedBytes();
    }

    private long committedSequence() {
        return committed == null ? 0 : committed.sequence();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A check that fails gives false.
    private void checkLead() {
        isChecking = true;
        Release release = new Release(openTicket++, nextSequence - 1, lag.beginCheck(effects.offset()));
        leadCheck
                .confirm(term)
                .thenAcceptAsync(
                        stillLeads -> {
                            isChecking = false;
                            if (stillLeads) {
                                releases.add(release);
                                release();
                            } else if (safeTicket < Math.min(release.ticket, highestTicketGiven)) {
                                isBatchWanted = true;
                            }
                        },
                        loop);
    }

    /** A release covers every earlier ticket too, so their order does not matter. */
    private void release() {
        releases.removeIf(release -> {
            boolean isDue = release.sequence <= committedSequence();
            if (isDue && release.ticket > safeTicket) {
                safeTicket = release.ticket;
                lag.noteSafe(release.point);
            }
            return isDue;
        });
    }

    private void seal() {
        effects.cut();
        long batchBytes = unsealedBytes();
        unsealed.moveTo(unsent);
        isUnsentExtended = !extensions.takeRecent().isEmpty();
        unsentEntries = stateChanges.seal() + LogEntry.countFor(unsent.size(), limits.entryBytes());
        nextSequence += unsentEntries;
        if (batchBytes > 0) {
            lastSequenceWithEffects = nextSequence - 1;
        }
        releases.add(new Release(openTicket++, nextSequence - 1, lag.beginBatch(effects.offset())));
        sealedBytes += batchBytes + unsentEntries * LogEntry.HEADER_BYTES;
        isBatchWanted = false;
        sealedOffset = effects.offset();
        lastBatch = nextBatch;
        nextBatch = new CompletableFuture<>();
    }

    private void sendAll() {
        while (unsentEntries > 0) {
            sendNext();
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback takes both outcomes.
    private void sendNext() {
        long sequence = nextSequence - unsentEntries--;
        LogEntry entry = stateChanges.hasUnsent()
                ? stateChanges.takeEntry(term, sequence)
                : LogEntry.takeFrom(unsent, limits.entryBytes(), term, sequence, isUnsentExtended);
        CompletableFuture<Mark> batch = lastBatch;
        CompletableFuture<Long> appended = log.append(entry);
        inFlight.put(entry.sequence(), appended);
        appended.whenCompleteAsync(
                (index, problem) -> {
                    inFlight.remove(entry.sequence());
                    if (problem != null) {
                        failure = problem;
                    } else if (!entry.hasMore()) {
                        Mark mark = new Mark(term, entry.sequence(), index);
                        committed = mark.sequence() > committedSequence() ? mark : committed;
                        release();
                        batch.complete(mark);
                    }
                },
                loop);
    }
}
