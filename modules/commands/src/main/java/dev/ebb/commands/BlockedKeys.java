package dev.ebb.commands;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.slots.HashSlots;
import dev.ebb.base.slots.SlotSet;
import dev.ebb.base.stats.Section;
import dev.ebb.base.stats.Statistics;
import dev.ebb.keyspace.ChangeListener;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.resp.Request;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** Which clients wait for which keys, and which of those keys have changed. {@link Wakeups} serves them. */
public final class BlockedKeys implements ChangeListener {
    record AwaitedKey(Database database, Slice name) {}

    static final class Waiter {
        final Session session;
        final Command command;
        final Request request;
        final Wait wait;
        final Suspension suspension;
        final List<AwaitedKey> keys;

        Waiter(Call call, Wait wait) {
            this.wait = wait;
            session = call.session();
            command = call.command();
            request = wait.retry(call.request()).copy();
            keys = wait.keys().stream()
                    .distinct()
                    .map(key -> new AwaitedKey(call.database(), key.copy()))
                    .toList();
            forEachKeptWord(session::charge);
            // This comes last: if there were no memory for the rest, nothing would ever end the suspension.
            suspension = call.suspend();
        }

        void forEachKeptWord(Consumer<Slice> action) {
            request.from(0).forEach(action);
            keys.forEach(awaited -> action.accept(awaited.name));
        }

        boolean isWaiting() {
            return suspension.equals(session.suspension());
        }
    }

    /** A longer delay is cut to this, so that its end cannot overflow. */
    private static final long MAX_DELAY_MS = TimeUnit.DAYS.toMillis(1);

    private final Keyspace keyspace;
    private final Map<AwaitedKey, Set<Waiter>> waiters = new HashMap<>();
    private final LockQueues lockQueues = new LockQueues();
    private final Set<AwaitedKey> ready = new LinkedHashSet<>();
    private final KeyAlarms alarms;
    /** How many waiters are also woken when their key is deleted or changes its type. */
    private int endingWithKey;

    BlockedKeys(Keyspace keyspace, Statistics statistics) {
        this.keyspace = keyspace;
        statistics.add(
                Section.CLIENTS,
                report -> report.field(
                        "total_blocking_keys",
                        waiters.size() + lockQueues.keys().size()));
        alarms = new KeyAlarms(keyspace.clock());
    }

    /**
     * Ends every wait with an error, as when a server becomes a replica. Its blocked clients must not pop what the
     * primary pushes.
     */
    public void failAll(String error) {
        allWaiters().forEach(waiter -> waiter.suspension.resume(reply -> reply.error(error)));
    }

    /** For a shard that has released slots. Whoever waits for a key of theirs gets the error for its slot. */
    public void redirect(SlotSet released, IntFunction<String> errorForSlot) {
        for (Waiter waiter : allWaiters()) {
            // A shard admits only requests whose keys are in one slot.
            int slot = HashSlots.of(waiter.keys.get(0).name);
            if (released.contains(slot)) {
                waiter.suspension.resume(reply -> reply.error(errorForSlot.apply(slot)));
            }
        }
    }

    /** How many clients wait for the lock of this name. */
    public int countLockWaiters(Database database, Slice key) {
        return lockQueues.count(new AwaitedKey(database, key));
    }

    @Override
    public void changed(Database database, Slice key, KeyEvent event) {
        if (isAwaited(new AwaitedKey(database, key))) {
            signal(new AwaitedKey(database, key.copy()));
        }
    }

    @Override
    public void flushing(Database database) {
        Stream.concat(waiters.keySet().stream(), lockQueues.keys().stream())
                .filter(awaited -> awaited.database.equals(database))
                .forEach(this::signal);
    }

    @Override
    public void swapped(Database one, Database other) {
        flushing(one);
        flushing(other);
    }

    void block(Call call, Wait wait) {
        if (!call.maySuspend()) {
            wait.replyUnserved(call.reply());
            return;
        }
        Waiter waiter = new Waiter(call, wait);
        waiter.suspension.timeout(wait.timeoutMs(), wait::replyUnserved).onEnd(() -> remove(waiter));
        for (AwaitedKey awaited : waiter.keys) {
            if (wait.isForLock()) {
                lockQueues.add(awaited, waiter, wait.lockOwnerIn(waiter.request));
                // Serving the key sets the alarm for the end of its lease.
                signal(awaited);
            } else {
                waiters.computeIfAbsent(awaited, key -> new LinkedHashSet<>()).add(waiter);
            }
        }
        endingWithKey += wait.endsWithKey() ? 1 : 0;
        keyspace.listen(this);
    }

    LockQueues lockQueues() {
        return lockQueues;
    }

    /** Has the key's waiters, if it has any, try again after a delay. */
    void wakeAfter(Database database, Slice key, long delayMs) {
        if (!waiters.containsKey(new AwaitedKey(database, key))) {
            return;
        }
        AwaitedKey awaited = new AwaitedKey(database, key.copy());
        if (delayMs <= 0) {
            signal(awaited);
        } else {
            alarms.set(awaited, keyspace.clock().nowMs() + Math.min(delayMs, MAX_DELAY_MS) - 1);
        }
    }

    KeyAlarms alarms() {
        return alarms;
    }

    void signal(AwaitedKey key) {
        ready.add(key);
    }

    boolean isAnyReady() {
        return !ready.isEmpty();
    }

    /** Removes and returns the key that changed first, and clears its alarm. */
    AwaitedKey takeReady() {
        AwaitedKey first = ready.iterator().next();
        ready.remove(first);
        alarms.cancel(first);
        return first;
    }

    /** A live view, oldest first. */
    Set<Waiter> waitersFor(AwaitedKey key) {
        return waiters.getOrDefault(key, Set.of());
    }

    /**
     * Whether the key's waiters are worth retrying. They are not if the key is gone, unless some wait ends with its
     * key.
     */
    boolean mayServeAny(AwaitedKey key) {
        return endingWithKey > 0 || key.database.holds(key.name);
    }

    /** A copy, in which a client comes once for each of its keys. */
    private List<Waiter> allWaiters() {
        return Stream.concat(waiters.values().stream().flatMap(Set::stream), lockQueues.all())
                .toList();
    }

    private boolean isAwaited(AwaitedKey key) {
        return waiters.containsKey(key) || lockQueues.keys().contains(key);
    }

    private void remove(Waiter waiter) {
        waiter.forEachKeptWord(waiter.session::refund);
        endingWithKey -= waiter.wait.endsWithKey() ? 1 : 0;
        for (AwaitedKey awaited : waiter.keys) {
            waiters.computeIfPresent(awaited, (key, queue) -> queue.remove(waiter) && queue.isEmpty() ? null : queue);
            lockQueues.remove(awaited, waiter);
            if (!isAwaited(awaited)) {
                alarms.cancel(awaited);
            }
        }
        if (waiters.isEmpty() && lockQueues.keys().isEmpty()) {
            keyspace.stopListening(this);
        }
    }
}
