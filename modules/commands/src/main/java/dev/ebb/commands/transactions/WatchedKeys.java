package dev.ebb.commands.transactions;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.slots.SlotSet;
import dev.ebb.base.stats.Section;
import dev.ebb.base.stats.Statistics;
import dev.ebb.commands.Executor;
import dev.ebb.commands.NamedSets;
import dev.ebb.commands.Session;
import dev.ebb.commands.SessionState;
import dev.ebb.keyspace.ChangeListener;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.FieldRemoval;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.Scope;
import dev.ebb.keyspace.Value;
import dev.ebb.keyspace.collections.MemberCollection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Every client's watched keys. It listens to the keyspace only while there are some. */
final class WatchedKeys implements ChangeListener {
    private static final long MISSING = -1;

    /** The events of deleting a key, or the members of one that counts as gone because all of them have expired. */
    private static final List<KeyEvent> REMOVALS = List.of(
            KeyEvent.DEL, KeyEvent.EXPIRED, KeyEvent.EVICTED, FieldRemoval.SREM.event(), FieldRemoval.ZREM.event());

    /** @param liveSize what {@link #liveSize(Database, Slice)} said when the watch began */
    private record Watch(Watcher watcher, Database database, Slice key, long liveSize) {
        boolean existed() {
            return liveSize != MISSING;
        }
    }

    /** One client's watches. */
    private final class Watcher implements SessionState {
        final Set<Watch> watches = new LinkedHashSet<>();
        final Session session;
        boolean disturbed;

        Watcher(Session session) {
            this.session = session;
        }

        @Override
        public void release() {
            dropWatches();
        }

        /** Its EXEC will fail whatever else changes, so its watches go, and later writes need not visit them. */
        void disturb() {
            disturbed = true;
            dropWatches();
        }

        private void dropWatches() {
            if (watches.isEmpty()) {
                return;
            }
            for (Watch watch : watches) {
                byKey.remove(watch.key, watch);
                session.refund(watch.key);
            }
            watches.clear();
            watcherCount--;
            if (watcherCount == 0) {
                keyspace.stopListening(WatchedKeys.this);
            }
        }

        @Override
        public boolean endsWithTransaction() {
            return true;
        }

        @Override
        public String flags() {
            return disturbed ? "d" : "";
        }

        @Override
        public void describe(Map<String, String> fields) {
            fields.put("watch", Integer.toString(watches.size()));
        }
    }

    private final Executor executor;
    private final Keyspace keyspace;
    private final NamedSets<Watch> byKey = new NamedSets<>();
    private int watcherCount;

    WatchedKeys(Executor executor, Statistics statistics) {
        this.executor = executor;
        keyspace = executor.keyspace();
        statistics.add(
                Section.CLIENTS,
                report -> report.field("watching_clients", watcherCount)
                        .field("total_watched_keys", byKey.names().size()));
    }

    void watch(Session session, Slice key) {
        Watcher watcher = watcherOf(session);
        // Looking the key up may expire it, which disturbs those who watch it already.
        Watch watch = new Watch(watcher, session.database(), key.copy(), liveSize(session.database(), key));
        if (!watcher.disturbed && watcher.watches.add(watch)) {
            if (watcher.watches.size() == 1 && watcherCount++ == 0) {
                keyspace.listen(this);
            }
            byKey.add(watch.key, watch);
            session.charge(watch.key);
        }
    }

    void unwatch(Session session) {
        session.detach(Watcher.class);
    }

    /** Whether any of the session's keys has changed. A key or a member can expire, or be loaded, without an event. */
    boolean isDisturbed(Session session) {
        Watcher watcher = session.state(Watcher.class);
        if (watcher == null) {
            return false;
        }
        // A look-up can expire a key and so drop the watches, which is why this goes through a copy.
        for (Watch watch : watcher.watches.toArray(new Watch[0])) {
            if (hasComeOrGone(watch)) {
                return true;
            }
        }
        return watcher.disturbed;
    }

    @Override
    public void changed(Database database, Slice key, KeyEvent event) {
        Set<Watch> watches = byKey.get(key);
        if (!watches.isEmpty()) {
            // Removing a key that had expired before the watch began changes nothing that its watcher could see.
            disturb(watches.stream()
                    .filter(watch ->
                            watch.database.equals(database) && (watch.existed() || !REMOVALS.contains(event))));
        }
    }

    @Override
    public void flushing(Database database) {
        disturb(watchesIn(database).filter(Watch::existed));
    }

    @Override
    public void released(SlotSet slots) {
        disturb(byKey.members().filter(watch -> slots.containsKey(watch.key)));
    }

    @Override
    public void swapped(Database one, Database other) {
        if (!one.equals(other)) {
            replaced(one);
            replaced(other);
        }
    }

    private void replaced(Database database) {
        flushing(database);
        // A key that has arrived counts unless it has expired, which a listener may not look up.
        List<Watch> arrived =
                watchesIn(database).filter(watch -> database.holds(watch.key)).toList();
        executor.afterwards(() -> disturb(arrived.stream().filter(this::hasComeOrGone)));
    }

    private static void disturb(Stream<Watch> watches) {
        watches.toList().forEach(watch -> watch.watcher.disturb());
    }

    private Watcher watcherOf(Session session) {
        Watcher watcher = session.state(Watcher.class);
        return watcher != null ? watcher : session.attach(new Watcher(session));
    }

    private Stream<Watch> watchesIn(Database database) {
        return byKey.members().filter(watch -> watch.database.equals(database));
    }

    private boolean hasComeOrGone(Watch watch) {
        return liveSize(watch.database, watch.key) != watch.liveSize;
    }

    /**
     * How many live members a set or a sorted set has, 0 for another type, or {@link #MISSING}. The number shows that a
     * member has expired even while a snapshot or a pause delays its deletion.
     */
    private long liveSize(Database database, Slice key) {
        try (Scope scope = keyspace.openScope()) {
            Value value = database.inspect(key);
            if (value == null) {
                return MISSING;
            }
            return value instanceof MemberCollection members ? members.size() : 0;
        }
    }
}
