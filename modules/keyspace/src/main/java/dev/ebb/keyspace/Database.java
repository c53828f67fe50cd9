package dev.ebb.keyspace;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.memory.Account;
import dev.ebb.keyspace.slots.SlotAccess;
import dev.ebb.keyspace.store.Extension;
import dev.ebb.keyspace.store.KeyRecord;
import dev.ebb.keyspace.store.SlotCensus;
import dev.ebb.keyspace.store.Table;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.agrona.collections.LongArrayList;
import org.jspecify.annotations.Nullable;

/**
 * One numbered database, as commands use it. Every look-up applies expiry first, and a value can be changed only if it
 * came from {@link #edit}, {@link #create} or {@link #put}, which name the event that listeners will hear. A value is good
 * until the innermost {@link Scope} closes.
 */
public final class Database {
    public static final long NO_DEADLINE = KeyRecord.NO_DEADLINE;

    /** For {@link #put}: leave the key whatever deadline it has. */
    public static final long KEEP_DEADLINE = -2;

    private static final Slice EMPTY = new Slice();

    private final int index;
    private final Scopes scopes;
    private final LazyExpiry expiry;
    private final ExpiryStreams expiryStreams;
    private final DefaultTtls defaultTtls;
    private final Deleter deleter;
    private final Reaper reaper;
    private final Changes changes;
    private final ChangeGuard snapshot;
    private final KeyUsage usage;
    private final Extensions extensions;
    private final SlotAccess slots;
    private final int packedStringBytes;
    private Table table;

    Database(
            int index,
            Table table,
            Scopes scopes,
            LazyExpiry expiry,
            ExpiryStreams expiryStreams,
            DefaultTtls defaultTtls,
            Deleter deleter,
            Reaper reaper,
            Changes changes,
            ChangeGuard snapshot,
            KeyUsage usage,
            Extensions extensions,
            SlotAccess slots,
            Packing packing) {
        this.index = index;
        this.table = table;
        this.scopes = scopes;
        this.expiry = expiry;
        this.expiryStreams = expiryStreams;
        this.defaultTtls = defaultTtls;
        this.deleter = deleter;
        this.reaper = reaper;
        this.changes = changes;
        this.snapshot = snapshot;
        this.usage = usage;
        this.extensions = extensions;
        this.slots = slots;
        packedStringBytes = packing.stringBytes;
    }

    public int index() {
        return index;
    }

    /** Counts expired keys that are still stored. */
    public long size() {
        return table.size();
    }

    /** The size that clients are told: it leaves out the keys that a shard {@linkplain SlotAccess hides}. */
    public long visibleSize() {
        return size() - table.countIn(slots.hidden(), SlotCensus::keys);
    }

    /** For expiry, eviction, compaction and snapshots. Commands have no use for it. */
    public Table table() {
        return table;
    }

    /** Whether the key is stored, expired or not. Asking changes nothing. */
    public boolean holds(Slice key) {
        return table.contains(key);
    }

    /** Whether the key is stored as a lock, expired or not. Asking changes nothing. */
    public boolean holdsLock(Slice key) {
        KeyRecord record = table.probe(key);
        return record != null && record.isLock();
    }

    /** Whether the key holds a value of another type, and is not past its deadline. Asking changes nothing. */
    public boolean holdsOtherThan(ValueType<?> type, Slice key, long nowMs) {
        KeyRecord record = table.probe(key);
        return record != null && record.typeId() != type.id() && !record.isExpiredAt(nowMs);
    }

    /** Looks a key up for reading, which counts as a use. */
    public @Nullable Value find(Slice key) {
        return use(counted(key, expiry.liveOrHidden(stored(key))));
    }

    /** Looks a key up for its metadata, which doesn't save it from eviction. */
    public @Nullable Value peek(Slice key) {
        Entry entry = counted(key, expiry.liveOrHidden(stored(key)));
        return entry == null ? null : entry.value();
    }

    /** Looks a key up without leaving a trace in its recency or in the statistics. */
    public @Nullable Value inspect(Slice key) {
        Entry entry = expiry.liveOrHidden(stored(key));
        return entry == null ? null : entry.value();
    }

    /** Looks a key up in order to change it. Listeners hear of the event only if it does change. */
    public @Nullable Value edit(Slice key, KeyEvent event) {
        Entry entry = expiry.live(stored(key));
        if (entry != null) {
            defaultTtls.beforeEdit(entry);
            entry.editAs(event);
        }
        return use(entry);
    }

    /** Makes an empty value with no deadline, in place of any other. If it is left empty, the key goes. */
    public <V extends Value> V create(Slice key, ValueType<V> type, KeyEvent event) {
        return type.valueClass().cast(put(key, type, EMPTY, NO_DEADLINE, event));
    }

    /** Stores a string, or a packed collection, in place of any other. */
    public Value put(Slice key, ValueType<?> type, Slice payload, long deadlineMs, KeyEvent event) {
        long hash = table.hashOf(key);
        Entry old = stored(hash, key);
        boolean replaces = expiry.live(old) != null;
        long keptDeadlineMs = old != null && replaces ? old.record().deadlineMs() : NO_DEADLINE;
        long newDeadlineMs =
                defaultTtls.deadlineFor(this, key, deadlineMs == KEEP_DEADLINE ? keptDeadlineMs : deadlineMs);
        noteDeadline(key, null, deadlineMs);
        if (payload.length() > packedStringBytes && type.isString()) {
            return putLongString(replaces ? old : null, hash, key, payload, newDeadlineMs, event);
        }
        if (old != null && replaces && !old.isLinked() && !snapshot.pins(old)) {
            old.editAs(event);
            old.reshape(payload.length(), 0, newDeadlineMs);
            old.record().kind(type.id());
            old.write(0, payload);
            return requireNonNull(use(old));
        }
        Entry entry = insert(old, hash, key, type.id(), payload, newDeadlineMs);
        markInserted(entry, event, !replaces);
        return entry.value();
    }

    /** Sets or, with {@link #NO_DEADLINE}, clears the deadline of a value from any look-up. */
    public void setDeadline(Value value, long deadlineMs, KeyEvent event) {
        Entry entry = value.entry;
        noteDeadline(value.key(), null, deadlineMs);
        long newDeadlineMs = defaultTtls.deadlineFor(this, value.key(), deadlineMs);
        entry.editAs(event);
        entry.setDeadline(newDeadlineMs);
    }

    /** Makes a string from any look-up a lock, which it stays until anything but its deadline changes. */
    public void lock(Value string, long token) {
        string.entry.editAs(KeyEvent.QUIET);
        string.entry.setLock(token, string.deadlineMs());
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
        announce(value.key(), event, false);
        remove(value.entry);
    }

    /** Gives a value, with its deadline, to another name or database, in place of any other there, and returns it there. */
    public Value move(Value value, KeyEvent leaving, Database target, Slice newKey, KeyEvent arriving) {
        Entry source = value.entry;
        KeyRecord record = source.record();
        long hash = table.hashOf(newKey);
        Entry old = target.stored(hash, newKey);
        if (source.equals(old)) {
            return value;
        }
        source.announce();
        snapshot.beforeChange(source);
        expiry.live(old);
        expiry.noteDeadlines(target.table, newKey, source);

        long fieldsDueMs = table.fieldsDueMs(record);
        if (fieldsDueMs != NO_DEADLINE) {
            target.table.fieldDeadlines().reserve();
        }
        long deadlineMs = defaultTtls.deadlineFor(target, newKey, record.deadlineMs());
        Entry moved = target.add(hash, newKey, record.kind(), record.payload(), deadlineMs);
        target.table.scheduleFields(moved.record(), fieldsDueMs);
        target.replace(old, moved);
        usage.stampNew(target, hash, moved.record());
        if (!isStaging()) {
            usage.stampMoved(record, moved.record());
        }
        announce(record.key(), leaving, false);
        table.account().transfer(source.ownedBytes(), target.table.account());
        table.unlink(record);
        table.account().free(record.ref());
        source.detach();
        markInserted(moved, arriving, true);
        return moved.value();
    }

    /**
     * Visits about so many keys, each in a scope of its own, and applies expiry to them. It skips those that a shard hides.
     *
     * @return the cursor to go on from, 0 at the end
     */
    public long scan(long cursor, int count, Consumer<Value> visitor) {
        return scan(cursor, count, key -> true, visitor);
    }

    /** The same, but it passes over the keys that are not wanted without opening them. */
    public long scan(long cursor, int count, Predicate<Slice> wanted, Consumer<Value> visitor) {
        KeyRecord record = new KeyRecord(table.account().memory());
        LongArrayList refs = new LongArrayList();
        expiryStreams.expireOverdueStreams(this);
        long next = table.scan(cursor, count, refs::addLong);
        long[] found = refs.toLongArray();
        table.account().memory().touch(found, found.length);
        for (long ref : found) {
            Slice key = record.bind(ref).key();
            if (!wanted.test(key) || slots.isHidden(key)) {
                continue;
            }
            try (Scope scope = scopes.open(false)) {
                Entry entry = expiry.liveOrHidden(open(ref));
                if (entry != null) {
                    visitor.accept(entry.value());
                }
            }
        }
        return next;
    }

    public @Nullable Value randomValue() {
        return RandomKeys.draw(this, reaper, slots);
    }

    /** Whether a change to the key should wait for a snapshot to save its big value. The snapshot then saves it next. */
    public boolean mustWaitForSnapshot(Slice key) {
        try (Scope scope = scopes.open(false)) {
            Entry entry = stored(key);
            if (entry != null && expiryStreams.isOwedEntryFor(entry) && expiryStreams.mustWaitToExpire(this, key)) {
                return true;
            }
            if (entry == null || !snapshot.pins(entry)) {
                return false;
            }
            snapshot.hurry(entry);
            return true;
        }
    }

    boolean isStaging() {
        return index == Staging.INDEX;
    }

    KeyUsage usage() {
        return usage;
    }

    LazyExpiry expiry() {
        return expiry;
    }

    @Nullable
    Entry stored(Slice key) {
        return stored(table.hashOf(key), key);
    }

    Entry open(long ref) {
        Entry spare = scopes.spare();
        spare.record().bind(ref);
        return scopes.keep(spare, this);
    }

    /**
     * Listeners hear of a new key even if it replaces another, as with {@link #move}. If memory runs out halfway through a
     * linked value, the key is left absent and they hear nothing.
     */
    void copy(Entry source, Slice newKey, KeyEvent event) {
        KeyRecord record = source.record();
        long hash = table.hashOf(newKey);
        Entry old = stored(hash, newKey);
        expiry.live(old);
        expiry.noteDeadlines(table, newKey, source);
        Slice payload = source.isLinked() ? EMPTY : record.payload();
        long deadlineMs = defaultTtls.deadlineFor(this, newKey, record.deadlineMs());
        Entry copy = replace(old, add(hash, newKey, record.typeId(), payload, deadlineMs));
        usage.stampNew(this, hash, copy.record());
        markInserted(copy, event, true);
        if (source.isLinked()) {
            try {
                copy.value().copyLinked(source.value());
            } catch (MemoryExhaustedException | OutOfMemoryError e) {
                remove(copy);
                throw e;
            }
        }
    }

    /** Takes a key out, with no word to listeners. */
    void remove(Entry entry) {
        deleter.remove(entry);
    }

    void beginChange(Entry entry) {
        defaultTtls.noteChange(entry);
        snapshot.beforeChange(entry);
        scopes.noteChanged(entry);
    }

    void noteMoved(Entry entry, long oldRef) {
        scopes.noteMoved(entry, oldRef);
    }

    void noteDeadline(Slice key, @Nullable Slice field, long deadlineMs) {
        if (!isStaging()) {
            expiry.noteDeadline(table, key, field, deadlineMs);
        }
    }

    /** A staged value may yet be refused, so whoever publishes it notes its extensions. */
    void noteExtension(Extension extension) {
        if (!isStaging()) {
            extensions.noteUse(extension);
        }
    }

    void announce(Slice key, KeyEvent event, boolean isNew) {
        changes.announce(this, key, event, isNew);
    }

    Table exchange(Table other) {
        Table old = table;
        table = other;
        return old;
    }

    private @Nullable Entry stored(long hash, Slice key) {
        Entry spare = scopes.spare();
        return table.find(hash, key, spare.record()) ? scopes.keep(spare, this) : null;
    }

    /** Overwrites the old string's block if that has the right size, which spares mapping and clearing a new one. */
    private Value putLongString(
            @Nullable Entry old, long hash, Slice key, Slice bytes, long deadlineMs, KeyEvent event) {
        if (old != null && old.type().isString() && LongString.suits(old, bytes.length()) && !snapshot.pins(old)) {
            old.editAs(event);
            old.reshape(old.record().payloadLength(), old.record().payloadLength(), deadlineMs);
            LongString.overwrite(old, bytes);
            return requireNonNull(use(old));
        }
        Account account = table.account();
        long block = LongString.create(account, bytes.length(), bytes);
        Entry entry;
        try {
            Slice link = Entry.linkTo(block, account.memory().sizeOf(block));
            entry = insert(old, hash, key, ValueType.STRING_ID | KeyRecord.LINKED, link, deadlineMs);
        } catch (MemoryExhaustedException e) {
            account.free(block);
            throw e;
        }
        markInserted(entry, event, old == null);
        return entry.value();
    }

    private Entry insert(@Nullable Entry old, long hash, Slice key, int kind, Slice payload, long deadlineMs) {
        Entry added = add(hash, key, kind, payload, deadlineMs);
        if (old != null && old.isAttached()) {
            usage.stampReplacement(old.record().stamp(), added.record());
        } else {
            usage.stampNew(this, hash, added.record());
        }
        return replace(old, added);
    }

    /**
     * Makes a record with no stamp, beside any that the key has. It stays in a spare entry until it is passed to {@link
     * #replace}.
     */
    private Entry add(long hash, Slice key, int kind, Slice payload, long deadlineMs) {
        Entry spare = scopes.spare();
        table.insert(table.prepare(key, payload, deadlineMs), hash, key, kind, payload, deadlineMs, spare.record());
        return spare;
    }

    /**
     * The old value goes only once the new one is in every index. Removing it first could free the room that was reserved
     * there, and a failure to get that back would lose the key.
     */
    private Entry replace(@Nullable Entry old, Entry added) {
        if (old != null && old.isAttached()) {
            remove(old);
        }
        return scopes.keep(added, this);
    }

    private void markInserted(Entry entry, KeyEvent event, boolean isNew) {
        entry.markInserted(event, isNew);
        scopes.noteChanged(entry);
    }

    private @Nullable Entry counted(Slice key, @Nullable Entry entry) {
        usage.countRead(this, key, entry);
        return entry;
    }

    private @Nullable Value use(@Nullable Entry entry) {
        if (entry == null) {
            return null;
        }
        usage.touch(entry.record());
        return entry.value();
    }
}
