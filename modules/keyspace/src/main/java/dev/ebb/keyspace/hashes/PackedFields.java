package dev.ebb.keyspace.hashes;

import dev.ebb.base.bytes.OffHeap;
import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.CacheLines;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.Entry;
import dev.ebb.keyspace.collections.Varints;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.function.ObjLongConsumer;

/**
 * The fields of a small hash, one after another in the order that they were added. A search reads only their
 * {@link FieldSlots}: stepping from field to field took 40% of an HSET among a hundred. The slots are in reverse order,
 * so a new field and its slot go into one gap. A new hash has no bytes at all.
 *
 * <pre>
 * hash   | count: 2 | first field ... last field | last slot ... first slot |
 * field  | size: 4, if its slot says LONG | 2 * name length + has deadline: varint | name | value | deadline: 6, if any |
 * </pre>
 *
 * <p>A handle is a field's index in its upper half, and its offset in the lower.
 */
final class PackedFields implements StoredFields {
    /** More than a field without a deadline takes beside its name and value, even with the count before it. */
    static final int MAX_OVERHEAD_BYTES = 16;

    private static final int COUNT_BYTES = Character.BYTES;
    private static final int DEADLINE_BYTES = Integer.BYTES + Character.BYTES;
    private static final long FIRST = handle(0, COUNT_BYTES);

    /** Past so many bytes of slots, the processor has noticed the pattern and prefetches. */
    private static final int MAX_WARMED_BYTES = 256;

    private final Entry entry;
    private final PackedBytes bytes;
    private final Slice probe = new Slice();
    private int count;

    PackedFields(Entry entry) {
        this.entry = entry;
        bytes = new PackedBytes(entry);
    }

    boolean isPresent() {
        return bytes.isPresent();
    }

    PackedFields open() {
        bytes.open();
        count = bytes.length() == 0 ? 0 : bytes.buffer().getChar(bytes.start());
        return this;
    }

    int bytes() {
        return bytes.length();
    }

    /** Fills a hash that is empty with the fields of one that has had deadlines. */
    void copyFrom(PackedFields source) {
        bytes.linkToCopyOf(source.bytes);
    }

    /**
     * Fills a hash that is empty with names and values, up to the first name that repeats. Returns how many elements it
     * took. The slots count from the end, so a search works while there is still a gap before them.
     */
    int fill(List<Slice> elements) {
        int total = COUNT_BYTES;
        for (int i = 0; i < elements.size(); i += 2) {
            total += sizeFor(elements.get(i), elements.get(i + 1), Database.NO_DEADLINE) + FieldSlots.BYTES;
        }
        bytes.splice(0, bytes.length(), total);
        long field = FIRST;
        for (int i = 0; i < elements.size(); i += 2) {
            Slice name = elements.get(i);
            Slice value = elements.get(i + 1);
            int tag = FieldSlots.tagOf(entry.hashOf(name));
            if (find(name, tag) != NONE) {
                break;
            }
            describe(field, tag, sizeFor(name, value, Database.NO_DEADLINE));
            write(field, name, value, Database.NO_DEADLINE);
            setCount(count + 1);
            field = next(field);
        }
        bytes.splice(offset(field), total - count * FieldSlots.BYTES - offset(field), 0);
        return 2 * count;
    }

    @Override
    public long size() {
        return count;
    }

    @Override
    public long find(Slice name) {
        return find(name, FieldSlots.tagOf(entry.hashOf(name)));
    }

    @Override
    public Slice name(long field, Slice view) {
        int at = headAt(field);
        int head = Varints.read(bytes.buffer(), at);
        return view.wrap(bytes.buffer(), at + Varints.width(head), head >>> 1);
    }

    @Override
    public Slice value(long field, Slice view) {
        int at = headAt(field);
        int head = Varints.read(bytes.buffer(), at);
        int valueAt = at + Varints.width(head) + (head >>> 1);
        return view.wrap(bytes.buffer(), valueAt, endOf(field) - (head & 1) * DEADLINE_BYTES - valueAt);
    }

    @Override
    public long deadlineMs(long field) {
        OffHeap buffer = bytes.buffer();
        if (!entry.isLinked() || (buffer.get(headAt(field)) & 1) == 0) {
            return Database.NO_DEADLINE;
        }
        int at = endOf(field) - DEADLINE_BYTES;
        return Integer.toUnsignedLong(buffer.getInt(at)) | (long) buffer.getChar(at + Integer.BYTES) << Integer.SIZE;
    }

    @Override
    public long earliestDeadlineMs() {
        long earliestMs = Database.NO_DEADLINE;
        for (long field = FIRST; entry.isLinked() && exists(field); field = next(field)) {
            earliestMs = earlier(earliestMs, deadlineMs(field));
        }
        return earliestMs;
    }

    @Override
    public long countDueBefore(long timeMs) {
        if (!isBefore(scheduledMs(), timeMs)) {
            return 0;
        }
        int due = 0;
        for (long field = FIRST; exists(field); field = next(field)) {
            due += isBefore(deadlineMs(field), timeMs) ? 1 : 0;
        }
        return due;
    }

    @Override
    public boolean areAllDueBefore(long timeMs) {
        return countDueBefore(timeMs) == count;
    }

    /** The names are copies, since removing one field moves the others. */
    @Override
    public List<Slice> dueBefore(long timeMs, int limit) {
        List<Long> due = new ArrayList<>();
        for (long field = FIRST; exists(field); field = next(field)) {
            if (isBefore(deadlineMs(field), timeMs)) {
                due.add(field);
            }
        }
        due.sort(Comparator.comparingLong(field -> deadlineMs(field)));
        List<Slice> names = new ArrayList<>();
        for (long field : due.subList(0, Math.min(limit, due.size()))) {
            names.add(name(field, probe).copy());
        }
        return names;
    }

    @Override
    public void forEachDeadline(ObjLongConsumer<Slice> visitor) {
        Slice name = new Slice();
        for (long field = FIRST; exists(field); field = next(field)) {
            if (deadlineMs(field) != Database.NO_DEADLINE) {
                visitor.accept(name(field, name), deadlineMs(field));
            }
        }
    }

    @Override
    public void reserveDeadline() {
        entry.table().fieldDeadlines().reserve();
        if (!entry.isLinked()) {
            bytes.linkToCopyOf(bytes);
        }
    }

    /** What is written must not be a view of this hash, which may move. */
    @Override
    public void put(long field, Slice name, Slice value, long deadlineMs) {
        int size = sizeFor(name, value, deadlineMs);
        long oldDeadlineMs = field == NONE ? Database.NO_DEADLINE : deadlineMs(field);
        long written = field == NONE ? append(FieldSlots.tagOf(entry.hashOf(name)), size) : resize(field, size);

        write(written, name, value, deadlineMs);
        reschedule(oldDeadlineMs, deadlineMs);
    }

    @Override
    public void setDeadline(long field, long deadlineMs) {
        long oldDeadlineMs = deadlineMs(field);
        if (oldDeadlineMs != Database.NO_DEADLINE && deadlineMs != Database.NO_DEADLINE) {
            writeDeadline(field, deadlineMs);
            reschedule(oldDeadlineMs, deadlineMs);
        } else if (oldDeadlineMs != deadlineMs) {
            put(field, name(field, probe).copy(), value(field, probe).copy(), deadlineMs);
        }
    }

    @Override
    public void remove(long field) {
        long oldDeadlineMs = deadlineMs(field);
        int size = sizeOf(field);
        // The field's slot is closed first, by moving what lies between the two. That leaves one gap to cut out.
        int tail = endOf(field);
        bytes.buffer().put(tail + FieldSlots.BYTES, bytes.buffer(), tail, slotAt(index(field)) - tail);
        bytes.splice(offset(field), size + FieldSlots.BYTES, 0);
        setCount(count - 1);
        reschedule(oldDeadlineMs, Database.NO_DEADLINE);
    }

    @Override
    public long scan(long cursor, int wanted, LongConsumer visitor) {
        for (long field = FIRST; exists(field); field = next(field)) {
            visitor.accept(field);
        }
        return 0;
    }

    @Override
    public long random() {
        long field = FIRST;
        for (int steps = entry.random().nextInt(count); steps > 0; steps--) {
            field = next(field);
        }
        return field;
    }

    @Override
    public void warmIndex(long nameHash, CacheLines lines) {
        int slotBytes = Math.min(count * FieldSlots.BYTES, MAX_WARMED_BYTES);
        lines.add(bytes.refAt(bytes.length() - slotBytes), slotBytes);
    }

    @Override
    public void warmMember(long nameHash, CacheLines lines) {
        long field = seek(FIRST, FieldSlots.tagOf(nameHash));
        if (field != NONE) {
            lines.add(bytes.refAt(offset(field)));
        }
    }

    @Override
    public boolean disposeSome() {
        entry.free(entry.root());
        return true;
    }

    @Override
    public long relocateSome(long cursor) {
        entry.root(entry.relocate(entry.root()));
        return 0;
    }

    private long find(Slice name, int tag) {
        long field = seek(FIRST, tag);
        while (field != NONE && !name(field, probe).equals(name)) {
            field = seek(next(field), tag);
        }
        return field;
    }

    /** The first field from this one on that has the tag, or {@link #NONE}. */
    private long seek(long from, int tag) {
        OffHeap buffer = bytes.buffer();
        int firstGroupAt = slotAt(FieldSlots.PER_GROUP - 1);
        long field = from;
        while (index(field) + FieldSlots.PER_GROUP <= count) {
            long group = buffer.getLong(firstGroupAt - index(field) * FieldSlots.BYTES);
            int skipped = FieldSlots.skippable(group, tag);
            if (skipped == FieldSlots.PER_GROUP) {
                field += handle(FieldSlots.PER_GROUP, FieldSlots.totalSize(group));
                continue;
            }
            field += handle(skipped, FieldSlots.totalSize(group, skipped));
            if (FieldSlots.tag(slot(field)) == tag) {
                return field;
            }
            field = next(field);
        }
        while (exists(field) && FieldSlots.tag(slot(field)) != tag) {
            field = next(field);
        }
        return exists(field) ? field : NONE;
    }

    /** Makes room for a new field, and returns it. */
    private long append(int tag, int size) {
        int missingBytes = bytes.length() == 0 ? COUNT_BYTES : 0;
        int at = bytes.length() - count * FieldSlots.BYTES;
        bytes.splice(at, 0, missingBytes + size + FieldSlots.BYTES);
        setCount(count + 1);
        return describe(handle(count - 1, at + missingBytes), tag, size);
    }

    private long resize(long field, int size) {
        bytes.splice(offset(field), sizeOf(field), size);
        return describe(field, FieldSlots.tag(slot(field)), size);
    }

    private long describe(long field, int tag, int size) {
        bytes.buffer().putChar(slotAt(index(field)), FieldSlots.slot(tag, size));
        if (size >= FieldSlots.LONG) {
            bytes.buffer().putInt(bytes.start() + offset(field), size);
        }
        return field;
    }

    /** Writes a field whose size has been described. */
    private void write(long field, Slice name, Slice value, long deadlineMs) {
        OffHeap buffer = bytes.buffer();
        int nameAt = Varints.write(buffer, headAt(field), headFor(name, deadlineMs));
        name.copyTo(buffer, nameAt);
        value.copyTo(buffer, nameAt + name.length());
        if (deadlineMs != Database.NO_DEADLINE) {
            writeDeadline(field, deadlineMs);
        }
    }

    private void writeDeadline(long field, long deadlineMs) {
        int at = endOf(field) - DEADLINE_BYTES;
        bytes.buffer().putInt(at, (int) deadlineMs);
        bytes.buffer().putChar(at + Integer.BYTES, (char) (deadlineMs >>> Integer.SIZE));
    }

    /** Keeps the hash under its earliest deadline in its database's heap, after one field's has changed. */
    private void reschedule(long oldDeadlineMs, long deadlineMs) {
        if (oldDeadlineMs != deadlineMs) {
            boolean wasEarliest = oldDeadlineMs != Database.NO_DEADLINE && oldDeadlineMs == scheduledMs();
            long earliestMs = wasEarliest ? earliestDeadlineMs() : earlier(scheduledMs(), deadlineMs);
            entry.table().scheduleFields(entry.record(), earliestMs);
        }
    }

    private long scheduledMs() {
        return entry.table().fieldsDueMs(entry.record());
    }

    private void setCount(int newCount) {
        count = newCount;
        bytes.buffer().putChar(bytes.start(), (char) count);
    }

    private boolean exists(long field) {
        return index(field) < count;
    }

    private long next(long field) {
        return field + handle(1, sizeOf(field));
    }

    private int sizeOf(long field) {
        int size = FieldSlots.size(slot(field));
        return size < FieldSlots.LONG ? size : bytes.buffer().getInt(bytes.start() + offset(field));
    }

    private char slot(long field) {
        return bytes.buffer().getChar(slotAt(index(field)));
    }

    // These three give places in the buffer.

    private int slotAt(int index) {
        return bytes.start() + bytes.length() - (index + 1) * FieldSlots.BYTES;
    }

    private int headAt(long field) {
        return bytes.start() + offset(field) + (FieldSlots.size(slot(field)) < FieldSlots.LONG ? 0 : Integer.BYTES);
    }

    private int endOf(long field) {
        return bytes.start() + offset(field) + sizeOf(field);
    }

    private static int headFor(Slice name, long deadlineMs) {
        return name.length() << 1 | (deadlineMs == Database.NO_DEADLINE ? 0 : 1);
    }

    private static int sizeFor(Slice name, Slice value, long deadlineMs) {
        int head = headFor(name, deadlineMs);
        int shortSize = Varints.width(head) + name.length() + value.length() + (head & 1) * DEADLINE_BYTES;
        return shortSize < FieldSlots.LONG ? shortSize : Integer.BYTES + shortSize;
    }

    private static boolean isBefore(long deadlineMs, long timeMs) {
        return deadlineMs != Database.NO_DEADLINE && deadlineMs < timeMs;
    }

    private static long earlier(long oneMs, long otherMs) {
        return oneMs == Database.NO_DEADLINE || isBefore(otherMs, oneMs) ? otherMs : oneMs;
    }

    private static long handle(int index, int offset) {
        return (long) index << Integer.SIZE | offset;
    }

    private static int index(long field) {
        return (int) (field >>> Integer.SIZE);
    }

    private static int offset(long field) {
        return (int) field;
    }
}
