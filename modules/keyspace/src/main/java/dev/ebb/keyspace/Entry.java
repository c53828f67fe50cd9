package dev.ebb.keyspace;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.bytes.OffHeap;
import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.index.DistinctNames;
import dev.ebb.keyspace.memory.Account;
import dev.ebb.keyspace.memory.Allocator;
import dev.ebb.keyspace.memory.Memory;
import dev.ebb.keyspace.memory.SizeClasses;
import dev.ebb.keyspace.store.Extension;
import dev.ebb.keyspace.store.KeyRecord;
import dev.ebb.keyspace.store.Table;
import java.util.Objects;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * One key, open in a {@link Scope}: the storage behind a {@link Value}.
 *
 * <p>A small value is <em>packed</em> into the record's payload. A large one is <em>linked</em>: it lives in blocks
 * that it allocates from this entry, and the payload holds only their total and the reference of the first, the root.
 */
public final class Entry implements Allocator {
    private static final int OWNED = 0;
    /** A reference takes the first five of these eight bytes. */
    private static final int ROOT = 8;
    /** The length of a linked payload. Its last five bytes belong to the table; see {@link KeyRecord#link}. */
    private static final int LINK_BYTES = 20;

    /** Whatever is done to a packed value up to this size takes a few microseconds at most. */
    private static final int SMALL_BYTES = 8192;

    private final ValueContext context;
    private final KeyRecord record;
    private final @Nullable Value[] views = new Value[ValueType.MAX_TYPES];
    private @Nullable Table table;
    private @Nullable Account account;
    private @Nullable Database database;
    private @Nullable KeyEvent event;
    private long ownedBytes;
    private int rank;
    private boolean changed;
    private boolean created;
    private boolean lookedUp;

    Entry(ValueContext context) {
        this.context = context;
        this.record = new KeyRecord(context.memory);
    }

    /** Points at a record for reading, saving or moving it, with no look-up and no right to change it. */
    public Entry bind(Table owner, long ref) {
        record.bind(ref);
        attach(owner, null);
        return this;
    }

    public KeyRecord record() {
        return record;
    }

    public Table table() {
        return requireNonNull(table, "the key is gone");
    }

    public Packing packing() {
        return context.packing;
    }

    /** For choices that clients see. */
    public RandomGenerator random() {
        return context.random;
    }

    /** For the salt of an index. Nothing drawn from it may be shown to a client. */
    public RandomGenerator secrets() {
        return context.secrets;
    }

    public long hashOf(Slice bytes) {
        return context.hasher.of(bytes);
    }

    public ValueType<?> type() {
        return context.type(record.typeId());
    }

    public Value value() {
        Value view = views[record.typeId()];
        if (view == null) {
            view = type().viewFactory().apply(this);
            views[record.typeId()] = view;
        }
        return view;
    }

    /**
     * Every change starts here. A snapshot gets the old value now, and listeners hear of the change when the scope closes.
     * A lock becomes a plain key.
     */
    public void beginChange() {
        if (!changed) {
            noteChange();
            record.unlock();
        }
    }

    /** Fields whose deadline is before this time count as gone. */
    public long hiddenBeforeMs() {
        return context.permissions.hidesExpired() ? context.clock.nowMs() : 0;
    }

    /** Like {@link #hiddenBeforeMs} if a read has looked the key up. A write or a snapshot gets 0, which hides nothing. */
    public long hiddenFromReadBeforeMs() {
        return database == null || context.permissions.mustDeleteHidden() ? 0 : hiddenBeforeMs();
    }

    /** Lets a read that is slowed by hidden fields delete up to so many of them, where it may. */
    public void expireMoreFields(long count) {
        database().expiry().expireMoreFields(this, count);
    }

    /** Must be called on meeting a hidden field. For a write it deletes the field, and tells the stream first. */
    public void meetHiddenField(Slice field) {
        if (changed || context.permissions.mustDeleteHidden()) {
            database().expiry().expireField(this, field);
        }
    }

    /** Must be called before all fields are read. For a write it deletes the hidden ones in the same way. */
    public void beforeReadingAllFields() {
        if (isLinked() && context.permissions.mustDeleteHidden()) {
            database().expiry().expireAllFields(this);
        }
    }

    /** Must be called before a field is given a deadline. */
    public void beforeFieldDeadline(Slice field, long deadlineMs) {
        database().noteDeadline(record.key(), field, deadlineMs);
    }

    /** A linked value must call this whenever it starts or stops holding an extension, and before it is unlinked. */
    public void setHolding(Extension extension, boolean holds) {
        table().setHolding(record, extension, holds);
        if (holds) {
            database().noteExtension(extension);
        }
    }

    /** A packed value's bytes. The view is reused. */
    public Slice payload() {
        return record.payload();
    }

    public void write(int at, Slice bytes) {
        beginChange();
        Objects.checkFromIndexSize(at, bytes.length(), record.payloadLength());
        bytes.copyTo(record.buffer(), record.payloadAt() + at);
    }

    public void setPayload(Slice bytes) {
        reshape(bytes.length(), 0, record.deadlineMs());
        write(0, bytes);
    }

    /** Replaces part of the payload by a gap of another length, for the caller to {@link #write} into. */
    public void splice(int at, int removedBytes, int insertedBytes) {
        beginChange();
        int tail = at + removedBytes;
        int tailLength = record.payloadLength() - tail;
        int length = at + insertedBytes + tailLength;
        if (insertedBytes > removedBytes) {
            reshape(length, record.payloadLength(), record.deadlineMs());
        }
        OffHeap buffer = record.buffer();
        buffer.put(record.payloadAt() + at + insertedBytes, buffer, record.payloadAt() + tail, tailLength);
        reshape(length, length, record.deadlineMs());
    }

    public DistinctNames newDistinctNames() {
        return new DistinctNames(context.hasher);
    }

    public boolean isLinked() {
        return record.isLinked();
    }

    /** Makes the value linked, once its blocks have been built. The packed bytes are dropped. */
    public void link(long root) {
        reshape(LINK_BYTES, 0, record.deadlineMs());
        record.link();
        record.buffer().putLong(record.payloadAt() + OWNED, ownedBytes);
        root(root);
    }

    /** The payload of a new record whose value is one block. */
    static Slice linkTo(long root, int ownedBytes) {
        byte[] link = new byte[LINK_BYTES];
        OffHeap.putLongIn(link, OWNED, ownedBytes);
        OffHeap.putLongIn(link, ROOT, root);
        return Slice.of(link);
    }

    /** Makes a linked value packed again. Its blocks are the caller's to free. */
    public void unlink(Slice payload) {
        setPayload(payload);
        record.kind(record.typeId());
    }

    public long root() {
        return record.buffer().getLong(record.payloadAt() + ROOT) & Memory.REF_MASK;
    }

    /** Follows a root that has moved. */
    public void root(long root) {
        int at = record.payloadAt() + ROOT;
        record.buffer().putLong(at, (record.buffer().getLong(at) & ~Memory.REF_MASK) | root);
    }

    @Override
    public Memory memory() {
        return context.memory;
    }

    @Override
    public long allocate(int bytes) {
        long ref = account().allocate(bytes);
        own(SizeClasses.round(bytes));
        return ref;
    }

    @Override
    public void free(long ref) {
        own(-memory().sizeOf(ref));
        account().free(ref);
    }

    /** Lets compaction move a piece of the key; see {@link Value#relocateSome}. */
    public long relocateSome(long cursor) {
        table().relocate(record);
        return isLinked() ? value().relocateSome(cursor) : 0;
    }

    long memoryBytes() {
        return memory().sizeOf(record.ref()) + ownedBytes;
    }

    /** The stored deadline of a field or, with null, of the key. One that is not there has none. */
    long deadlineMs(@Nullable Slice field) {
        if (field == null) {
            return record.deadlineMs();
        }
        return table().fieldsDueMs(record) == Database.NO_DEADLINE
                ? Database.NO_DEADLINE
                : value().expiringFields().deadlineMs(field);
    }

    boolean isBig() {
        return memoryBytes() > context.bigValueBytes;
    }

    Database database() {
        return requireNonNull(database, "the key was not looked up");
    }

    /**
     * This entry's position in the stack of open entries, from which {@link Scopes} can tell which scope it belongs to.
     */
    int rank() {
        return rank;
    }

    void openIn(Database owner, int openCount) {
        attach(owner.table(), owner);
        rank = openCount;
        noteSize(ownedBytes + record.payloadLength());
    }

    long ownedBytes() {
        return ownedBytes;
    }

    /** Takes on a block that was allocated from its {@link #account}. */
    void adopt(long ref) {
        own(memory().sizeOf(ref));
    }

    Account account() {
        return requireNonNull(account);
    }

    /** Takes on the record that the view has just been bound to. */
    private void attach(Table owner, @Nullable Database openIn) {
        table = owner;
        account = owner.account();
        database = openIn;
        lookedUp = false;
        event = null;
        changed = false;
        created = false;
        ownedBytes = record.isLinked() ? record.buffer().getLong(record.payloadAt() + OWNED) : 0;
    }

    /**
     * Returns true for the key's first look-up in a scope. Only that one may delete expired fields, since a later one
     * would change a value that the command is already using.
     */
    boolean takeFirstLookUp() {
        boolean first = !lookedUp;
        lookedUp = true;
        return first;
    }

    void editAs(KeyEvent next) {
        announce();
        event = next;
    }

    /** For a record that has just been inserted. It replaces an older one unless it is new. */
    void markInserted(KeyEvent cause, boolean isNew) {
        event = cause;
        created = isNew;
        changed = true;
    }

    void reshape(int payloadLength, int keptBytes, long deadlineMs) {
        beginChange();
        noteSize(payloadLength);
        long oldRef = record.ref();
        table().reshape(record, payloadLength, keptBytes, deadlineMs);
        if (record.ref() != oldRef) {
            database().noteMoved(this, oldRef);
        }
    }

    void setDeadline(long deadlineMs) {
        if (record.isLock()) {
            setLock(record.lockToken(), deadlineMs);
        } else {
            reshape(record.payloadLength(), record.payloadLength(), deadlineMs);
        }
    }

    /**
     * The one change that leaves a key a lock. It is announced at once, so that a later change in the same scope begins
     * anew, and unlocks the key.
     */
    void setLock(long token, long deadlineMs) {
        noteChange();
        long oldRef = record.ref();
        try {
            table().reshape(record, record.payloadLength(), record.payloadLength(), deadlineMs);
            table().lock(record, token);
        } finally {
            database().noteMoved(this, oldRef);
            announce();
        }
    }

    /** Tells the listener what has been done to the key since it last heard. */
    void announce() {
        if (changed) {
            changed = false;
            database().announce(record.key(), requireNonNull(event), created);
            created = false;
        }
    }

    /** Ends the scope's work on a changed key. One that was made but never filled vanishes unannounced. */
    void finishChange() {
        if (table == null) {
            return;
        }
        boolean spent = value().isSpent();
        if (spent && created) {
            changed = false;
            database().remove(this);
        } else if (spent) {
            database().delete(value(), KeyEvent.DEL);
        } else {
            announce();
        }
    }

    void detach() {
        table = null;
        event = null;
        changed = false;
    }

    boolean isAttached() {
        return table != null;
    }

    /** Hands the bytes of an unlinked key to an account of their own, to wait for the reclaimer. */
    void doom() {
        Account doomed = new Account(memory());
        doomed.doom();
        account().transfer(memoryBytes(), doomed);
        account = doomed;
    }

    /** Frees a piece of an unlinked key, and returns whether all of it is gone. */
    boolean disposeSome() {
        if (isLinked() && !value().disposeSome()) {
            return false;
        }
        if (ownedBytes != 0) {
            throw new IllegalStateException("a freed " + type().name() + " still owns " + ownedBytes + " bytes");
        }
        account().free(record.ref());
        return true;
    }

    private void noteChange() {
        if (event == null) {
            throw new IllegalStateException("a key that was opened for reading is being changed");
        }
        database().beginChange(this);
        changed = true;
    }

    private void noteSize(long bytes) {
        if (bytes > SMALL_BYTES) {
            context.hasMetLargeValue = true;
        }
    }

    private void own(long difference) {
        ownedBytes += difference;
        noteSize(ownedBytes);
        if (isLinked()) {
            record.buffer().putLong(record.payloadAt() + OWNED, ownedBytes);
        }
    }
}
