package dev.ebb.keyspace.sets;

import dev.ebb.base.bytes.ByteSink;
import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.Numbers;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.settings.Syntaxes;
import dev.ebb.keyspace.Entry;
import dev.ebb.keyspace.Packing;
import dev.ebb.keyspace.Value;
import dev.ebb.keyspace.ValueType;
import dev.ebb.keyspace.collections.MemberTable;
import dev.ebb.keyspace.collections.PackedElements;
import dev.ebb.keyspace.collections.Sampled;
import dev.ebb.keyspace.memory.Memory;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * A set of strings. It starts as {@link PackedIntegers} or {@link PackedElements}, and becomes a {@link MemberTable}
 * for good when it outgrows {@link Packing}.
 */
public final class SetValue extends Value implements Sampled<Slice> {
    public static final ValueType<SetValue> TYPE = new ValueType<>(2, "set", SetValue.class, SetValue::new);

    private static final Slice EMPTY = new Slice();

    private enum Form {
        INTSET,
        LISTPACK,
        HASHTABLE
    }

    private final PackedIntegers integers;
    private final PackedElements strings;
    private final MemberTable table;
    private final byte[] digits = new byte[Numbers.MAX_WIDTH];
    private final Slice view = new Slice();

    private SetValue(Entry entry) {
        super(entry);
        integers = new PackedIntegers(entry);
        strings = new PackedElements(entry);
        table = new MemberTable(entry, 0);
    }

    @Override
    public long size() {
        return switch (form()) {
            case INTSET -> integers.size();
            case LISTPACK -> strings.count();
            case HASHTABLE -> table().size();
        };
    }

    public boolean contains(Slice member) {
        return switch (form()) {
            case INTSET -> Numbers.isLong(member) && integers.indexOf(Numbers.parseOrMin(member)) >= 0;
            case LISTPACK -> strings.find(member, 1) != PackedElements.ABSENT;
            case HASHTABLE -> table().find(member) != Memory.NULL;
        };
    }

    /** Returns whether the member is new. */
    public boolean add(Slice member) {
        if (contains(member)) {
            return false;
        }
        entry.beginChange();
        if (entry.isLinked()) {
            table().add(member, EMPTY);
        } else if (!addPacked(member)) {
            linkWith(member);
        }
        return true;
    }

    /** Returns whether the member was there. */
    public boolean remove(Slice member) {
        if (!contains(member)) {
            return false;
        }
        entry.beginChange();
        switch (form()) {
            case INTSET -> integers.removeAt(integers.indexOf(Numbers.parseOrMin(member)));
            case LISTPACK -> strings.remove(strings.find(member, 1), 1);
            case HASHTABLE -> table().remove(table().find(member));
        }
        return true;
    }

    /** Moves a member to another set. It is added first, so a failed allocation loses nothing. Listeners hear of this set first. */
    public void move(Slice member, Supplier<SetValue> target) {
        entry.beginChange();
        target.get().add(member);
        remove(member);
    }

    /** Marks the set as changed, so that listeners hear of a command that removes every member by deleting the key. */
    public void markChanged() {
        entry.beginChange();
    }

    /** Shows each member in a view that is reused. The visitor must not change the set. */
    public void forEach(Consumer<Slice> visitor) {
        long cursor = 0;
        do {
            cursor = scan(cursor, Integer.MAX_VALUE, visitor);
        } while (cursor != 0);
    }

    /** Visits about so many members, or all of a packed set, and returns the cursor to go on from: 0 at the end. */
    public long scan(long cursor, int count, Consumer<Slice> visitor) {
        if (entry.isLinked()) {
            return table().scan(cursor, count, member -> visitor.accept(table.name(member, view)));
        }
        if (integers.isPresent()) {
            for (int index = 0, size = integers.size(); index < size; index++) {
                visitor.accept(decimal(integers.get(index)));
            }
        } else {
            for (int place = PackedElements.FIRST; place < strings.end(); place = strings.next(place)) {
                visitor.accept(strings.get(place, view));
            }
        }
        return 0;
    }

    @Override
    public Slice random() {
        Slice member = switch (form()) {
            case INTSET -> decimal(integers.get(randomIndex()));
            case LISTPACK -> strings.get(strings.skip(PackedElements.FIRST, randomIndex()), view);
            case HASHTABLE -> table.name(table().random(), view);
        };
        return member.copy();
    }

    @Override
    public List<Slice> members() {
        List<Slice> members = new ArrayList<>();
        forEach(member -> members.add(member.copy()));
        return members;
    }

    @Override
    public String encoding() {
        return Syntaxes.spell(form());
    }

    @Override
    protected boolean isSpent() {
        return form() == Form.LISTPACK ? strings.end() == 0 : size() == 0;
    }

    @Override
    protected boolean disposeSome() {
        return disposeSome(entry.root());
    }

    @Override
    protected long relocateSome(long cursor) {
        entry.root(entry.relocate(entry.root()));
        return table().relocateSome(cursor, (oldMember, newMember) -> {});
    }

    private Form form() {
        if (entry.isLinked()) {
            return Form.HASHTABLE;
        }
        return integers.isPresent() ? Form.INTSET : Form.LISTPACK;
    }

    private MemberTable table() {
        return table.open(entry.root());
    }

    /** Returns false if the set would be too large to stay packed. */
    private boolean addPacked(Slice member) {
        Packing packing = entry.packing();
        long newSize = size() + 1;
        boolean allIntegers = Numbers.isLong(member) && (newSize == 1 ? strings.end() == 0 : integers.isPresent());
        if (allIntegers && packing.allowsIntegerSet(newSize)) {
            integers.add(Numbers.parseOrMin(member));
            return true;
        }
        if ((allIntegers && newSize > 1)
                || !packing.set.allow(newSize, member.length())
                || strings.end() + member.length() > Packing.MAX_BYTES) {
            return false;
        }
        if (integers.isPresent()) {
            spellOutIntegers();
        }
        strings.insert(strings.end(), member);
        return true;
    }

    private void spellOutIntegers() {
        ByteSink spelled = new ByteSink();
        forEach(number -> {
            // The length is below 128, so its varint is that one byte.
            spelled.append(number.length());
            spelled.append(number);
        });
        entry.setPayload(spelled.view());
    }

    private void linkWith(Slice member) {
        long root = entry.allocate(MemberTable.HEADER_BYTES);
        try {
            table.create(root);
        } catch (MemoryExhaustedException e) {
            entry.free(root);
            throw e;
        }
        try {
            forEach(packed -> table.add(packed, EMPTY));
            table.add(member, EMPTY);
            entry.link(root);
        } catch (MemoryExhaustedException e) {
            boolean gone = false;
            while (!gone) {
                gone = disposeSome(root);
            }
            throw e;
        }
    }

    private boolean disposeSome(long root) {
        boolean gone = table.open(root).disposeSome();
        if (gone) {
            entry.free(root);
        }
        return gone;
    }

    private int randomIndex() {
        return entry.random().nextInt((int) size());
    }

    private Slice decimal(long number) {
        int start = Numbers.write(number, digits, digits.length);
        return view.wrap(digits, start, digits.length - start);
    }
}
