package dev.ebb.commands;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.stats.Section;
import dev.ebb.base.stats.Statistics;
import dev.ebb.keyspace.ChangeListener;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.resp.Request;
import dev.ebb.resp.RespWriter;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Clients that wait for keys. When a key changes, the requests that wait for it simply run again, oldest first, once
 * the command, transaction or script that changed it is complete. One that still finds nothing keeps its place.
 */
public final class BlockedKeys implements ChangeListener {
    private record Spot(Database database, Slice key) {}

    private static final class Waiter {
        final Session session;
        final Command command;
        final Request request;
        final Wait wait;
        final Suspension suspension;
        final List<Spot> spots;

        Waiter(Call call, Wait wait) {
            this.wait = wait;
            session = call.session();
            command = call.command();
            request = wait.retry(call.request()).copy();
            suspension = call.suspend();
            spots = wait.keys().stream()
                    .distinct()
                    .map(key -> new Spot(call.database(), key.copy()))
                    .toList();
        }

        boolean isWaiting() {
            return suspension.equals(session.suspension());
        }
    }

    private final Executor executor;
    private final Keyspace keyspace;
    private final Map<Spot, Set<Waiter>> waiters = new HashMap<>();
    private final Set<Spot> ready = new LinkedHashSet<>();
    private Admission admission = (session, command, request) -> null;
    /** How many waiters want to hear of a key that has gone. */
    private int endingWithKey;

    private boolean retrying;
    private boolean blockedAgain;

    BlockedKeys(Executor executor, Keyspace keyspace, Statistics statistics) {
        this.executor = executor;
        this.keyspace = keyspace;
        statistics.add(Section.CLIENTS, report -> report.field("total_blocking_keys", waiters.size()));
    }

    /** Sets what a request has to pass again when it wakes, as its client may have lost rights while it waited. */
    public void readmitBy(Admission check) {
        admission = check;
    }

    /** For a server that becomes a replica, whose clients must not take what its primary pushes. */
    public void failAll(String error) {
        waiters.values().stream()
                .flatMap(Set::stream)
                .toList()
                .forEach(waiter -> waiter.suspension.resume(reply -> reply.error(error)));
    }

    @Override
    public void changed(Database database, Slice key, KeyEvent event) {
        if (waiters.containsKey(new Spot(database, key))) {
            signal(new Spot(database, key.copy()));
        }
    }

    @Override
    public void flushing(Database database) {
        waiters.keySet().stream().filter(spot -> spot.database.equals(database)).forEach(this::signal);
    }

    @Override
    public void swapped(Database one, Database other) {
        flushing(one);
        flushing(other);
    }

    void block(Call call, Wait wait) {
        if (retrying) {
            blockedAgain = true;
        } else if (call.maySuspend()) {
            Waiter waiter = new Waiter(call, wait);
            waiter.spots.forEach(spot ->
                    waiters.computeIfAbsent(spot, key -> new LinkedHashSet<>()).add(waiter));
            waiter.suspension.timeout(wait.timeoutMs(), RespWriter::nilArray).onEnd(() -> remove(waiter));
            endingWithKey += wait.endsWithKey() ? 1 : 0;
            keyspace.listen(this);
        } else {
            call.reply().nilArray();
        }
    }

    private void signal(Spot spot) {
        if (ready.add(spot)) {
            executor.afterwards(() -> serve(spot));
        }
    }

    /** A work queue's waiters are served from the front until the key is gone, so a push doesn't cost a visit to each. */
    private void serve(Spot spot) {
        ready.remove(spot);
        Set<Waiter> queue = waiters.getOrDefault(spot, Set.of());
        boolean served = true;
        while (served && !queue.isEmpty()) {
            served = offer(spot, queue.iterator().next());
        }
        if (endingWithKey > 0 || spot.database.holds(spot.key)) {
            queue.stream().skip(1).toList().forEach(waiter -> offer(spot, waiter));
        }
    }

    /** Runs the request again if the key is as it needs, and returns whether that ended its wait. */
    private boolean offer(Spot spot, Waiter waiter) {
        boolean isDue = waiter.wait.isEndedBy(spot.database.inspect(spot.key));
        keyspace.settle();
        if (isDue && waiter.isWaiting()) {
            retry(waiter);
        }
        return !waiter.isWaiting();
    }

    private void retry(Waiter waiter) {
        String refusal = admission.refusal(waiter.session, waiter.command, waiter.request);
        if (refusal != null) {
            executor.reject(waiter.session, waiter.command, refusal);
            waiter.suspension.resume(reply -> {});
            return;
        }
        retrying = true;
        blockedAgain = false;
        try {
            executor.retry(waiter.session, waiter.command, waiter.request);
        } finally {
            retrying = false;
        }
        if (!blockedAgain) {
            waiter.suspension.resume(reply -> {});
        }
    }

    private void remove(Waiter waiter) {
        endingWithKey -= waiter.wait.endsWithKey() ? 1 : 0;
        for (Spot spot : waiter.spots) {
            waiters.computeIfPresent(spot, (key, queue) -> queue.remove(waiter) && queue.isEmpty() ? null : queue);
        }
        if (waiters.isEmpty()) {
            keyspace.stopListening(this);
        }
    }
}
