package dev.ebb.server.clients;

import dev.ebb.base.bytes.ByteSink;
import java.util.ArrayDeque;
import java.util.Deque;

/** One client's replies, from the end of a turn until the OS has them. They leave in order. */
final class Outbox {
    private static final long NEVER = Long.MIN_VALUE;

    private record Held(long ticket, byte[] bytes) {}

    private final Transport transport;
    private final Deque<Held> held = new ArrayDeque<>(0);
    private long heldBytes;
    private long lastSeenBytes;
    private long aboveSoftLimitSinceMs = NEVER;

    Outbox(Transport transport) {
        this.transport = transport;
    }

    /** Takes replies that may leave once the gate lets this ticket pass, and sends all that may by now. */
    void post(ByteSink replies, long ticket, long safeTicket) {
        while (!held.isEmpty() && held.element().ticket <= safeTicket) {
            byte[] bytes = held.remove().bytes;
            heldBytes -= bytes.length;
            transport.send(bytes, 0, bytes.length);
        }
        if (replies.isEmpty()) {
            return;
        }
        if (held.isEmpty() && ticket <= safeTicket) {
            transport.send(replies.array(), 0, replies.size());
        } else {
            held.add(new Held(ticket, replies.toBytes()));
            heldBytes += replies.size();
        }
        replies.clear();
    }

    boolean isHolding() {
        return !held.isEmpty();
    }

    /** Whether replies wait at the gate, or some have left since the last call. */
    boolean isMoving() {
        long before = lastSeenBytes;
        lastSeenBytes = bytes();
        return isHolding() || lastSeenBytes < before;
    }

    long bytes() {
        return heldBytes + transport.unsentBytes();
    }

    boolean exceeds(OutputLimit limit, long nowMs) {
        if (limit.softBytes() == 0 || bytes() < limit.softBytes()) {
            aboveSoftLimitSinceMs = NEVER;
        } else if (aboveSoftLimitSinceMs == NEVER) {
            aboveSoftLimitSinceMs = nowMs;
        } else if (nowMs - aboveSoftLimitSinceMs > limit.softSeconds() * 1000) {
            return true;
        }
        return limit.hardBytes() > 0 && bytes() >= limit.hardBytes();
    }
}
