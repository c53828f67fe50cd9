package dev.ebb.keyspace.streams;

/** An entry that has been delivered and not yet acknowledged, as it was when it was looked up. */
public record PendingEntry(StreamId id, long deliveredMs, long deliveries) {
    /** A count of deliveries stops at its greatest value, as a negative one could not be replicated. */
    public static long oneMore(long deliveries) {
        return Math.max(deliveries, deliveries + 1);
    }

    public PendingEntry deliveredAgain(long nowMs) {
        return new PendingEntry(id, nowMs, oneMore(deliveries));
    }

    public long idleMs(long nowMs) {
        return Math.max(0, nowMs - deliveredMs);
    }
}
