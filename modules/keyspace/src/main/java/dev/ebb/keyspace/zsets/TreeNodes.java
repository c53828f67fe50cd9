package dev.ebb.keyspace.zsets;

import dev.ebb.base.bytes.OffHeap;
import dev.ebb.keyspace.memory.Allocator;
import dev.ebb.keyspace.memory.Memory;

/**
 * The blocks of a {@link ScoreTree}. A branch's slot repeats the first score and member below its child, so both kinds
 * of node are searched alike.
 *
 * <pre>
 * node         | slots in use: 4 | bytes in a slot: 4 | slot ... |
 * leaf slot    | score: 8 | member: 8 |
 * branch slot  | score: 8 | member: 8 | child: 8 | members below the child: 8 |
 * </pre>
 */
final class TreeNodes {
    private static final int NODE_BYTES = 1024;
    private static final int SLOT_BYTES = 4;
    private static final int SLOTS = 8;
    private static final int MEMBER = 8;
    private static final int CHILD = 16;
    private static final int WEIGHT = 24;
    private static final int LEAF_SLOT_BYTES = 16;
    private static final int BRANCH_SLOT_BYTES = 32;

    private final Allocator allocator;
    private final Memory memory;
    private final long[] warmed = new long[NODE_BYTES / LEAF_SLOT_BYTES];

    TreeNodes(Allocator allocator) {
        this.allocator = allocator;
        memory = allocator.memory();
    }

    long create(boolean isLeaf) {
        long node = allocator.allocate(NODE_BYTES);
        setCount(node, 0);
        memory.putInt(node, SLOT_BYTES, isLeaf ? LEAF_SLOT_BYTES : BRANCH_SLOT_BYTES);
        return node;
    }

    boolean isLeaf(long node) {
        return slotBytes(node) == LEAF_SLOT_BYTES;
    }

    int count(long node) {
        return memory.getInt(node, 0);
    }

    int capacity(long node) {
        return isLeaf(node) ? (NODE_BYTES - SLOTS) / LEAF_SLOT_BYTES : (NODE_BYTES - SLOTS) / BRANCH_SLOT_BYTES;
    }

    boolean isFull(long node) {
        return count(node) == capacity(node);
    }

    double score(long node, int slot) {
        return Double.longBitsToDouble(memory.getLong(node, at(node, slot)));
    }

    /** How many slots have a lower score. Each step can be a conditional move, where a branch would be mispredicted. */
    int slotsUnder(long node, double score) {
        OffHeap buffer = memory.buffer(node);
        int first = Memory.offset(node) + SLOTS;
        int slotBytes = buffer.getInt(Memory.offset(node) + SLOT_BYTES);
        int count = buffer.getInt(Memory.offset(node));
        memory.touchAll(node, SLOTS + count * slotBytes);
        int under = 0;
        // The answer is one of so many numbers, from the one found so far.
        for (int choices = count + 1; choices > 1; choices -= choices >>> 1) {
            int middle = under + (choices >>> 1);
            under = Double.longBitsToDouble(buffer.getLong(first + (middle - 1) * slotBytes)) < score ? middle : under;
        }
        return under;
    }

    /** Members lie anywhere in memory, so a walk would otherwise wait for each in turn. Both slots are included. */
    void warmMembers(long leaf, int low, int high) {
        for (int slot = low; slot <= high; slot++) {
            warmed[slot - low] = member(leaf, slot);
        }
        memory.touch(warmed, high - low + 1);
    }

    long member(long node, int slot) {
        return memory.getLong(node, at(node, slot) + MEMBER);
    }

    void setKey(long node, int slot, double score, long member) {
        int at = at(node, slot);
        memory.putLong(node, at, Double.doubleToRawLongBits(score));
        memory.putLong(node, at + MEMBER, member);
    }

    long child(long branch, int slot) {
        return memory.getLong(branch, SLOTS + slot * BRANCH_SLOT_BYTES + CHILD);
    }

    void setChild(long branch, int slot, long child) {
        memory.putLong(branch, SLOTS + slot * BRANCH_SLOT_BYTES + CHILD, child);
    }

    /** How many members are below the slot's child. */
    long weight(long branch, int slot) {
        return memory.getLong(branch, SLOTS + slot * BRANCH_SLOT_BYTES + WEIGHT);
    }

    /** How many members are in or below the slots before this one. */
    long weightBefore(long node, int slot) {
        if (isLeaf(node)) {
            return slot;
        }
        long sum = 0;
        for (int i = 0; i < slot; i++) {
            sum += weight(node, i);
        }
        return sum;
    }

    /** Brings a slot up to date with a child that has gained or lost so many members. */
    void adjust(long branch, int slot, long difference) {
        summarize(branch, slot, weight(branch, slot) + difference);
    }

    /** Brings a slot up to date with its child by counting the members below it again. */
    void recount(long branch, int slot) {
        long child = child(branch, slot);
        summarize(branch, slot, weightBefore(child, count(child)));
    }

    void insertChild(long branch, int slot, long child) {
        openSlots(branch, slot, 1);
        setChild(branch, slot, child);
        recount(branch, slot);
    }

    void openSlots(long node, int slot, int slots) {
        shiftTail(node, slot, slot + slots);
    }

    void closeSlots(long node, int slot, int slots) {
        shiftTail(node, slot + slots, slot);
    }

    /** Moves slots between two neighbours, so that the left has this many. */
    void share(long left, long right, int leftCount) {
        int surplus = count(left) - leftCount;
        if (surplus > 0) {
            move(left, leftCount, right, 0, surplus);
        } else {
            move(right, 0, left, count(left), -surplus);
        }
    }

    private void summarize(long branch, int slot, long weight) {
        long child = child(branch, slot);
        setKey(branch, slot, score(child, 0), member(child, 0));
        memory.putLong(branch, SLOTS + slot * BRANCH_SLOT_BYTES + WEIGHT, weight);
    }

    private void move(long source, int from, long target, int to, int slots) {
        openSlots(target, to, slots);
        memory.copy(source, at(source, from), target, at(target, to), slots * slotBytes(source));
        closeSlots(source, from, slots);
    }

    private void shiftTail(long node, int from, int to) {
        int tail = count(node) - from;
        memory.copy(node, at(node, from), node, at(node, to), tail * slotBytes(node));
        setCount(node, to + tail);
    }

    private void setCount(long node, int count) {
        memory.putInt(node, 0, count);
    }

    private int at(long node, int slot) {
        return SLOTS + slot * slotBytes(node);
    }

    private int slotBytes(long node) {
        return memory.getInt(node, SLOT_BYTES);
    }
}
