package dev.ebb.consensus.roles;

import dev.ebb.base.time.Chore;
import dev.ebb.base.time.Clock;
import dev.ebb.consensus.setup.Acknowledge;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * How far one term's replies may run ahead of its commits, under {@code consensus-acknowledge leader}.
 *
 * <p>Each batch and each check of the lead begins at a {@link Point}. Once it has succeeded, that point is <em>safe</em>:
 * all that ran before it has committed, and this node still led. A reply may leave early only while the last safe point
 * is near, both in time and in bytes. So a leader that is cut off, or whose disk hangs, soon holds its replies as under
 * {@code majority}. The limit in time is half an election time-out, which is over before the others elect a leader.
 *
 * <p>Since no client waits for a batch, writes gather for a while, and share the cost of an append and its sync.
 */
public final class CommitLag {
    private static final long GATHER_NANOS = 20 * Clock.NANOS_PER_MILLI;

    /**
     * How many times an idle leader checks its lead within the time limit. Without those checks the last safe point
     * would grow too old, and the next reply would have to wait.
     */
    private static final int CHECKS_PER_LIMIT = 3;

    /** @param offset in the effect stream */
    record Point(long nanos, long offset) {}

    private final Supplier<Acknowledge> setting;
    private final Clock clock;
    private final long maxNanos;
    private final long maxBytes;
    private final long gatherBytes;
    private @Nullable Point safe;
    private long lastBatchNanos;
    private long lastPointNanos;
    private boolean hasRepliedEarly;

    /** @param setting may change at any time */
    public CommitLag(Supplier<Acknowledge> setting, Clock clock, Duration electionTimeout, BatchLimits limits) {
        this.setting = setting;
        this.clock = clock;
        maxNanos = electionTimeout.toNanos() / 2;
        maxBytes = limits.unsealedBytes();
        // With room for one more turn's writes, most batches are a single entry.
        gatherBytes = Math.min(limits.entryBytes(), maxBytes) / 2;
    }

    Point beginBatch(long offset) {
        Point point = beginCheck(offset);
        lastBatchNanos = point.nanos;
        return point;
    }

    Point beginCheck(long offset) {
        lastPointNanos = clock.nanos();
        return new Point(lastPointNanos, offset);
    }

    /** Points must become safe in the order in which they began. */
    void noteSafe(Point point) {
        safe = point;
    }

    /** Whether the effect stream has committed up to this offset. */
    boolean isSafe(long offset) {
        return safe != null && safe.offset >= offset;
    }

    /** Decides whether a reply that has seen the stream up to this offset leaves without waiting. */
    boolean admitsEarlyReply(long offset) {
        boolean admits = isAllowed()
                && safe != null
                && offset - safe.offset <= maxBytes
                && clock.nanos() - safe.nanos <= maxNanos;
        hasRepliedEarly |= admits;
        return admits;
    }

    /** Whether clients may have been told of writes, up to this offset, that have not committed. */
    boolean isOwed(long offset) {
        return (isAllowed() || hasRepliedEarly) && !isSafe(offset);
    }

    /** Whether a batch of this size, for which nobody waits, should stay open for more writes. */
    boolean keepsGathering(long bytes) {
        return gatheringNanos(bytes) != Chore.IDLE;
    }

    /** For how much longer it {@link #keepsGathering}, or {@link Chore#IDLE} if it does not. */
    long gatheringNanos(long bytes) {
        long leftNanos =
                isAllowed() && bytes > 0 && bytes < gatherBytes ? lastBatchNanos + GATHER_NANOS - clock.nanos() : 0;
        return leftNanos > 0 ? leftNanos : Chore.IDLE;
    }

    boolean wantsCheck() {
        return isAllowed() && clock.nanos() - lastPointNanos >= maxNanos / CHECKS_PER_LIMIT;
    }

    private boolean isAllowed() {
        return setting.get() == Acknowledge.LEADER;
    }
}
