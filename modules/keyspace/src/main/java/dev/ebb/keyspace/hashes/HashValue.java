package dev.ebb.keyspace.hashes;

import dev.ebb.base.bytes.Numbers;
import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.CacheLines;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.Entry;
import dev.ebb.keyspace.ExpiringFields;
import dev.ebb.keyspace.Packing;
import dev.ebb.keyspace.Value;
import dev.ebb.keyspace.ValueType;
import dev.ebb.keyspace.collections.ExpiringCollection;
import dev.ebb.keyspace.collections.Sampled;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Fields with values: {@link PackedFields} at first, and a {@link FieldTable} for good once they outgrow {@link Packing}.
 */
public final class HashValue extends ExpiringCollection {
    public static final ValueType<HashValue> TYPE = new ValueType<>(4, "hash", HashValue.class, HashValue::new);

    /**
     * A field that has been drawn, which is good until the hash changes. It copies nothing, since a large sample starts
     * from all the fields. The views that it gives are reused.
     */
    public static final class Field {
        private final Draw draw;
        private final long handle;

        private Field(Draw draw, long handle) {
            this.draw = draw;
            this.handle = handle;
        }

        public Slice name() {
            return draw.fields.name(handle, draw.view);
        }

        public Slice value() {
            return draw.fields.value(handle, draw.view);
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Field field && handle == field.handle;
        }

        @Override
        public int hashCode() {
            return Long.hashCode(handle);
        }
    }

    /** The bytes are good only during the call, which must not change the hash. */
    public interface Visitor {
        void visit(Slice name, Slice value, long deadlineMs);
    }

    private final PackedFields packed;
    private final FieldTable table;
    private final Slice nameView = new Slice();
    private final Slice valueView = new Slice();
    private final byte[] digits = new byte[Numbers.MAX_WIDTH];
    private final Slice number = new Slice();

    private HashValue(Entry entry) {
        super(entry);
        packed = new PackedFields(entry);
        table = new FieldTable(entry);
    }

    public long size() {
        entry.beforeReadingAllFields();
        StoredFields fields = stored();
        return fields.size() - (entry.isLinked() ? fields.countDueBefore(entry.hiddenBeforeMs()) : 0);
    }

    @Override
    public long storedSize() {
        return stored().size();
    }

    /** The view is reused. */
    public @Nullable Slice get(Slice name) {
        StoredFields fields = stored();
        long field = findLive(fields, name);
        return field == StoredFields.NONE ? null : fields.value(field, valueView);
    }

    public boolean contains(Slice name) {
        return findLive(stored(), name) != StoredFields.NONE;
    }

    @Override
    public long deadlineMs(Slice name) {
        StoredFields fields = stored();
        long field = findLive(fields, name);
        return field == StoredFields.NONE ? NO_FIELD : fields.deadlineMs(field);
    }

    @Override
    public long earliestDeadlineMs() {
        return stored().earliestDeadlineMs();
    }

    /**
     * Sets a field, and returns whether it is new.
     *
     * @param deadlineMs may be {@link Database#NO_DEADLINE} or {@link Database#KEEP_DEADLINE}
     */
    public boolean put(Slice name, Slice value, long deadlineMs) {
        entry.beginChange();
        StoredFields fields = stored();
        long old = findLive(fields, name);
        store(fields, old, name, value, deadlineMs);
        return old == StoredFields.NONE;
    }

    /** Sets a field to a number, and keeps its deadline. */
    public void put(Slice name, long value) {
        int start = Numbers.write(value, digits, digits.length);
        put(name, number.wrap(digits, start, digits.length - start), Database.KEEP_DEADLINE);
    }

    /** Gives a hash that has just been created the form that so many fields will need, which saves growing into it. */
    public void expect(int count) {
        if (!entry.packing().hash.allow(count, 0)) {
            entry.beginChange();
            table.build(packed.open());
            table.open().expect(count);
        }
    }

    public boolean isPacked() {
        return packed.isPresent();
    }

    /**
     * Fills a hash that is still empty in one step, which saves regrowing its record for each field. It stops before a
     * field that repeats a name or may not be packed, and returns how many elements it took.
     *
     * @param elements names and values in turn, which have no deadlines
     */
    public int fillPacked(List<Slice> elements) {
        if (entry.isLinked() || storedSize() > 0) {
            return 0;
        }
        int end = 0;
        for (long bytes = 0; end < elements.size(); end += 2) {
            Slice name = elements.get(end);
            Slice value = elements.get(end + 1);
            bytes += PackedFields.MAX_OVERHEAD_BYTES + (long) name.length() + value.length();
            if (bytes > Packing.MAX_BYTES
                    || !entry.packing().hash.allow(end / 2 + 1, Math.max(name.length(), value.length()))) {
                break;
            }
        }
        return end == 0 ? 0 : packed.open().fill(elements.subList(0, end));
    }

    /** Adds a field, expired or not, unless one of that name is stored. Returns whether it did. */
    public boolean addStored(Slice name, Slice value, long deadlineMs) {
        StoredFields fields = stored();
        if (fields.find(name) != StoredFields.NONE) {
            return false;
        }
        entry.beginChange();
        store(fields, StoredFields.NONE, name, value, deadlineMs);
        return true;
    }

    @Override
    public void setDeadline(Slice name, long deadlineMs) {
        entry.beginChange();
        StoredFields fields = stored();
        fields.setDeadline(fields.find(name), prepareDeadline(fields, name, deadlineMs));
    }

    @Override
    public boolean remove(Slice name) {
        StoredFields fields = stored();
        long field = findLive(fields, name);
        if (field != StoredFields.NONE) {
            entry.beginChange();
            fields.remove(field);
        }
        return field != StoredFields.NONE;
    }

    public void forEach(Visitor visitor) {
        entry.beforeReadingAllFields();
        forEachStored(unlessHidden(visitor));
    }

    public void forEachStored(Visitor visitor) {
        long cursor = 0;
        do {
            cursor = scanStored(cursor, Integer.MAX_VALUE, visitor);
        } while (cursor != 0);
    }

    /** Visits about so many fields, or all of a packed hash. Returns the cursor to go on from, 0 at the end. */
    public long scan(long cursor, int count, Visitor visitor) {
        entry.beforeReadingAllFields();
        return scanStored(cursor, count, unlessHidden(visitor));
    }

    /** Like {@link #scan}, with the expired fields too. */
    public long scanStored(long cursor, int count, Visitor visitor) {
        StoredFields fields = stored();
        return fields.scan(
                cursor,
                count,
                field -> visitor.visit(
                        fields.name(field, nameView), fields.value(field, valueView), fields.deadlineMs(field)));
    }

    /** The fields to draw from, or null if all have expired. It is good until the hash changes. */
    public @Nullable Sampled<Field> sampled() {
        long size = size();
        return size == 0 ? null : new Draw(size);
    }

    @Override
    public String encoding() {
        if (!entry.isLinked()) {
            return "listpack";
        }
        return packed.isPresent() ? "listpackex" : "hashtable";
    }

    @Override
    protected ExpiringFields expiringFields() {
        return stored();
    }

    @Override
    protected boolean disposeSome() {
        return stored().disposeSome();
    }

    @Override
    protected long relocateSome(long cursor) {
        return stored().relocateSome(cursor);
    }

    @Override
    protected void warmIndex(long memberHash, CacheLines lines) {
        stored().warmIndex(memberHash, lines);
    }

    @Override
    protected void warmMember(long memberHash, CacheLines lines) {
        stored().warmMember(memberHash, lines);
    }

    @Override
    protected void copyLinked(Value source) {
        HashValue original = (HashValue) source;
        StoredFields fields = original.stored();
        if (fields instanceof PackedFields small) {
            packed.copyFrom(small);
        } else {
            table.build(fields);
        }
        entry.table().scheduleFields(entry.record(), original.entry.table().fieldsDueMs(original.entry.record()));
    }

    private StoredFields stored() {
        return packed.isPresent() ? packed.open() : table.open();
    }

    private void store(StoredFields fields, long old, Slice name, Slice value, long deadlineMs) {
        if (fields instanceof PackedFields && !staysPacked(name, value, old == StoredFields.NONE)) {
            table.build(packed);
            store(table.open(), table.find(name), name, value, deadlineMs);
        } else if (deadlineMs == Database.KEEP_DEADLINE) {
            fields.put(old, name, value, old == StoredFields.NONE ? Database.NO_DEADLINE : fields.deadlineMs(old));
        } else {
            fields.put(old, name, value, prepareDeadline(fields, name, deadlineMs));
        }
    }

    /** Returns the deadline to store. */
    private long prepareDeadline(StoredFields fields, Slice name, long deadlineMs) {
        long storedMs = Math.min(deadlineMs, MAX_DEADLINE_MS);
        if (storedMs != Database.NO_DEADLINE) {
            entry.beforeFieldDeadline(name, storedMs);
            fields.reserveDeadline();
        }
        return storedMs;
    }

    private boolean staysPacked(Slice name, Slice value, boolean isNew) {
        return entry.packing().hash.allow(isNew ? packed.size() + 1 : 0, Math.max(name.length(), value.length()))
                && packed.bytes() + name.length() + value.length() <= Packing.MAX_BYTES;
    }

    private long findLive(StoredFields fields, Slice name) {
        long field = fields.find(name);
        if (field == StoredFields.NONE || !hides(fields.deadlineMs(field))) {
            return field;
        }
        entry.meetHiddenField(name);
        return StoredFields.NONE;
    }

    private Visitor unlessHidden(Visitor visitor) {
        return (name, value, deadlineMs) -> {
            if (!hides(deadlineMs)) {
                visitor.visit(name, value, deadlineMs);
            }
        };
    }

    /** Draws from the hash itself, unless that would mostly find expired fields. */
    private final class Draw implements Sampled<Field> {
        private final StoredFields fields = stored();
        private final Slice view = new Slice();
        private final long size;
        private final @Nullable List<Field> live;

        Draw(long size) {
            this.size = size;
            live = size < fields.size() / 2 ? members() : null;
        }

        @Override
        public long size() {
            return size;
        }

        @Override
        public Field random() {
            if (live != null) {
                return live.get(entry.random().nextInt(live.size()));
            }
            long field = fields.random();
            while (isHidden(field)) {
                field = fields.random();
            }
            return new Field(this, field);
        }

        @Override
        public List<Field> members() {
            List<Field> all = new ArrayList<>((int) size);
            long cursor = 0;
            do {
                cursor = fields.scan(cursor, Integer.MAX_VALUE, field -> {
                    if (!isHidden(field)) {
                        all.add(new Field(this, field));
                    }
                });
            } while (cursor != 0);
            return all;
        }

        private boolean isHidden(long field) {
            return size < fields.size() && hides(fields.deadlineMs(field));
        }
    }
}
