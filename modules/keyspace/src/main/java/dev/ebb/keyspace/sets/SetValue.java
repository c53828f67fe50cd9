package dev.ebb.keyspace.sets;

import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.Numbers;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.settings.Syntaxes;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.Entry;
import dev.ebb.keyspace.FieldRemoval;
import dev.ebb.keyspace.Packing;
import dev.ebb.keyspace.ValueType;
import dev.ebb.keyspace.collections.Gathering;
import dev.ebb.keyspace.collections.HiddenMembers;
import dev.ebb.keyspace.collections.MemberCollection;
import dev.ebb.keyspace.collections.MemberTable;
import dev.ebb.keyspace.collections.PackedElements;
import dev.ebb.keyspace.collections.Sampled;
import dev.ebb.keyspace.collections.Varints;
import dev.ebb.keyspace.memory.Memory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A set of strings. It starts as {@link PackedIntegers} or {@link PackedElements}, and becomes a {@link MemberTable}
 * for good when it outgrows {@link Packing}, or a member gets a deadline.
 */
public final class SetValue extends MemberCollection implements Sampled<Slice> {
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
    public long storedSize() {
        return switch (form()) {
            case INTSET -> integers.size();
            case LISTPACK -> strings.count();
            case HASHTABLE -> table().size();
        };
    }

    @Override
    public boolean contains(Slice member) {
        return !isExpired(member) && containsStored(member);
    }

    /** Adds a member or clears its deadline, and returns whether it is new. */
    public boolean add(Slice member) {
        return add(member, Database.NO_DEADLINE);
    }

    /** Adds a member or changes its deadline, and returns whether it is new. */
    public boolean add(Slice member, long deadlineMs) {
        boolean isNew = !contains(member);
        if (isNew) {
            addAbsent(member);
        }
        finishPut(member, isNew, deadlineMs);
        return isNew;
    }

    /** Adds a member, expired or not, unless it is stored. Returns whether it did. */
    public boolean addStored(Slice member, long deadlineMs) {
        if (containsStored(member)) {
            return false;
        }
        addAbsent(member);
        finishPut(member, true, deadlineMs);
        return true;
    }

    @Override
    public boolean remove(Slice member) {
        return switch (form()) {
            case INTSET -> {
                int index = indexAmongIntegers(member);
                if (index >= 0) {
                    integers.removeAt(index);
                }
                yield index >= 0;
            }
            case LISTPACK -> {
                int place = strings.find(member, 1);
                if (place != PackedElements.ABSENT) {
                    strings.remove(place, 1);
                }
                yield place != PackedElements.ABSENT;
            }
            case HASHTABLE -> {
                long found = isExpired(member) ? Memory.NULL : table().find(member);
                if (found != Memory.NULL) {
                    entry.beginChange();
                    removeLinked(found);
                }
                yield found != Memory.NULL;
            }
        };
    }

    /** Fills a set that has just been created with members that all differ, so that none is searched for or moved. */
    public void fill(List<Slice> members) {
        Packing packing = entry.packing();
        boolean allIntegers = packing.allowsIntegerSet(1) && members.stream().allMatch(Numbers::isLong);
        if (allIntegers && packing.allowsIntegerSet(members.size())) {
            integers.fill(
                    members.stream().mapToLong(Numbers::parseOrMin).sorted().toArray());
        } else if (!allIntegers && fitsPacked(members)) {
            strings.setAll(members);
        } else {
            linkTo(members.size(), members::forEach);
        }
    }

    /** Likewise with numbers that ascend. */
    public void fill(long[] numbers) {
        if (entry.packing().allowsIntegerSet(numbers.length)) {
            integers.fill(numbers);
        } else {
            linkTo(numbers.length, adder -> Arrays.stream(numbers).forEach(number -> adder.accept(decimal(number))));
        }
    }

    /**
     * Likewise with the members of a set that is too large to be packed.
     *
     * @param expectedSize how large this set is likely to get
     */
    public void fill(SetValue source, long expectedSize) {
        linkTo(expectedSize, source::forEach);
    }

    /** For a set that has just been created, whose members may repeat or be very many. */
    public SetFiller filler() {
        return new SetFiller(this, new Gathering(entry.newDistinctNames()));
    }

    /** Whether it is stored as integers in order. */
    public boolean isIntegerSet() {
        return form() == Form.INTSET;
    }

    /** The members of an {@linkplain #isIntegerSet integer set}, ascending. */
    public long[] integers() {
        return integers.toArray();
    }

    /**
     * Moves a member, with its deadline, to another set. It is added first, so a failed allocation loses nothing. Listeners
     * hear of this set first.
     */
    public void move(Slice member, Supplier<SetValue> target) {
        entry.beginChange();
        target.get().add(member, storedDeadlineMs(member));
        remove(member);
    }

    /** Shows each member in a view that is reused. The visitor must not change the set. */
    public void forEach(Consumer<Slice> visitor) {
        forEach(hidden(), visitor);
    }

    /** Like {@link #forEach(Consumer)}, with the expired members too. */
    public void forEachStored(Consumer<Slice> visitor) {
        forEach(null, visitor);
    }

    /** Visits about so many members, or all of a packed set, and returns the cursor to go on from: 0 at the end. */
    public long scan(long cursor, int count, Consumer<Slice> visitor) {
        return scan(cursor, count, hidden(), visitor);
    }

    /** Like {@link #scan(long, int, Consumer)}, with the expired members too. */
    public long scanStored(long cursor, int count, Consumer<Slice> visitor) {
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
            case HASHTABLE -> table.name(randomMember(), view);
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
    protected MemberTable table() {
        return table.open(entry.root());
    }

    @Override
    protected int rootBytes() {
        return MemberTable.HEADER_BYTES;
    }

    @Override
    protected FieldRemoval removal() {
        return FieldRemoval.SREM;
    }

    @Override
    protected void removeLinked(long member) {
        beforeRemoving(member);
        table().remove(member);
    }

    @Override
    protected boolean disposeMembers() {
        return disposeTable(entry.root());
    }

    @Override
    protected long relocateMembers(long cursor) {
        entry.root(entry.relocate(entry.root()));
        return table().relocateSome(cursor, (oldMember, newMember) -> afterMoving(newMember));
    }

    @Override
    protected void copyMembers(MemberCollection source) {
        linkTo(source.storedSize(), ((SetValue) source)::forEachStored);
    }

    @Override
    protected void link() {
        linkTo(storedSize(), this::forEachStored);
    }

    private Form form() {
        if (entry.isLinked()) {
            return Form.HASHTABLE;
        }
        return integers.isPresent() ? Form.INTSET : Form.LISTPACK;
    }

    private boolean containsStored(Slice member) {
        return switch (form()) {
            case INTSET -> indexAmongIntegers(member) >= 0;
            case LISTPACK -> strings.find(member, 1) != PackedElements.ABSENT;
            case HASHTABLE -> table().contains(member);
        };
    }

    private void forEach(@Nullable HiddenMembers hidden, Consumer<Slice> visitor) {
        long cursor = 0;
        do {
            cursor = scan(cursor, Integer.MAX_VALUE, hidden, visitor);
        } while (cursor != 0);
    }

    private long scan(long cursor, int count, @Nullable HiddenMembers hidden, Consumer<Slice> visitor) {
        if (hidden == null) {
            return scanStored(cursor, count, visitor);
        }
        return table().scan(cursor, count, member -> {
            if (!hidden.contains(member)) {
                visitor.accept(table.name(member, view));
            }
        });
    }

    private void addAbsent(Slice member) {
        entry.beginChange();
        if (entry.isLinked()) {
            table().add(member, EMPTY);
        } else if (!addPacked(member)) {
            linkTo(storedSize() + 1, adder -> {
                forEachStored(adder);
                adder.accept(member);
            });
        }
    }

    /** Returns false if the set would be too large to stay packed. */
    private boolean addPacked(Slice member) {
        Packing packing = entry.packing();
        long newSize = storedSize() + 1;
        boolean allIntegers =
                Numbers.isLong(member) && (newSize == 1 ? entry.payload().isEmpty() : integers.isPresent());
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
            strings.setAll(members());
        }
        strings.insert(strings.end(), member);
        return true;
    }

    private boolean fitsPacked(List<Slice> members) {
        long bytes = 0;
        for (Slice member : members) {
            bytes += Varints.width(member.length()) + member.length();
            if (bytes > Packing.MAX_BYTES || !entry.packing().set.allow(members.size(), member.length())) {
                return false;
            }
        }
        return true;
    }

    /** Negative if it is absent. */
    private int indexAmongIntegers(Slice member) {
        long number = Numbers.parseOrMin(member);
        return number != Long.MIN_VALUE || Numbers.isLong(member) ? integers.indexOf(number) : -1;
    }

    /** Links the set to a table of the members that the source gives. If memory runs out, the set stays as it was. */
    private void linkTo(long count, Consumer<Consumer<Slice>> source) {
        long root = entry.allocate(MemberTable.HEADER_BYTES);
        try {
            table.create(root);
        } catch (MemoryExhaustedException e) {
            entry.free(root);
            throw e;
        }
        try {
            table.expect(count);
            source.accept(member -> table.add(member, EMPTY));
            entry.link(root);
        } catch (MemoryExhaustedException e) {
            boolean gone = false;
            while (!gone) {
                gone = disposeTable(root);
            }
            throw e;
        }
    }

    private boolean disposeTable(long root) {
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
