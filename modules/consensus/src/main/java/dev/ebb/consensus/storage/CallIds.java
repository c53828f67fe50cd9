package dev.ebb.consensus.storage;

import java.time.Instant;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Numbers a node's requests to Ratis, and so gives the log its times.
 *
 * <p>Ratis stores the id of a request in the entry that it makes of it, and asks only that no two be the same. So an id
 * carries the time of day. That adds nothing to what members have to apply, and those of release 0.1.0 keep it too.
 *
 * <pre>
 * | milliseconds since 1970: 44 bits | a counter: 20 bits |
 * </pre>
 */
public final class CallIds {
    private static final int COUNTER_BITS = 20;

    /** Release 0.1.0 counts its requests from 1, and never comes near this. */
    private static final long LEAST_TIMED_ID = 1L << 48;

    private final AtomicLong counter = new AtomicLong();
    private final LongSupplier nowMs;

    public CallIds(LongSupplier nowMs) {
        this.nowMs = nowMs;
    }

    static @Nullable Instant timeOf(long id) {
        return id < LEAST_TIMED_ID ? null : Instant.ofEpochMilli(id >>> COUNTER_BITS);
    }

    public long next() {
        return (nowMs.getAsLong() << COUNTER_BITS) | (counter.incrementAndGet() & ((1 << COUNTER_BITS) - 1));
    }
}
