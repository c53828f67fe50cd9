package dev.ebb.commands.tracking;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.slots.SlotSet;
import dev.ebb.base.stats.Section;
import dev.ebb.base.stats.Statistics;
import dev.ebb.base.time.Chore;
import dev.ebb.commands.Call;
import dev.ebb.commands.CallObserver;
import dev.ebb.commands.Command;
import dev.ebb.commands.Executor;
import dev.ebb.commands.Session;
import dev.ebb.commands.Suspension;
import dev.ebb.commands.Transaction;
import dev.ebb.commands.declaration.Flag;
import dev.ebb.commands.declaration.Group;
import dev.ebb.keyspace.ChangeListener;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.KeyEvent;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Notes which keys tracking clients read, and tells those clients when the keys change. While no client is tracking, it
 * is not registered as a listener, and so costs nothing.
 */
public final class Tracking implements ChangeListener, CallObserver, Chore {
    /** After the limit has been lowered, the table shrinks by this many keys at a time. */
    private static final int KEYS_PER_SLICE = 1000;

    /** @param unchecked the keys that had been read when the slots were released, in any slot */
    private record Release(SlotSet slots, Iterator<Slice> unchecked) {}

    private final Executor executor;
    private final BiPredicate<Session, Slice> mayRead;
    private final Map<Long, Tracker> trackers = new LinkedHashMap<>();
    private final ReadKeys readKeys = new ReadKeys(trackers::containsKey);
    private final Broadcasts broadcasts;
    private final Directive<Integer> maxKeys;

    private final Deque<Release> releases = new ArrayDeque<>();

    private boolean flushed;

    /** @param mayRead whether a client's user may read a key, and so be told its name */
    public Tracking(
            Executor executor, BiPredicate<Session, Slice> mayRead, Directives directives, Statistics statistics) {
        this.executor = executor;
        this.mayRead = mayRead;
        broadcasts = new Broadcasts(executor);
        maxKeys = directives.integer(
                "tracking-table-max-keys",
                1_000_000,
                0,
                Integer.MAX_VALUE,
                "How many keys are remembered for clients that cache them. Past it, the oldest are invalidated. 0 is no limit.");
        statistics.add(Section.CLIENTS, report -> report.field("tracking_clients", trackers.size()));
        statistics.add(
                Section.STATS,
                report -> report.field("tracking_total_keys", readKeys.keyCount())
                        .field("tracking_total_items", readKeys.readerCount())
                        .field("tracking_total_prefixes", broadcasts.prefixCount()));
    }

    @Override
    public void ran(Call call) {
        Session caller = executor.pushes().caller();
        Tracker tracker = caller == null ? null : caller.state(Tracker.class);
        if (tracker == null) {
            return;
        }
        noteReads(call, tracker);
        Suspension suspension = call.session().suspension();
        if (suspension != null) {
            suspension.onEnd(tracker::commandEnded);
        } else if (call.session().equals(caller) && !call.command().name().startsWith("client|")) {
            tracker.commandEnded();
        }
    }

    /**
     * Tracks a blocked command's keys again. The change that woke it has invalidated them, which ended their tracking.
     */
    @Override
    public void retried(Call call) {
        Tracker tracker = call.session().state(Tracker.class);
        if (tracker != null) {
            noteReads(call, tracker);
        }
    }

    @Override
    public void changed(Database database, Slice key, KeyEvent event) {
        Session author = event.isByServer() ? null : executor.pushes().caller();
        invalidate(key, author);
        if (!executor.keyspace().slots().isHidden(key)) {
            broadcasts.changed(key, author);
        }
    }

    @Override
    public void flushing(Database database) {
        readKeys.clear();
        // FLUSHALL empties many databases, and one message covers them.
        if (!flushed) {
            flushed = true;
            executor.afterwards(() -> {
                flushed = false;
                trackers.values().forEach(Tracker::invalidateAll);
            });
        }
    }

    @Override
    public void swapped(Database one, Database other) {
        flushing(one);
    }

    /** Nothing says which keys a client of broadcasts has cached, so it is told to drop them all. */
    @Override
    public void released(SlotSet slots) {
        trackers.values().stream()
                .filter(tracker -> tracker.mode() == Mode.BCAST)
                .toList()
                .forEach(Tracker::invalidateAll);
        releases.add(new Release(slots, readKeys.copyOfKeys().iterator()));
    }

    /** Holds the table to its limit, and invalidates the keys of released slots. */
    @Override
    public long run() {
        if (!releases.isEmpty()) {
            invalidateSomeReleased();
        }
        for (int i = 0; i < KEYS_PER_SLICE && isOverLimit(); i++) {
            invalidate(readKeys.oldest(), null);
        }
        return isOverLimit() || !releases.isEmpty() ? AT_ONCE : IDLE;
    }

    void enable(Session session, TrackingOptions options) {
        Tracker tracker = trackers.computeIfAbsent(
                session.id(),
                id -> session.attach(new Tracker(this, executor, session, key -> mayRead.test(session, key))));
        tracker.configure(options);
        if (options.broadcast()) {
            broadcasts.add(tracker, options.prefixes());
        }
        if (session.state(Transaction.class) != null) {
            // The running EXEC may have started unobserved, and its end has to end a CLIENT CACHING inside it.
            executor.afterwards(tracker::commandEnded);
        }
        executor.observe(this);
        executor.keyspace().listen(this);
    }

    void left(Tracker tracker) {
        broadcasts.remove(tracker);
        trackers.remove(tracker.id());
        if (trackers.isEmpty()) {
            readKeys.clear();
            executor.stopObserving(this);
            executor.keyspace().stopListening(this);
        }
    }

    private void noteReads(Call call, Tracker tracker) {
        Command command = call.command();
        // A script is tracked by the commands that it runs, not by the keys that it declares.
        if (command.has(Flag.READONLY) && command.group() != Group.SCRIPTING && tracker.cachesWhatItReads()) {
            command.keysIn(call.request()).forEach(key -> noteRead(key, tracker));
        }
    }

    private void noteRead(Slice key, Tracker tracker) {
        try {
            readKeys.add(key, tracker.id());
        } catch (OutOfMemoryError e) {
            // As when the table is full, a client is told not to cache what cannot be remembered.
            tracker.invalidate(List.of(key));
        }
    }

    private void invalidateSomeReleased() {
        Release release = releases.element();
        for (int i = 0; i < KEYS_PER_SLICE && release.unchecked.hasNext(); i++) {
            Slice key = release.unchecked.next();
            if (release.slots.containsKey(key)) {
                invalidate(key, null);
            }
        }
        if (!release.unchecked.hasNext()) {
            releases.remove();
        }
    }

    private boolean isOverLimit() {
        return maxKeys.get() > 0 && readKeys.keyCount() > maxKeys.get();
    }

    private void invalidate(Slice key, @Nullable Session author) {
        for (long readerId : readKeys.remove(key)) {
            Tracker tracker = trackers.get(readerId);
            if (tracker != null && tracker.mode() != Mode.BCAST && tracker.wantsChangesBy(author)) {
                tracker.invalidate(List.of(key));
            }
        }
    }
}
