package dev.ebb.keyspace;

/** Which keys go at the memory limit. The order is the one that Redis lists them in. */
public enum EvictionPolicy {
    VOLATILE_LRU(true, Order.LEAST_RECENT),
    VOLATILE_LFU(true, Order.LEAST_FREQUENT),
    VOLATILE_RANDOM(true, Order.ANY),
    VOLATILE_TTL(true, Order.SOONEST),
    ALLKEYS_LRU(false, Order.LEAST_RECENT),
    ALLKEYS_LFU(false, Order.LEAST_FREQUENT),
    ALLKEYS_RANDOM(false, Order.ANY),
    NOEVICTION(false, Order.ANY);

    public enum Order {
        LEAST_RECENT,
        LEAST_FREQUENT,
        SOONEST,
        ANY
    }

    private final boolean needsDeadline;
    private final Order order;

    EvictionPolicy(boolean needsDeadline, Order order) {
        this.needsDeadline = needsDeadline;
        this.order = order;
    }

    public boolean needsDeadline() {
        return needsDeadline;
    }

    public Order order() {
        return order;
    }
}
