package dev.ebb.keyspace.hashes;

import dev.ebb.base.bytes.Numbers;
import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.Entry;
import dev.ebb.keyspace.ExpiringFields;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.keyspace.Packing;
import dev.ebb.keyspace.Value;
import dev.ebb.keyspace.ValueType;
import dev.ebb.keyspace.collections.MemberTable;
import dev.ebb.keyspace.collections.PackedElements;
import dev.ebb.keyspace.collections.Sampled;
import dev.ebb.keyspace.memory.Memory;
import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Fields with values. A small hash is packed as field, value, field, value; one that is large, or that has ever had a
 * field with a deadline, is linked to a {@link FieldTable}.
 *
 * <p>A look-up deletes only so many expired fields, and on a replica none. Those that remain count as gone here
 * whenever an expired key would, except in the methods that say "stored". When a write command reads one, it is deleted
 * instead of hidden, because a replay of the command would find it.
 */
public final class HashValue extends Value {
    public static final ValueType<HashValue> TYPE = new ValueType<>(4, "hash", HashValue.class, HashValue::new);

    /** The latest deadline that Redis gives a field, in the year 4199. A later one is brought forward to it. */
    public static final long MAX_DEADLINE_MS = (1L << 46) - 1;

    /** What {@link #deadlineMs(Slice)} says of a field that is not there. */
    public static final long NO_FIELD = -2;

    /** A copy of a field. */
    public record Field(Slice name, Slice value) {}

    /** The bytes are good only during the call, which must not change the hash. */
    public interface Visitor {
        void visit(Slice name, Slice value, long deadlineMs);
    }

    private final PackedElements packed;
    private final FieldTable table;
    private final Slice nameView = new Slice();
    private final Slice valueView = new Slice();
    private final byte[] digits = new byte[Numbers.MAX_WIDTH];
    private final Slice number = new Slice();

    private HashValue(Entry entry) {
        super(entry);
        packed = new PackedElements(entry);
        table = new FieldTable(entry);
    }

    public long size() {
        entry.beforeReadingAllFields();
        return storedSize() - (entry.isLinked() ? table.open().deadlines().countBefore(entry.hiddenBeforeMs()) : 0);
    }

    public long storedSize() {
        return entry.isLinked() ? table.open().members().size() : packed.count() / 2;
    }

    /** The view is reused. */
    public @Nullable Slice get(Slice name) {
        if (entry.isLinked()) {
            long member = findLive(name);
            return member == Memory.NULL ? null : table.members().value(member, valueView);
        }
        int place = packed.find(name, 2);
        return place == PackedElements.ABSENT ? null : packed.get(packed.next(place), valueView);
    }

    public boolean contains(Slice name) {
        return get(name) != null;
    }

    /** Milliseconds since 1970, {@link Database#NO_DEADLINE} or {@link #NO_FIELD}. */
    public long deadlineMs(Slice name) {
        if (!entry.isLinked()) {
            return contains(name) ? Database.NO_DEADLINE : NO_FIELD;
        }
        long member = findLive(name);
        return member == Memory.NULL ? NO_FIELD : table.deadlineMs(member);
    }

    /** The earliest deadline of a stored field, or {@link Database#NO_DEADLINE}. */
    public long earliestDeadlineMs() {
        return entry.isLinked() ? table.open().earliestDeadlineMs() : Database.NO_DEADLINE;
    }

    /**
     * Sets a field, and returns whether it is new.
     *
     * @param deadlineMs may be {@link Database#NO_DEADLINE} or {@link Database#KEEP_DEADLINE}
     */
    public boolean put(Slice name, Slice value, long deadlineMs) {
        entry.beginChange();
        if (!entry.isLinked() && deadlineMs < 0) {
            int place = packed.find(name, 2);
            boolean isNew = place == PackedElements.ABSENT;
            if (staysPacked(name, value, isNew)) {
                if (isNew) {
                    packed.insert(packed.end(), name, value);
                } else {
                    packed.replace(packed.next(place), value);
                }
                return isNew;
            }
        }
        link();
        long old = findLive(name);
        if (deadlineMs >= 0) {
            entry.beforeFieldDeadline(name, Math.min(deadlineMs, MAX_DEADLINE_MS));
            table.reserveDeadline();
        }
        long member = old == Memory.NULL ? table.add(name, value) : table.setValue(old, value);
        if (deadlineMs != Database.KEEP_DEADLINE) {
            table.setDeadline(member, Math.min(deadlineMs, MAX_DEADLINE_MS));
        }
        return old == Memory.NULL;
    }

    /** Sets a field to a number, and keeps its deadline. */
    public void put(Slice name, long value) {
        int start = Numbers.write(value, digits, digits.length);
        put(name, number.wrap(digits, start, digits.length - start), Database.KEEP_DEADLINE);
    }

    /** Adds a field, expired or not, unless one of that name is stored. Returns whether it did. */
    public boolean addStored(Slice name, Slice value, long deadlineMs) {
        boolean stored = entry.isLinked() ? table.open().members().find(name) != Memory.NULL : contains(name);
        return !stored && put(name, value, deadlineMs);
    }

    /** Sets or, with {@link Database#NO_DEADLINE}, clears the deadline of a field that is there. */
    public void setDeadline(Slice name, long deadlineMs) {
        entry.beginChange();
        link();
        if (deadlineMs != Database.NO_DEADLINE) {
            entry.beforeFieldDeadline(name, Math.min(deadlineMs, MAX_DEADLINE_MS));
            table.reserveDeadline();
        }
        table.setDeadline(table.members().find(name), Math.min(deadlineMs, MAX_DEADLINE_MS));
    }

    /** Reports the changes so far, and reports them again under a second name. */
    public void alsoAs(KeyEvent event) {
        continueAs(event);
        entry.beginChange();
    }

    /** Returns whether the field was there. */
    public boolean remove(Slice name) {
        if (entry.isLinked()) {
            long member = findLive(name);
            if (member != Memory.NULL) {
                entry.beginChange();
                table.open().remove(member);
            }
            return member != Memory.NULL;
        }
        int place = packed.find(name, 2);
        if (place != PackedElements.ABSENT) {
            packed.remove(place, 2);
        }
        return place != PackedElements.ABSENT;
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
        if (entry.isLinked()) {
            MemberTable members = table.open().members();
            return members.scan(
                    cursor,
                    count,
                    member -> visitor.visit(
                            members.name(member, nameView),
                            members.value(member, valueView),
                            table.deadlineMs(member)));
        }
        for (int place = PackedElements.FIRST; place < packed.end(); place = packed.skip(place, 2)) {
            visitor.visit(packed.get(place, nameView), packed.get(packed.next(place), valueView), Database.NO_DEADLINE);
        }
        return 0;
    }

    /** The fields to draw from, or null if all have expired. It is good until the hash changes. */
    public @Nullable Sampled<Field> sampled() {
        long size = size();
        return size == 0 ? null : new Draw(size);
    }

    @Override
    public String encoding() {
        return entry.isLinked() ? "hashtable" : "listpack";
    }

    @Override
    protected ExpiringFields expiringFields() {
        return table.open();
    }

    @Override
    protected boolean isSpent() {
        return entry.isLinked() ? storedSize() == 0 : packed.end() == 0;
    }

    @Override
    protected boolean disposeSome() {
        return table.open().disposeSome();
    }

    @Override
    protected long relocateSome(long cursor) {
        return table.relocateSome(cursor);
    }

    private boolean staysPacked(Slice name, Slice value, boolean isNew) {
        return entry.packing().hash.allow(isNew ? storedSize() + 1 : 0, Math.max(name.length(), value.length()))
                && packed.end() + name.length() + value.length() <= Packing.MAX_BYTES;
    }

    private void link() {
        if (!entry.isLinked()) {
            table.build(empty -> forEachStored((name, value, deadlineMs) -> empty.add(name, value)));
        }
        table.open();
    }

    private long findLive(Slice name) {
        long member = table.open().members().find(name);
        if (member == Memory.NULL || !isHidden(member)) {
            return member;
        }
        entry.meetHiddenField(name);
        return Memory.NULL;
    }

    private Visitor unlessHidden(Visitor visitor) {
        return (name, value, deadlineMs) -> {
            if (!hides(deadlineMs)) {
                visitor.visit(name, value, deadlineMs);
            }
        };
    }

    private boolean isHidden(long member) {
        return hides(table.deadlineMs(member));
    }

    private boolean hides(long deadlineMs) {
        return deadlineMs != Database.NO_DEADLINE && deadlineMs < entry.hiddenBeforeMs();
    }

    /** Draws from the hash itself, unless that would mostly find expired fields. */
    private final class Draw implements Sampled<Field> {
        private final long size;
        private final @Nullable List<Field> copies;

        Draw(long size) {
            this.size = size;
            copies = size < storedSize() / 2 ? members() : null;
        }

        @Override
        public long size() {
            return size;
        }

        @Override
        public Field random() {
            RandomGenerator random = entry.random();
            if (copies != null) {
                return copies.get(random.nextInt(copies.size()));
            }
            if (!entry.isLinked()) {
                int place = packed.skip(PackedElements.FIRST, 2 * random.nextInt((int) size));
                return copy(packed.get(place, nameView), packed.get(packed.next(place), valueView));
            }
            MemberTable members = table.members();
            long member = members.random();
            while (isHidden(member)) {
                member = members.random();
            }
            return copy(members.name(member, nameView), members.value(member, valueView));
        }

        @Override
        public List<Field> members() {
            List<Field> fields = new ArrayList<>();
            forEach((name, value, deadlineMs) -> fields.add(copy(name, value)));
            return fields;
        }

        private static Field copy(Slice name, Slice value) {
            return new Field(name.copy(), value.copy());
        }
    }
}
