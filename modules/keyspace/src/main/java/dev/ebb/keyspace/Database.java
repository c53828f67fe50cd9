package dev.ebb.keyspace;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.effects.EffectStream;
import dev.ebb.keyspace.store.KeyRecord;
import dev.ebb.keyspace.store.Table;
import java.util.function.Consumer;
import org.agrona.collections.LongArrayList;
import org.jspecify.annotations.Nullable;

/**
 * One numbered database, as commands use it. Every look-up applies expiry first, and a value can be changed only if it
 * came from {@link #edit}, {@link #create} or {@link #put}, which name the event that listeners will hear.
 */
public final class Database {
    public static final long NO_DEADLINE = KeyRecord.NO_DEADLINE;

    /** For {@link #put}: leave the key whatever deadline it has. */
    public static final long KEEP_DEADLINE = -2;

    /** Room for an effect's name and framing, and for a SELECT, a MULTI and an EXEC around it. */
    static final long EFFECT_FRAME_BYTES = 128;

    private static final Slice EMPTY = new Slice();
    private static final Slice DEL = Slice.of("DEL");

    /** A replica may hold nothing but hidden keys, and RANDOMKEY still has to answer. */
    private static final int RANDOM_TRIES = 100;

    private final Keyspace keyspace;
    private final OpenEntries entries;
    private final int index;
    private Table table;

    Database(Keyspace keyspace, int index, Table table) {
        this.keyspace = keyspace;
        this.entries = keyspace.openEntries();
        this.index = index;
        this.table = table;
    }

    public int index() {
        return index;
    }

    /** Counts expired keys that are still stored. */
    public long size() {
        return table.index().size();
    }

    /** For expiry, eviction, compaction and snapshots. Commands have no use for it. */
    public Table table() {
        return table;
    }

    /** Whether the key is stored, expired or not. Asking changes nothing. */
    public boolean holds(Slice key) {
        return table.contains(key);
    }

    /** Looks a key up for reading, which counts as a use. */
    public @Nullable Value find(Slice key) {
        return use(counted(key, live(stored(key))));
    }

    /** Looks a key up for its metadata, which doesn't save it from eviction. */
    public @Nullable Value peek(Slice key) {
        Entry entry = counted(key, live(stored(key)));
        return entry == null ? null : entry.value();
    }

    /** Looks a key up without leaving a trace in its recency or in the statistics. */
    public @Nullable Value inspect(Slice key) {
        Entry entry = live(stored(key));
        return entry == null ? null : entry.value();
    }

    /** Looks a key up in order to change it. Listeners hear of the event only if it does change. */
    public @Nullable Value edit(Slice key, KeyEvent event) {
        Entry entry = live(stored(key));
        if (entry != null) {
            entry.editAs(event);
        }
        return use(entry);
    }

    /** Makes an empty value with no deadline, in place of any other. If it is left empty, the key goes. */
    public <V extends Value> V create(Slice key, ValueType<V> type, KeyEvent event) {
        return type.valueClass().cast(put(key, type, EMPTY, NO_DEADLINE, event));
    }

    /** Stores a packed value in place of any other. */
    public Value put(Slice key, ValueType<?> type, Slice payload, long deadlineMs, KeyEvent event) {
        long hash = keyspace.hash(key);
        Entry old = stored(hash, key);
        boolean replaces = live(old) != null;
        long keptDeadlineMs = old != null && replaces ? old.record().deadlineMs() : NO_DEADLINE;
        long newDeadlineMs = deadlineMs == KEEP_DEADLINE ? keptDeadlineMs : deadlineMs;
        if (old != null && replaces && !old.isLinked() && !keyspace.isPinned(old)) {
            old.editAs(event);
            old.reshape(payload.length(), 0, newDeadlineMs);
            old.record().kind(type.id());
            old.write(0, payload);
            return requireNonNull(use(old));
        }
        Entry entry = insert(old, hash, key, type.id(), payload, newDeadlineMs);
        entry.markInserted(event, !replaces);
        return entry.value();
    }

    /** Sets or, with {@link #NO_DEADLINE}, clears the deadline of a value from any look-up. */
    public void setDeadline(Value value, long deadlineMs, KeyEvent event) {
        Entry entry = value.entry;
        entry.editAs(event);
        entry.reshape(entry.record().payloadLength(), entry.record().payloadLength(), deadlineMs);
    }

    public boolean delete(Slice key) {
        Value value = inspect(key);
        if (value != null) {
            delete(value, KeyEvent.DEL);
        }
        return value != null;
    }

    /** Deletes a value from any look-up, which must not be used afterwards. */
    public void delete(Value value, KeyEvent event) {
        value.entry.announce();
        keyspace.announce(this, value.key(), event, false);
        remove(value.entry);
    }

    /** Gives a value, with its deadline, to another name or database, in place of any other value there. */
    public void move(Value value, KeyEvent leaving, Database target, Slice newKey, KeyEvent arriving) {
        Entry source = value.entry;
        KeyRecord record = source.record();
        long hash = keyspace.hash(newKey);
        Entry old = target.stored(hash, newKey);
        if (source.equals(old)) {
            return;
        }
        source.announce();
        keyspace.beforeChange(source);
        target.live(old);

        long fieldsDueMs = table.fieldsDueMs(record);
        if (fieldsDueMs != NO_DEADLINE) {
            target.table.fieldDeadlines().reserve();
        }
        Entry moved = target.insert(old, hash, newKey, record.kind(), record.payload(), record.deadlineMs());
        target.table.scheduleFields(moved.record(), fieldsDueMs);
        moved.record().stamp(record.stamp());
        keyspace.announce(this, record.key(), leaving, false);
        table.account().transfer(source.ownedBytes(), target.table.account());
        table.unlink(record);
        table.account().free(record.ref());
        source.detach();
        moved.markInserted(arriving, true);
    }

    /**
     * Visits about so many keys, and applies expiry to each. It closes the command's other values.
     *
     * @return the cursor to go on from, 0 at the end
     */
    public long scan(long cursor, int count, Consumer<Value> visitor) {
        entries.settle();
        LongArrayList refs = new LongArrayList();
        long next = table.index().scan(cursor, count, refs::addLong);
        long[] found = refs.toLongArray();
        keyspace.memory().touch(found, found.length);
        for (long ref : found) {
            Entry entry = live(open(ref));
            if (entry != null) {
                visitor.accept(entry.value());
            }
            entries.settle();
        }
        return next;
    }

    public @Nullable Value randomValue() {
        int tries = 0;
        while (size() > 0) {
            Entry entry = open(table.index().random(keyspace.random()));
            if (live(entry) != null) {
                return entry.value();
            }
            if (entry.isAttached() && ++tries == RANDOM_TRIES) {
                return null;
            }
            entries.settle();
        }
        return null;
    }

    /** Deletes a record that expiry has chosen, between commands. */
    public void expire(long ref) {
        try {
            retire(open(ref), KeyEvent.EXPIRED);
        } finally {
            keyspace.settle();
        }
    }

    /** Deletes a record that eviction has chosen, unless a snapshot still needs it, so that nothing would be freed. */
    public boolean evict(long ref) {
        try {
            Entry entry = open(ref);
            if (keyspace.isPinned(entry)) {
                return false;
            }
            retire(entry, KeyEvent.EVICTED);
            return true;
        } finally {
            keyspace.settle();
        }
    }

    /** Applies expiry to a record that background work has chosen, between commands, as a look-up would. */
    public void expireSome(long ref) {
        try {
            live(open(ref));
        } finally {
            keyspace.settle();
        }
    }

    @Nullable
    Entry stored(Slice key) {
        return stored(keyspace.hash(key), key);
    }

    /** Takes a key out of the table, with no word to listeners. A big value that a snapshot needs goes to it. */
    void remove(Entry entry) {
        boolean pinned = keyspace.isPinned(entry);
        if (!pinned) {
            keyspace.beforeChange(entry);
        }
        table.unlink(entry.record());
        try {
            if (pinned) {
                keyspace.handToSnapshot(entry);
            } else {
                keyspace.reclaimer().dispose(entry);
            }
        } finally {
            entry.detach();
        }
    }

    /**
     * Deletes a key that no command asked to delete. This is the only place where such a DEL enters the stream, and the
     * key goes whatever fails after that.
     */
    void emitAndRemove(Entry entry, Runnable announcement) {
        EffectStream effects = keyspace.effects();
        effects.reserve(entry.record().key().length() + EFFECT_FRAME_BYTES);
        effects.beginUnit();
        effects.add(index).word(DEL).word(entry.record().key());
        effects.endUnit();
        try {
            announcement.run();
        } finally {
            remove(entry);
        }
    }

    Table exchange(Table other) {
        Table old = table;
        table = other;
        return old;
    }

    private @Nullable Entry stored(long hash, Slice key) {
        Entry spare = entries.spare();
        return table.find(hash, key, spare.record()) ? entries.open(spare, this) : null;
    }

    private Entry open(long ref) {
        Entry spare = entries.spare();
        spare.record().bind(ref);
        return entries.open(spare, this);
    }

    /** The old value goes only once there is memory for the new. */
    private Entry insert(@Nullable Entry old, long hash, Slice key, int kind, Slice payload, long deadlineMs) {
        long ref = table.prepare(key, payload, deadlineMs);
        if (old != null && old.isAttached()) {
            remove(old);
        }
        Entry spare = entries.spare();
        table.insert(ref, hash, key, kind, payload, deadlineMs, spare.record());
        spare.record().stamp(keyspace.stamps().initial());
        return entries.open(spare, this);
    }

    /** Applies expiry: the entry, unless it is to count as gone. */
    private @Nullable Entry live(@Nullable Entry entry) {
        if (entry == null) {
            return null;
        }
        ExpiryPermissions rules = keyspace.rules();
        if (entry.record().isExpiredAt(keyspace.clock().nowMs()) && rules.hidesExpired()) {
            if (rules.mayDelete() || rules.mustDeleteHidden()) {
                retire(entry, KeyEvent.EXPIRED);
            }
            return null;
        }
        // A later look-up in the same command must leave alone what the first one returned.
        if (entry.isLinked() && entry.takeFirstLookUp()) {
            keyspace.fieldReaper().onLookUp(this, entry);
            return entry.isAttached() ? entry : null;
        }
        return entry;
    }

    private void retire(Entry entry, KeyEvent cause) {
        emitAndRemove(
                entry, () -> keyspace.announceRetirement(this, entry.record().key(), cause));
    }

    private @Nullable Entry counted(Slice key, @Nullable Entry entry) {
        keyspace.countRead(this, key, entry);
        return entry;
    }

    private @Nullable Value use(@Nullable Entry entry) {
        if (entry == null) {
            return null;
        }
        keyspace.stamps().touch(entry.record());
        return entry.value();
    }
}
