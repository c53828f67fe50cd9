package dev.ebb.keyspace.store;

import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.memory.Memory;
import java.nio.ByteBuffer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The deadlines that clients have set in one table of a writable replica. The primary knows nothing of them and will
 * send no DEL, so the replica has to expire these keys and fields itself, and no others.
 *
 * <p>A note names a key, perhaps a field, and a deadline. It counts only while the key or field has that very deadline.
 * So nothing has to be done when a key is deleted or overwritten: its note is stale, and is dropped when it is next
 * checked. Every new note calls for two checks, which keeps the stale ones to about half.
 *
 * <p>The notes are the keys of a table of their own, made when the first is added. That keeps them off the Java heap
 * and in deadline order.
 *
 * <pre>
 * note  | deadline: 8 | has a field: 1 | key length: 4 | key | field |
 * </pre>
 */
public final class LocalDeadlines {
    /** A copy of a note. It has no field if the deadline is the key's own. */
    public record Note(Slice key, @Nullable Slice field, long deadlineMs) {}

    private static final int HEADER_BYTES = Long.BYTES + 1 + Integer.BYTES;
    private static final int CHECKS_PER_NOTE = 2;
    private static final Slice EMPTY = new Slice();

    private final Supplier<Table> tableFactory;
    private final DeadlineFloor floor;
    private final KeyRecord record;
    private @Nullable Table notes;
    private long checksOwed;

    LocalDeadlines(Memory memory, DeadlineFloor floor, Supplier<Table> tableFactory) {
        this.floor = floor;
        this.tableFactory = tableFactory;
        record = new KeyRecord(memory);
    }

    public boolean isEmpty() {
        return notes == null || notes.size() == 0;
    }

    public boolean contains(Slice key, @Nullable Slice field, long deadlineMs) {
        return notes != null && notes.find(encode(key, field, deadlineMs), record);
    }

    public void add(Slice key, @Nullable Slice field, long deadlineMs) {
        if (notes == null) {
            notes = tableFactory.get();
        }
        Slice name = encode(key, field, deadlineMs);
        if (!notes.contains(name)) {
            notes.insert(
                    notes.prepare(name, EMPTY, deadlineMs), notes.hashOf(name), name, 0, EMPTY, deadlineMs, record);
            checksOwed += CHECKS_PER_NOTE;
            // The checks that this note owes are due now, however far off its own deadline is.
            floor.lowerTo(0);
        }
    }

    public void remove(Slice key, @Nullable Slice field, long deadlineMs) {
        if (notes != null && contains(key, field, deadlineMs)) {
            notes.unlink(record);
            notes.account().free(record.ref());
        }
    }

    /** The earliest deadline, or the end of time if there is none. */
    public long earliestMs() {
        return notes == null ? Long.MAX_VALUE : notes.deadlines().earliestMs();
    }

    /** The next note to check: the earliest if that is due, or else a random one if a check is owed. */
    public @Nullable Note nextToCheck(long nowMs) {
        if (notes == null || notes.size() == 0) {
            checksOwed = 0;
            return null;
        }
        if (earliestMs() < nowMs) {
            return decode(notes.deadlines().refAt(0));
        }
        if (checksOwed == 0) {
            return null;
        }
        checksOwed--;
        return decode(notes.randomRef());
    }

    /** Forgets every note, and returns the table that held them, if any, for the caller to free. */
    public @Nullable Table takeAll() {
        Table taken = notes;
        notes = null;
        return taken;
    }

    private static Slice encode(Slice key, @Nullable Slice field, long deadlineMs) {
        Slice tail = field == null ? EMPTY : field;
        ByteBuffer bytes = ByteBuffer.allocate(HEADER_BYTES + key.length() + tail.length())
                .putLong(deadlineMs)
                .put((byte) (field == null ? 0 : 1))
                .putInt(key.length())
                .put(key.toBytes())
                .put(tail.toBytes());
        return new Slice().wrap(bytes.array(), 0, bytes.capacity());
    }

    private Note decode(long ref) {
        ByteBuffer bytes = ByteBuffer.wrap(record.bind(ref).key().toBytes());
        long deadlineMs = bytes.getLong();
        boolean hasField = bytes.get() != 0;
        int keyLength = bytes.getInt();
        Slice key = new Slice().wrap(bytes.array(), HEADER_BYTES, keyLength);
        Slice field = new Slice().wrap(bytes.array(), HEADER_BYTES + keyLength, bytes.remaining() - keyLength);
        return new Note(key, hasField ? field : null, deadlineMs);
    }
}
