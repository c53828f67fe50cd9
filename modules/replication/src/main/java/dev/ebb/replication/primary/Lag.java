package dev.ebb.replication.primary;

import java.util.ArrayDeque;
import java.util.Deque;

/** How long one replica takes to acknowledge the stream. */
final class Lag {
    /** A replica acknowledges once a second, so bytes younger than this may well have arrived. */
    private static final long ACK_OVERDUE_MS = 1500;

    private static final int MAX_SAMPLES = 2048;

    /** The stream had grown to this offset at this time. */
    private record Growth(long offset, long timeMs) {}

    /** The growth that the replica has yet to acknowledge, oldest first. */
    private final Deque<Growth> unacknowledged = new ArrayDeque<>();

    private long ackedOffset;
    private long ackedMs;

    void grewTo(long offset, long nowMs) {
        Growth last = unacknowledged.peekLast();
        if (offset <= (last == null ? ackedOffset : last.offset)) {
            return;
        }
        // When the samples run out, new bytes take the time of the last sample, which can only overstate the lag.
        boolean joinsLast = last != null && (last.timeMs == nowMs || unacknowledged.size() == MAX_SAMPLES);
        unacknowledged.add(new Growth(offset, joinsLast ? unacknowledged.removeLast().timeMs : nowMs));
    }

    void acknowledged(long offset, long nowMs) {
        ackedOffset = offset;
        ackedMs = nowMs;
        while (!unacknowledged.isEmpty() && unacknowledged.element().offset <= offset) {
            unacknowledged.remove();
        }
    }

    /** How old the first unacknowledged byte was at the last acknowledgement, or is now if the next one is overdue. */
    long millis(long nowMs) {
        long asOfMs = nowMs - ackedMs > ACK_OVERDUE_MS ? nowMs : ackedMs;
        return unacknowledged.isEmpty() ? 0 : Math.max(0, asOfMs - unacknowledged.element().timeMs);
    }
}
