package dev.ebb.keyspace.hashes;

import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.Entry;
import dev.ebb.keyspace.ExpiringFields;
import dev.ebb.keyspace.collections.MemberTable;
import dev.ebb.keyspace.index.DeadlineHeap;
import dev.ebb.keyspace.memory.Memory;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;

/**
 * The fields of a linked hash, found by name and, where they have one, ordered by deadline. A field's deadline is kept
 * in the heap alone, so one without costs four bytes. Hiding expired fields is
 * left to {@link HashValue}.
 *
 * <pre>
 * root    | member table's header | deadline heap's header |
 * prefix  | the member's place in the heap, or -1: 4 |
 * </pre>
 */
final class FieldTable implements ExpiringFields {
    private static final int HEAP_WORD = MemberTable.HEADER_BYTES / Long.BYTES;
    private static final int NO_PLACE = -1;

    private final Entry entry;
    private final Memory memory;
    private final MemberTable members;
    private final DeadlineHeap deadlines;

    FieldTable(Entry entry) {
        this.entry = entry;
        memory = entry.memory();
        members = new MemberTable(entry, Integer.BYTES);
        deadlines = new DeadlineHeap(entry, this::place);
    }

    /** Links the entry to a table that the filler fills. If memory runs out, the entry stays as it was. */
    void build(Consumer<FieldTable> filler) {
        long root = entry.allocate(MemberTable.HEADER_BYTES + DeadlineHeap.HEADER_BYTES);
        boolean created = false;
        try {
            deadlines.create(root + HEAP_WORD);
            members.create(root);
            created = true;
            filler.accept(this);
            entry.link(root);
        } catch (MemoryExhaustedException e) {
            while (created) {
                created = !members.disposeSome();
            }
            entry.free(root);
            throw e;
        }
    }

    FieldTable open() {
        members.open(entry.root());
        deadlines.open(entry.root() + HEAP_WORD);
        return this;
    }

    /** For reading. Changes go through this table. */
    MemberTable members() {
        return members;
    }

    /** For reading. Its bounds are the exact deadlines. */
    DeadlineHeap deadlines() {
        return deadlines;
    }

    long deadlineMs(long member) {
        return place(member) == NO_PLACE ? Database.NO_DEADLINE : deadlines.boundAt(place(member));
    }

    long add(Slice name, Slice value) {
        long member = members.add(name, value);
        place(member, NO_PLACE);
        return member;
    }

    /** Returns the member, which may have moved. */
    long setValue(long member, Slice value) {
        long moved = members.setValue(member, value);
        follow(moved);
        return moved;
    }

    /** Makes sure that giving one more field a deadline needs no memory. */
    void reserveDeadline() {
        deadlines.reserve();
        entry.table().fieldDeadlines().reserve();
    }

    void setDeadline(long member, long deadlineMs) {
        int place = place(member);
        if (deadlineMs == Database.NO_DEADLINE) {
            if (place == NO_PLACE) {
                return;
            }
            deadlines.remove(place);
            place(member, NO_PLACE);
        } else if (place == NO_PLACE) {
            deadlines.add(member, deadlineMs);
        } else {
            deadlines.reschedule(place, deadlineMs);
        }
        entry.table().scheduleFields(entry.record(), earliestDeadlineMs());
    }

    long earliestDeadlineMs() {
        return deadlines.size() == 0 ? Database.NO_DEADLINE : deadlines.earliestMs();
    }

    @Override
    public long size() {
        return members.size();
    }

    @Override
    public List<Slice> dueBefore(long timeMs, int limit) {
        List<Slice> names = new ArrayList<>();
        deadlines.visitEarliest(timeMs, limit, place -> names.add(members.name(deadlines.refAt(place), new Slice())));
        return names;
    }

    @Override
    public long deadlineMs(Slice name) {
        long member = members.find(name);
        return member == Memory.NULL ? Database.NO_DEADLINE : deadlineMs(member);
    }

    @Override
    public void forEachDeadline(ObjLongConsumer<Slice> visitor) {
        Slice name = new Slice();
        for (int place = 0; place < deadlines.size(); place++) {
            visitor.accept(members.name(deadlines.refAt(place), name), deadlines.boundAt(place));
        }
    }

    @Override
    public boolean areAllDueBefore(long timeMs) {
        return deadlines.size() == members.size() && deadlines.areAllBefore(timeMs);
    }

    @Override
    public void remove(Slice name) {
        remove(members.find(name));
    }

    void remove(long member) {
        setDeadline(member, Database.NO_DEADLINE);
        members.remove(member);
    }

    boolean disposeSome() {
        if (!deadlines.disposeSome() || !members.disposeSome()) {
            return false;
        }
        entry.free(entry.root());
        return true;
    }

    /** Moves the members and then the heap. A scan never sets a cursor's top bit, so that bit marks a chunk of the heap. */
    long relocateSome(long cursor) {
        entry.root(entry.relocate(entry.root()));
        open();
        if (cursor < 0) {
            int next = deadlines.relocate((int) cursor & Integer.MAX_VALUE);
            return next == 0 ? 0 : Long.MIN_VALUE | next;
        }
        long next = members.relocateSome(cursor, (oldMember, moved) -> follow(moved));
        return next != 0 ? next : relocateSome(Long.MIN_VALUE);
    }

    private void follow(long moved) {
        if (place(moved) != NO_PLACE) {
            deadlines.replace(place(moved), moved);
        }
    }

    private int place(long member) {
        return memory.getInt(member, 0);
    }

    private void place(long member, int place) {
        memory.putInt(member, 0, place);
    }
}
