package dev.ebb.keyspace.store;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.slots.HashSlots;
import dev.ebb.base.slots.SlotSet;
import dev.ebb.keyspace.index.DeadlineHeap;
import dev.ebb.keyspace.index.HashIndex;
import dev.ebb.keyspace.index.SeededHash;
import dev.ebb.keyspace.memory.Account;
import dev.ebb.keyspace.memory.Memory;
import dev.ebb.keyspace.slots.SlotCounts;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * The records of one database, with their indexes. FLUSHDB and SWAPDB exchange whole tables.
 *
 * <p>Invariants:
 *
 * <ul>
 *   <li>Every record is in the index, which finds it by its key.
 *   <li>A record is in the heap of deadlines exactly if it has one, under a bound that is no later.
 *   <li>A collection is in the heap of field deadlines exactly if a field or member has one, under the earliest.
 *   <li>Each {@link Extension} is counted once for each record that holds it.
 *   <li>Outside a snapshot, every record's mark equals the table's.
 * </ul>
 *
 * <p>A change takes the memory that it needs before it does anything else, so one that fails leaves no trace.
 */
public final class Table {
    private static final int NO_SNAPSHOT = -1;

    // The three headers share a block. These count its 8-byte words.
    private static final int DEADLINES_WORD = HashIndex.HEADER_BYTES / Long.BYTES;
    private static final int FIELDS_WORD = DEADLINES_WORD + DeadlineHeap.HEADER_BYTES / Long.BYTES;

    private final SeededHash hasher;
    private final Account account;
    private final HashIndex index;
    private final DeadlineHeap deadlines;
    private final DeadlineHeap fieldDeadlines;
    private final LocalDeadlines localDeadlines;
    private final DeadlineFloor.Kinds floors;
    private final RandomGenerator random;
    private final KeyRecord probe;
    private final RecentRecords recent = new RecentRecords();
    private final long[] extensionHolders = new long[Extension.values().length];
    /** Only a shard has one. */
    private @Nullable SlotCensus census;

    private long header;
    private boolean mark;
    private int snapshotDatabase = NO_SNAPSHOT;

    /**
     * @param secrets gives the index its salt
     * @param random chooses the samples
     */
    public Table(
            Memory memory,
            SeededHash hasher,
            RandomGenerator secrets,
            RandomGenerator random,
            DeadlineFloor.Kinds floors) {
        this.floors = floors;
        this.hasher = hasher;
        this.random = random;
        localDeadlines = new LocalDeadlines(
                memory, floors.local(), () -> new Table(memory, hasher, secrets, random, new DeadlineFloor.Kinds()));
        account = new Account(memory);
        probe = new KeyRecord(memory);
        header = account.allocate(HashIndex.HEADER_BYTES + 2 * DeadlineHeap.HEADER_BYTES);
        KeyRecord rehashed = new KeyRecord(memory);
        index = new HashIndex(account, ref -> hashOf(rehashed.bind(ref))).create(header, secrets);
        deadlines = new DeadlineHeap(account, (ref, place) -> KeyRecord.place(memory, ref, place))
                .create(header + DEADLINES_WORD);
        KeyRecord placed = new KeyRecord(memory);
        fieldDeadlines = new DeadlineHeap(
                        account, (ref, place) -> placed.bind(ref).fieldsPlace(place))
                .create(header + FIELDS_WORD);
    }

    public Account account() {
        return account;
    }

    /** Counts expired keys too. */
    public long size() {
        return index.size();
    }

    /** From now on it counts its records by hash slot. It must be empty. */
    public void countBySlot() {
        census = new SlotCensus();
    }

    /** It must have been told to {@link #countBySlot}. */
    public SlotCensus census() {
        return requireNonNull(census);
    }

    /** One of the counts of the census for these slots, or 0 if it has no census. Asking for the same slots again is free. */
    public long countIn(SlotSet slots, Function<SlotCensus, SlotCounts> counts) {
        return census == null ? 0 : counts.apply(census).runningSum(slots);
    }

    public long sizeOfSlot(int slot) {
        return census().keys().of(slot);
    }

    public long sizeOf(SlotSet slots) {
        return census().keys().sum(slots);
    }

    /** Makes room for so many keys, if there are none yet. */
    public void expect(long keys) {
        index.expect(keys);
    }

    /** Makes room for so many keys in all. It takes time in proportion to their number. */
    public void growFor(long keys) {
        index.growFor(keys);
    }

    /** Gives back the room that was made for keys which have not come. */
    public void shrinkToFit() {
        index.shrinkToFit();
    }

    /**
     * Visits about so many records. One that is present throughout a scan is visited at least once.
     *
     * @param cursor 0 to start
     * @param visitor must not insert or remove
     * @return the cursor to go on from, 0 at the end
     */
    public long scan(long cursor, int count, LongConsumer visitor) {
        return index.scan(cursor, count, visitor);
    }

    /** The cursor from which a scan for 0 records visits just those that may have this hash. Its low 48 bits suffice. */
    public long cursorAt(long hash) {
        return index.cursorAt(hash);
    }

    /** A record chosen evenly. The table must not be empty. */
    public long randomRef() {
        return index.random(random);
    }

    /** Whether a reference that was taken earlier is still that of a key with this hash. */
    public boolean contains(long hash, long ref) {
        return index.contains(hash, ref);
    }

    /** The memory that a search for this hash reads first, to warm the cache with. */
    public long searchStart(long hash) {
        return index.homeSlot(hash);
    }

    /** The record that a search for this hash compares first, or {@link Memory#NULL}. A search that comes soon starts there. */
    public long firstCandidate(long hash) {
        long slot = index.firstSlot(hash);
        long ref = slot == HashIndex.NONE ? Memory.NULL : index.refAt(slot);
        recent.put(hash, ref);
        return ref;
    }

    public LocalDeadlines localDeadlines() {
        return localDeadlines;
    }

    /** For sampling. Changes go through the table. */
    public DeadlineHeap deadlines() {
        return deadlines;
    }

    /** The hashes, sets and sorted sets that have fields or members with deadlines. Changes go through the table. */
    public DeadlineHeap fieldDeadlines() {
        return fieldDeadlines;
    }

    /** The earliest deadline among a record's fields, or {@link KeyRecord#NO_DEADLINE}. */
    public long fieldsDueMs(KeyRecord record) {
        int place = record.fieldsPlace();
        return place == KeyRecord.NO_PLACE ? KeyRecord.NO_DEADLINE : fieldDeadlines.boundAt(place);
    }

    /** Notes what {@link #fieldsDueMs} is to be. Only a linked record can have any. */
    public void scheduleFields(KeyRecord record, long dueMs) {
        int place = record.fieldsPlace();
        if (dueMs == fieldsDueMs(record)) {
            return;
        }
        if (dueMs != KeyRecord.NO_DEADLINE) {
            floors.fields().lowerTo(dueMs);
        }
        if (place == KeyRecord.NO_PLACE) {
            fieldDeadlines.add(record.ref(), dueMs);
            countInSlot(SlotCensus::withFieldDeadlines, record, 1);
        } else if (dueMs == KeyRecord.NO_DEADLINE) {
            fieldDeadlines.remove(place);
            countInSlot(SlotCensus::withFieldDeadlines, record, -1);
            record.fieldsPlace(KeyRecord.NO_PLACE);
        } else {
            fieldDeadlines.reschedule(place, dueMs);
        }
    }

    public boolean holds(Extension extension) {
        return countHolders(extension) > 0;
    }

    public long countHolders(Extension extension) {
        return extensionHolders[extension.ordinal()];
    }

    /** Notes whether a linked record holds an extension. That follows the value to another name or table. */
    public void setHolding(KeyRecord record, Extension extension, boolean holds) {
        if (holds != record.holds(extension)) {
            record.extensions(record.extensions() ^ extension.bit());
            countHolder(extension.bit(), holds ? 1 : -1);
        }
    }

    public long hashOf(KeyRecord record) {
        return hasher.of(record.key());
    }

    public long hashOf(Slice key) {
        return hasher.of(key);
    }

    /** Binds the view to the key's record, if there is one. */
    public boolean find(Slice key, KeyRecord record) {
        return find(hasher.of(key), key, record);
    }

    /** The same, for a caller that has the key's hash. */
    public boolean find(long hash, Slice key, KeyRecord record) {
        long guess = recent.get(hash);
        return (guess != Memory.NULL && record.bind(guess).hasKey(key)) || search(hash, key, record);
    }

    /** Whether the key has a record, expired or not. */
    public boolean contains(Slice key) {
        return find(key, probe);
    }

    /** The key's record, expired or not, or null. The view is reused. */
    public @Nullable KeyRecord probe(Slice key) {
        return find(key, probe) ? probe : null;
    }

    /** Takes the block for a record that {@link #insert} is to make. */
    public long prepare(Slice key, Slice payload, long deadlineMs) {
        reserveFor(deadlineMs);
        return account.allocate(KeyRecord.bytesFor(key.length(), payload.length(), deadlineMs));
    }

    /**
     * Adds a record in a block from {@link #prepare}, and binds the view to it. If the key has one already, that must be
     * unlinked before the next search.
     */
    public void insert(long ref, long hash, Slice key, int kind, Slice payload, long deadlineMs, KeyRecord record) {
        record.create(ref, kind, key, payload.length(), deadlineMs);
        record.mark(mark);
        payload.copyTo(record.buffer(), record.payloadAt());
        try {
            index.insert(hash, ref);
        } catch (MemoryExhaustedException e) {
            account.free(ref);
            throw e;
        }
        if (record.isLinked()) {
            adoptLink(record);
        }
        if (record.hasDeadline()) {
            deadlines.add(ref, deadlineMs);
            floors.keys().lowerTo(deadlineMs);
        }
        countInSlot(record, 1);
    }

    /** Gives a record another payload length or deadline, and keeps the payload's first bytes. It may move. */
    public void reshape(KeyRecord record, int payloadLength, int keptBytes, long deadlineMs) {
        long oldDeadlineMs = record.deadlineMs();
        if (payloadLength == record.payloadLength() && deadlineMs == oldDeadlineMs) {
            return;
        }
        if (oldDeadlineMs == KeyRecord.NO_DEADLINE) {
            reserveFor(deadlineMs);
        }
        int place = record.hasDeadline() ? record.place() : 0;
        if (record.suits(payloadLength, deadlineMs)) {
            record.writeHeader(payloadLength, deadlineMs);
        } else if (payloadLength < record.payloadLength() && deadlineMs == oldDeadlineMs) {
            shrink(record, payloadLength, keptBytes);
        } else {
            move(record, payloadLength, keptBytes, deadlineMs);
        }
        if (oldDeadlineMs == KeyRecord.NO_DEADLINE) {
            if (record.hasDeadline()) {
                deadlines.add(record.ref(), deadlineMs);
                countInSlot(SlotCensus::withDeadline, record, 1);
            }
        } else if (!record.hasDeadline()) {
            deadlines.remove(place);
            countInSlot(SlotCensus::withDeadline, record, -1);
        } else if (deadlineMs < oldDeadlineMs) {
            deadlines.reschedule(place, deadlineMs);
        }
        if (record.hasDeadline()) {
            floors.keys().lowerTo(deadlineMs);
        }
    }

    /** Makes a record a lock with this fencing token. It may move. */
    public void lock(KeyRecord record, long token) {
        if (!record.hasRoomForToken()) {
            move(record, record.payloadLength(), record.payloadLength(), record.deadlineMs(), KeyRecord.TOKEN_BYTES);
        }
        record.lock(token);
    }

    /** Takes a record out of the indexes. Its block is the caller's to free. */
    public void unlink(KeyRecord record) {
        recent.forgetAll();
        index.remove(hashOf(record), record.ref());
        if (record.hasDeadline()) {
            deadlines.remove(record.place());
        }
        scheduleFields(record, KeyRecord.NO_DEADLINE);
        countHolder(record.extensions(), -1);
        countInSlot(record, -1);
    }

    /** Corrects the heap's bound for a record whose deadline was put off. */
    public void tighten(KeyRecord record) {
        deadlines.reschedule(record.place(), record.deadlineMs());
    }

    /** Moves a record if compaction is emptying its region. */
    public void relocate(KeyRecord record) {
        if (account.memory().isEvacuating(record.ref())) {
            move(record, record.payloadLength(), record.payloadLength(), record.deadlineMs());
        }
    }

    /** Lets compaction move the part of the index that a scan from this cursor reads. */
    public void relocateIndex(long cursor) {
        index.relocate(cursor);
    }

    public void relocateHeader() {
        header = account.relocate(header);
        index.open(header);
        deadlines.open(header + DEADLINES_WORD);
        fieldDeadlines.open(header + FIELDS_WORD);
    }

    /** Frees a piece of the table, handing its records to the visitor to free. Returns whether all is gone. */
    public boolean disposeSome(LongConsumer visitor) {
        recent.forgetAll();
        if (!deadlines.disposeSome() || !fieldDeadlines.disposeSome() || !index.disposeSome(visitor)) {
            return false;
        }
        account.free(header);
        return true;
    }

    /** Makes every present record unsaved, and every later one saved. */
    public void beginSnapshot(int database) {
        snapshotDatabase = database;
        mark = !mark;
    }

    /** Every record must have been marked saved. */
    public void endSnapshot() {
        snapshotDatabase = NO_SNAPSHOT;
    }

    public boolean isInSnapshot() {
        return snapshotDatabase != NO_SNAPSHOT;
    }

    /** The database that this table was at the cut. */
    public int snapshotDatabase() {
        return snapshotDatabase;
    }

    public boolean isUnsaved(KeyRecord record) {
        return record.mark() != mark;
    }

    public void markSaved(KeyRecord record) {
        record.mark(mark);
    }

    /** A link that has come from another record brings its extensions, but not its place among the field deadlines. */
    private void adoptLink(KeyRecord record) {
        record.fieldsPlace(KeyRecord.NO_PLACE);
        countHolder(record.extensions(), 1);
    }

    private void countInSlot(KeyRecord record, int difference) {
        if (census != null) {
            int slot = HashSlots.of(record.key());
            census.keys().add(slot, difference);
            if (record.hasDeadline()) {
                census.withDeadline().add(slot, difference);
            }
        }
    }

    private void countInSlot(Function<SlotCensus, SlotCounts> counts, KeyRecord record, int difference) {
        if (census != null) {
            counts.apply(census).add(HashSlots.of(record.key()), difference);
        }
    }

    private void countHolder(int extensions, int difference) {
        for (int bits = extensions; bits != 0; bits &= bits - 1) {
            extensionHolders[Integer.numberOfTrailingZeros(bits)] += difference;
        }
    }

    private boolean search(long hash, Slice key, KeyRecord record) {
        for (long slot = index.firstSlot(hash); slot != HashIndex.NONE; slot = index.nextSlot(slot)) {
            if (record.bind(index.refAt(slot)).hasKey(key)) {
                return true;
            }
        }
        return false;
    }

    /** It must not fail: the caller has already closed the gap in the payload, and deletes go on when memory is gone. */
    private void shrink(KeyRecord record, int payloadLength, int keptBytes) {
        try {
            move(record, payloadLength, keptBytes, record.deadlineMs());
        } catch (MemoryExhaustedException e) {
            // The record stays in its block, which is now larger than it needs.
            record.writeHeader(payloadLength, record.deadlineMs());
        }
    }

    private void move(KeyRecord record, int payloadLength, int keptBytes, long deadlineMs) {
        move(record, payloadLength, keptBytes, deadlineMs, record.tokenBytes());
    }

    private void move(KeyRecord record, int payloadLength, int keptBytes, long deadlineMs, int tokenBytes) {
        recent.forgetAll();
        long oldRef = record.ref();
        int place = record.hasDeadline() ? record.place() : KeyRecord.NO_PLACE;
        int fieldsPlace = record.fieldsPlace();
        long ref = account.allocate(KeyRecord.bytesFor(record.key().length(), payloadLength, deadlineMs) + tokenBytes);
        record.moveTo(ref, payloadLength, keptBytes, deadlineMs);
        index.replace(hashOf(record), oldRef, ref);
        if (place != KeyRecord.NO_PLACE && record.hasDeadline()) {
            deadlines.replace(place, ref);
        }
        if (fieldsPlace != KeyRecord.NO_PLACE) {
            fieldDeadlines.replace(fieldsPlace, ref);
        }
        account.free(oldRef);
    }

    private void reserveFor(long deadlineMs) {
        if (deadlineMs != KeyRecord.NO_DEADLINE) {
            deadlines.reserve();
        }
    }
}
