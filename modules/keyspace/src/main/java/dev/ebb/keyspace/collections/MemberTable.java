package dev.ebb.keyspace.collections;

import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.OffHeap;
import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.Entry;
import dev.ebb.keyspace.index.HashIndex;
import dev.ebb.keyspace.memory.Memory;
import dev.ebb.keyspace.memory.SizeClasses;
import java.util.function.LongConsumer;
import org.agrona.collections.LongArrayList;

/**
 * The members of a large hash, set or sorted set: a block for each, found by name through a {@link HashIndex}. It is
 * a view, to be opened on the header that its owner keeps in its root block.
 *
 * <pre>
 * member  | the owner's prefix | name length: varint | value length: varint | name | value |
 * </pre>
 */
public final class MemberTable {
    public static final int HEADER_BYTES = HashIndex.HEADER_BYTES;

    private static final int MEMBERS_PER_MOVE = 64;
    private static final int MEMBERS_PER_BATCH = 32;

    /** Hears of a member that compaction has moved. The old block is already free. */
    public interface Moves {
        void moved(long oldMember, long newMember);
    }

    private final Entry entry;
    private final Memory memory;
    private final HashIndex index;
    private final int prefixBytes;
    private final Slice probe = new Slice();

    /** @param prefixBytes room at the start of each member for a score or a deadline */
    public MemberTable(Entry entry, int prefixBytes) {
        this.entry = entry;
        this.prefixBytes = prefixBytes;
        memory = entry.memory();
        index = new HashIndex(entry, this::hashOf);
    }

    public MemberTable create(long header) {
        index.create(header, entry.secrets());
        return this;
    }

    public MemberTable open(long header) {
        index.open(header);
        return this;
    }

    public long size() {
        return index.size();
    }

    /** The member, or {@link Memory#NULL}. */
    public long find(Slice name) {
        for (long slot = index.firstSlot(entry.hashOf(name)); slot != HashIndex.NONE; slot = index.nextSlot(slot)) {
            long member = index.refAt(slot);
            if (name(member, probe).equals(name)) {
                return member;
            }
        }
        return Memory.NULL;
    }

    public boolean contains(Slice name) {
        return find(name) != Memory.NULL;
    }

    /** Where a search for a name with this hash starts, to warm the cache with. */
    public long searchStart(long hash) {
        return index.homeSlot(hash);
    }

    /** The member that such a search compares first, or {@link Memory#NULL}. */
    public long firstCandidate(long hash) {
        long slot = index.firstSlot(hash);
        return slot == HashIndex.NONE ? Memory.NULL : index.refAt(slot);
    }

    /** Makes room for so many members, if there are none yet. */
    public void expect(long count) {
        index.expect(count);
    }

    /** Points the view at a member's name, and returns it. */
    public Slice name(long member, Slice view) {
        OffHeap buffer = memory.buffer(member);
        int at = Memory.offset(member) + prefixBytes;
        int nameLength = Varints.read(buffer, at);
        at += Varints.width(nameLength);
        return view.wrap(buffer, at + Varints.width(Varints.read(buffer, at)), nameLength);
    }

    public Slice value(long member, Slice view) {
        OffHeap buffer = memory.buffer(member);
        int at = Memory.offset(member) + prefixBytes;
        int nameLength = Varints.read(buffer, at);
        at += Varints.width(nameLength);
        int valueLength = Varints.read(buffer, at);
        return view.wrap(buffer, at + Varints.width(valueLength) + nameLength, valueLength);
    }

    /** Where in a member's block its value starts, or -1 if the value is empty. */
    int valueOffset(long member) {
        OffHeap buffer = memory.buffer(member);
        int nameLength = Varints.read(buffer, Memory.offset(member) + prefixBytes);
        int lengthOffset = prefixBytes + Varints.width(nameLength);
        int valueLength = Varints.read(buffer, Memory.offset(member) + lengthOffset);
        return valueLength == 0 ? -1 : lengthOffset + Varints.width(valueLength) + nameLength;
    }

    /** Adds a name that is absent. The prefix is the caller's to fill. */
    public long add(Slice name, Slice value) {
        long member = entry.allocate(sizeOf(name, value));
        write(member, name, value);
        try {
            index.insert(entry.hashOf(name), member);
        } catch (MemoryExhaustedException e) {
            entry.free(member);
            throw e;
        }
        return member;
    }

    /** Returns the member, which may have moved, with its prefix. */
    public long setValue(long member, Slice value) {
        int oldLength = value(member, probe).length();
        Slice name = name(member, probe);
        int bytes = sizeOf(name, value);
        if (Varints.width(oldLength) == Varints.width(value.length())
                && SizeClasses.round(bytes) == memory.sizeOf(member)) {
            int at = Memory.offset(member) + prefixBytes + Varints.width(name.length());
            value.copyTo(
                    memory.buffer(member), Varints.write(memory.buffer(member), at, value.length()) + name.length());
            return member;
        }
        long moved = entry.allocate(bytes);
        memory.copy(member, 0, moved, 0, prefixBytes);
        write(moved, name, value);
        index.replace(hashOf(member), member, moved);
        entry.free(member);
        return moved;
    }

    public void remove(long member) {
        index.remove(hashOf(member), member);
        entry.free(member);
    }

    /**
     * Removes a few dozen members. They and then their slots in the index are warmed first, so that the cache misses
     * overlap, which are most of the cost in a large table.
     */
    public void removeAll(long[] members, LongConsumer beforeRemoving) {
        memory.touch(members, members.length);
        long[] hashes = new long[members.length];
        long[] slots = new long[members.length];
        for (int i = 0; i < members.length; i++) {
            hashes[i] = hashOf(members[i]);
            slots[i] = index.homeSlot(hashes[i]);
        }
        memory.touch(slots, slots.length);
        for (int i = 0; i < members.length; i++) {
            beforeRemoving.accept(members[i]);
            index.remove(hashes[i], members[i]);
            entry.free(members[i]);
        }
    }

    /** See {@link HashIndex#scan}. Members lie anywhere in memory, so they are warmed in batches before they are visited. */
    public long scan(long cursor, int count, LongConsumer visitor) {
        Batch batch = new Batch(visitor);
        long next = index.scan(cursor, count, batch);
        batch.visit();
        return next;
    }

    /** Visits each member once. The visitor must not add or remove. */
    public void forEach(LongConsumer visitor) {
        long cursor = 0;
        do {
            cursor = index.scan(cursor, Integer.MAX_VALUE, visitor);
        } while (cursor != 0);
    }

    /** A member chosen evenly, from a table that is not empty. */
    public long random() {
        return index.random(entry.random());
    }

    /** For {@code Value.relocateSome}, whose cursor this takes and returns. */
    public long relocateSome(long cursor, Moves moves) {
        index.relocate(cursor);
        LongArrayList members = new LongArrayList();
        long next = index.scan(cursor, MEMBERS_PER_MOVE, members::addLong);
        members.forEachOrderedLong(member -> {
            long moved = entry.relocate(member);
            if (moved != member) {
                index.replace(hashOf(moved), member, moved);
                moves.moved(member, moved);
            }
        });
        return next;
    }

    /** Frees some members, and returns whether all is freed but the header. Nothing else may be called afterwards. */
    public boolean disposeSome() {
        return index.disposeSome(entry::free);
    }

    private long hashOf(long member) {
        return entry.hashOf(name(member, probe));
    }

    private int sizeOf(Slice name, Slice value) {
        return prefixBytes
                + Varints.width(name.length())
                + Varints.width(value.length())
                + name.length()
                + value.length();
    }

    private void write(long member, Slice name, Slice value) {
        OffHeap buffer = memory.buffer(member);
        int at = Varints.write(buffer, Memory.offset(member) + prefixBytes, name.length());
        at = Varints.write(buffer, at, value.length());
        name.copyTo(buffer, at);
        value.copyTo(buffer, at + name.length());
    }

    private final class Batch implements LongConsumer {
        private final LongConsumer visitor;
        private final long[] members = new long[MEMBERS_PER_BATCH];
        private int count;

        Batch(LongConsumer visitor) {
            this.visitor = visitor;
        }

        @Override
        public void accept(long member) {
            members[count++] = member;
            if (count == members.length) {
                visit();
            }
        }

        void visit() {
            memory.touch(members, count);
            for (int i = 0; i < count; i++) {
                visitor.accept(members[i]);
            }
            count = 0;
        }
    }
}
