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
        Entry entry = liveForChange(stored(key));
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
        boolean replaces = liveForChange(old) != null;
        long keptDeadlineMs = old != null && replaces ? old.record().deadlineMs() : NO_DEADLINE;
        long newDeadlineMs = deadlineMs == KEEP_DEADLINE ? keptDeadlineMs : deadlineMs;
        if (old != null && replaces && !old.isLinked()) {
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
        target.liveForChange(old);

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

    /** Deletes a record that background work has chosen, between commands, unless a snapshot needs it to wait. */
    public boolean retire(long ref, KeyEvent cause) {
        Entry entry = open(ref);
        boolean free = !keyspace.isPinned(entry);
        if (free) {
            retire(entry, cause);
        }
        keyspace.settle();
        return free;
    }

    /** Applies expiry to a record that background work has chosen, between commands, as a look-up would. */
    public void expireSome(long ref) {
        live(open(ref));
        keyspace.settle();
    }

    @Nullable
    Entry stored(Slice key) {
        return stored(keyspace.hash(key), key);
    }

    /** Takes a key out and frees it, with no word to listeners. */
    void remove(Entry entry) {
        keyspace.beforeChange(entry);
        table.unlink(entry.record());
        keyspace.reclaimer().dispose(entry);
        entry.detach();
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
        if (!isExpired(entry)) {
            return entry.isLinked() ? afterFieldExpiry(entry) : entry;
        }
        ExpiryPermissions rules = keyspace.rules();
        if (!rules.mayDelete()) {
            return rules.hidesExpired() ? null : entry;
        }
        if (keyspace.isPinned(entry)) {
            // The record waits for the snapshot, but whoever repeats this command must find the key gone as well.
            emitDelete(entry);
        } else {
            retire(entry, KeyEvent.EXPIRED);
        }
        return null;
    }

    /** Deletes some expired fields, and returns the entry unless it went with them. The value hides any that remain. */
    private @Nullable Entry afterFieldExpiry(Entry entry) {
        FieldReaper reaper = keyspace.fieldReaper();
        if (entry.takeFirstLookUp()
                && reaper.hasDueFields(entry)
                && keyspace.rules().mayDelete()
                && !keyspace.isPinned(entry)) {
            reaper.reapSome(this, entry);
        }
        return entry.isAttached() ? entry : null;
    }

    /** Like {@link #live}, for a name that is about to be written, and so cannot wait for a snapshot. */
    private @Nullable Entry liveForChange(@Nullable Entry entry) {
        if (entry != null && isExpired(entry) && keyspace.rules().mayDelete()) {
            keyspace.beforeChange(entry);
        }
        return live(entry);
    }

    private boolean isExpired(Entry entry) {
        return entry.record().isExpiredAt(keyspace.clock().nowMs());
    }

    private void retire(Entry entry, KeyEvent cause) {
        emitDelete(entry);
        keyspace.announceRetirement(this, entry.record().key(), cause);
        remove(entry);
    }

    private void emitDelete(Entry entry) {
        EffectStream effects = keyspace.effects();
        effects.beginUnit();
        effects.add(index).word(DEL).word(entry.record().key());
        effects.endUnit();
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
