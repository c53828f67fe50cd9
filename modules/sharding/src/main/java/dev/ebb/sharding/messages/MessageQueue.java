package dev.ebb.sharding.messages;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.stats.Counter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * The messages that are on their way to one node.
 *
 * <p>One call is under way at a time, and what is published meanwhile goes in the next. That keeps the order and batches a
 * burst, and a node that is slow delays only its own messages. A call that fails is not repeated, as it may have arrived.
 *
 * <p>A full queue drops its oldest messages. So all queues hold the latest of the same messages, and many slow nodes
 * cost little more memory than one.
 */
final class MessageQueue {
    /** Makes one call with a batch. */
    interface Carrier {
        CompletableFuture<?> carry(Slice batch);
    }

    /** A receiver delivers a batch in one go, so this bounds how long its clients wait. A larger message goes alone. */
    private static final long BATCH_BYTES = 256 << 10;

    private final Deque<Publication> waiting = new ArrayDeque<>();
    private final Carrier carrier;
    private final long capacityBytes;
    private final Counter sent;
    private final Counter dropped;
    private long waitingBytes;
    private boolean isCalling;

    MessageQueue(Carrier carrier, long capacityBytes, Counter sent, Counter dropped) {
        this.carrier = carrier;
        this.capacityBytes = capacityBytes;
        this.sent = sent;
        this.dropped = dropped;
    }

    void add(Publication publication) {
        while (!waiting.isEmpty() && waitingBytes + publication.weightBytes() > capacityBytes) {
            takeOldest();
            dropped.increment();
        }
        waiting.add(publication);
        waitingBytes += publication.weightBytes();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback takes both outcomes.
    void send() {
        if (isCalling || waiting.isEmpty()) {
            return;
        }
        List<Publication> batch = new ArrayList<>();
        long leastLeftBytes = waitingBytes - BATCH_BYTES;
        do {
            batch.add(takeOldest());
        } while (!waiting.isEmpty() && waitingBytes - waiting.element().weightBytes() >= leastLeftBytes);
        int count = batch.size();
        isCalling = true;
        carrier.carry(Publication.join(batch)).whenComplete((answer, failure) -> {
            (failure == null ? sent : dropped).add(count);
            isCalling = false;
            send();
        });
    }

    /** For a node that has left the cluster. */
    void discard() {
        dropped.add(waiting.size());
        waiting.clear();
        waitingBytes = 0;
    }

    private Publication takeOldest() {
        Publication oldest = waiting.remove();
        waitingBytes -= oldest.weightBytes();
        return oldest;
    }
}
