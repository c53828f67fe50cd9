package dev.ebb.commands;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.BlockedKeys.AwaitedKey;
import dev.ebb.commands.BlockedKeys.Waiter;
import dev.ebb.keyspace.Value;
import dev.ebb.keyspace.types.StringValue;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The clients that wait for locks. Unlike the other {@link BlockedKeys}, they wait for a key to go.
 *
 * <p>A hand-over looks only at the first waiter and at those with the same owner, however long the queue is.
 */
final class LockQueues {
    private static final class Queue {
        /** Oldest first, each with the owner that it asks for. */
        final Map<Waiter, Slice> waiters = new LinkedHashMap<>();

        final Map<Slice, Set<Waiter>> byOwner = new HashMap<>();
    }

    private final Map<AwaitedKey, Queue> queues = new LinkedHashMap<>();

    /** A live view of the keys that have waiters. */
    Set<AwaitedKey> keys() {
        return queues.keySet();
    }

    Stream<Waiter> all() {
        return queues.values().stream().flatMap(queue -> queue.waiters.keySet().stream());
    }

    int count(AwaitedKey key) {
        Queue queue = queues.get(key);
        return queue == null ? 0 : queue.waiters.size();
    }

    /** @param owner must stay as it is while the client waits */
    void add(AwaitedKey key, Waiter waiter, Slice owner) {
        Queue queue = queues.computeIfAbsent(key, absent -> new Queue());
        queue.waiters.put(waiter, owner);
        queue.byOwner.computeIfAbsent(owner, absent -> new LinkedHashSet<>()).add(waiter);
    }

    void remove(AwaitedKey key, Waiter waiter) {
        Queue queue = queues.get(key);
        Slice owner = queue == null ? null : queue.waiters.remove(waiter);
        if (queue == null || owner == null) {
            return;
        }
        queue.byOwner.computeIfPresent(owner, (same, twins) -> twins.remove(waiter) && twins.isEmpty() ? null : twins);
        if (queue.waiters.isEmpty()) {
            queues.remove(key);
        }
    }

    /**
     * Returns the waiter to serve now that the key holds this value, if any. If the key is gone, that is the oldest
     * waiter. So it is if the key holds no string, and that waiter gets an error. While the lock is held, only a waiter
     * that asks for the same owner is served.
     */
    @Nullable
    Waiter next(AwaitedKey key, @Nullable Value value) {
        Queue queue = queues.get(key);
        if (queue == null) {
            return null;
        }
        if (!(value instanceof StringValue holder)) {
            return queue.waiters.keySet().iterator().next();
        }
        Set<Waiter> holders = holder.isLock() ? queue.byOwner.get(holder.bytes()) : null;
        return holders == null ? null : holders.iterator().next();
    }
}
