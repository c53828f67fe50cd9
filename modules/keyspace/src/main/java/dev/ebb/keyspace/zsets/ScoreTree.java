package dev.ebb.keyspace.zsets;

import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.collections.MemberTable;
import dev.ebb.keyspace.memory.Allocator;
import dev.ebb.keyspace.memory.Memory;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/**
 * The order of a large sorted set: a B+ tree of scores and members, whose branches count the members below each child.
 * So a rank is found, and turned into a member, in logarithmic time. Scores lie in the nodes, and a search reads a
 * name only to break a tie.
 *
 * <p>Full nodes are split on the way down, so running out of memory leaves a valid tree; removing takes no memory. It
 * is a view, to be opened on a header that holds the root's reference.
 *
 * <p>Invariant: only the root may be empty, and every branch has at least two children.
 */
final class ScoreTree {
    static final int HEADER_BYTES = Long.BYTES;

    private final Allocator allocator;
    private final TreeNodes nodes;
    private final MemberTable table;
    private final RangeBound key = new RangeBound();
    private final Slice keyName = new Slice();
    private final Slice probe = new Slice();
    private final Slice visited = new Slice();
    private long header;
    private long lastLeaf;
    private int uncounted;

    ScoreTree(Allocator allocator, MemberTable table) {
        this.allocator = allocator;
        this.table = table;
        nodes = new TreeNodes(allocator);
    }

    /** @param members how many will be {@linkplain #append appended}, at most */
    void create(long headerRef, long members) {
        open(headerRef);
        lastLeaf = Memory.NULL;
        uncounted = 0;
        // A change of score needs a spare slot, since it inserts before it removes.
        setRoot(nodes.createFirstLeaf(members + 1));
    }

    void open(long headerRef) {
        header = headerRef;
    }

    long countBefore(RangeBound cut) {
        long count = 0;
        long node = root();
        while (!nodes.isLeaf(node)) {
            int slot = childSlot(node, cut, Memory.NULL);
            count += nodes.weightBefore(node, slot);
            node = nodes.child(node, slot);
        }
        return count + slotsBefore(node, cut, Memory.NULL);
    }

    /** A member may be in the tree twice, with different scores. */
    void insert(double score, long member) {
        aimAt(score, member);
        insertAtKey(score, member);
    }

    /**
     * Adds a member that comes after all others. Most go straight into the last leaf, and the branches above it count them
     * only at {@link #finishAppending}, which must come before any other use but disposal.
     */
    void append(double score, long member) {
        if (lastLeaf != Memory.NULL && !nodes.isFull(lastLeaf)) {
            nodes.append(lastLeaf, score, member);
            uncounted++;
            return;
        }
        finishAppending();
        key.atScore(Double.POSITIVE_INFINITY, true);
        insertAtKey(score, member);
        lastLeaf = root();
        while (!nodes.isLeaf(lastLeaf)) {
            lastLeaf = nodes.child(lastLeaf, nodes.count(lastLeaf) - 1);
        }
    }

    void finishAppending() {
        for (long node = root(); !nodes.isLeaf(node); node = nodes.child(node, nodes.count(node) - 1)) {
            nodes.adjust(node, nodes.count(node) - 1, uncounted);
        }
        lastLeaf = Memory.NULL;
        uncounted = 0;
    }

    void remove(double score, long member) {
        aimAt(score, member);
        removeBelow(root(), member);
        shrinkRoot();
    }

    /** Removes members a leaf at a time. The consumer may free them. */
    void removeRanks(long first, long count, Consumer<long[]> removed) {
        long left = count;
        while (left > 0) {
            left -= removeRun(root(), first, left, removed);
            shrinkRoot();
        }
    }

    /** Follows a member that has moved, without reading its old block. */
    void replace(double score, long oldMember, long newMember) {
        aimAt(score, newMember);
        long node = root();
        while (node != Memory.NULL) {
            int slot = childSlot(node, key, oldMember);
            if (nodes.member(node, slot) == oldMember) {
                nodes.setKey(node, slot, score, newMember);
            }
            node = nodes.isLeaf(node) ? Memory.NULL : nodes.child(node, slot);
        }
    }

    /** Returns false if the visitor stopped it. */
    boolean visit(long first, long count, boolean descending, ScoreVisitor visitor) {
        return visit(root(), first, first + count, descending, visitor);
    }

    /** Visits every member, in order. */
    void forEach(LongConsumer visitor) {
        forEachBelow(root(), visitor);
    }

    /** Lets compaction move the nodes down to a rank that exists, and returns the rank after that leaf. */
    long relocatePathTo(long rank) {
        long node = allocator.relocate(root());
        setRoot(node);
        long start = 0;
        while (!nodes.isLeaf(node)) {
            int slot = slotOfRank(node, rank - start);
            start += nodes.weightBefore(node, slot);
            nodes.setChild(node, slot, allocator.relocate(nodes.child(node, slot)));
            node = nodes.child(node, slot);
        }
        return start + nodes.count(node);
    }

    /** Frees a node, and returns whether all are gone. Nothing else may be called afterwards. */
    boolean disposeSome() {
        if (root() != Memory.NULL && disposeLast(root())) {
            setRoot(Memory.NULL);
        }
        return root() == Memory.NULL;
    }

    private void insertAtKey(double score, long member) {
        if (nodes.isFull(root())) {
            growRoot(member);
        } else if (nodes.isLeaf(root())) {
            setRoot(nodes.growIfNeeded(root()));
        }
        insert(root(), score, member);
    }

    private void insert(long node, double score, long member) {
        if (nodes.isLeaf(node)) {
            int slot = slotsBefore(node, key, member);
            nodes.openSlots(node, slot, 1);
            nodes.setKey(node, slot, score, member);
            return;
        }
        int slot = childSlot(node, key, member);
        long child = nodes.child(node, slot);
        if (nodes.isFull(child)) {
            nodes.insertChild(node, slot + 1, split(child, member));
            nodes.recount(node, slot);
            slot = childSlot(node, key, member);
        }
        insert(nodes.child(node, slot), score, member);
        nodes.adjust(node, slot, 1);
    }

    private void growRoot(long member) {
        long branch = nodes.create(false);
        try {
            nodes.insertChild(branch, 0, split(root(), member));
        } catch (MemoryExhaustedException e) {
            allocator.free(branch);
            throw e;
        }
        nodes.insertChild(branch, 0, root());
        setRoot(branch);
    }

    /**
     * Returns the new right neighbour. Timestamps arrive at one end, where halving would leave every node half empty
     * for good, so there the split is lopsided.
     */
    private long split(long node, long member) {
        long right = nodes.create(nodes.isLeaf(node));
        int count = nodes.count(node);
        int before = slotsBefore(node, key, member);
        nodes.share(node, right, before == count ? count - count / 8 : before == 0 ? count / 8 : count / 2);
        return right;
    }

    private void removeBelow(long node, long member) {
        int slot = childSlot(node, key, member);
        if (!nodes.isLeaf(node)) {
            removeBelow(nodes.child(node, slot), member);
            repair(node, slot, 1);
        } else if (nodes.member(node, slot) == member) {
            nodes.closeSlots(node, slot, 1);
        } else {
            throw new IllegalStateException("a sorted set's tree has lost a member");
        }
    }

    private int removeRun(long node, long rank, long most, Consumer<long[]> removed) {
        if (nodes.isLeaf(node)) {
            int run = (int) Math.min(most, nodes.count(node) - rank);
            long[] members = new long[run];
            for (int i = 0; i < run; i++) {
                members[i] = nodes.member(node, (int) rank + i);
            }
            removed.accept(members);
            nodes.closeSlots(node, (int) rank, run);
            return run;
        }
        int slot = slotOfRank(node, rank);
        int run = removeRun(nodes.child(node, slot), rank - nodes.weightBefore(node, slot), most, removed);
        repair(node, slot, run);
        return run;
    }

    /** After a child has lost members: one that is nearly empty joins its neighbour, or evens out with it. */
    private void repair(long branch, int slot, int lost) {
        long child = nodes.child(branch, slot);
        int capacity = nodes.capacity(child);
        if (nodes.count(child) >= capacity / 4) {
            nodes.adjust(branch, slot, -lost);
            return;
        }
        int leftSlot = Math.max(0, slot - 1);
        long left = nodes.child(branch, leftSlot);
        long right = nodes.child(branch, leftSlot + 1);
        int total = nodes.count(left) + nodes.count(right);
        if (total <= capacity * 3 / 4) {
            nodes.share(left, right, total);
            nodes.closeSlots(branch, leftSlot + 1, 1);
            allocator.free(right);
        } else {
            nodes.share(left, right, total / 2);
            nodes.recount(branch, leftSlot + 1);
        }
        nodes.recount(branch, leftSlot);
    }

    private void shrinkRoot() {
        long root = root();
        if (!nodes.isLeaf(root) && nodes.count(root) == 1) {
            setRoot(nodes.child(root, 0));
            allocator.free(root);
        }
    }

    /** The ranks count from the node's first member, and may reach beyond it on either side. */
    private boolean visit(long node, long from, long to, boolean descending, ScoreVisitor visitor) {
        int low = slotOfRank(node, from);
        int high = slotOfRank(node, to - 1);
        if (nodes.isLeaf(node)) {
            return visitLeaf(node, low, high, descending, visitor);
        }
        for (int i = 0; i <= high - low; i++) {
            int slot = descending ? high - i : low + i;
            long start = nodes.weightBefore(node, slot);
            if (!visit(nodes.child(node, slot), from - start, to - start, descending, visitor)) {
                return false;
            }
        }
        return true;
    }

    private boolean visitLeaf(long leaf, int low, int high, boolean descending, ScoreVisitor visitor) {
        nodes.warmMembers(leaf, low, high);
        for (int i = 0; i <= high - low; i++) {
            int slot = descending ? high - i : low + i;
            if (!visitor.visit(table.name(nodes.member(leaf, slot), visited), nodes.score(leaf, slot))) {
                return false;
            }
        }
        return true;
    }

    private void forEachBelow(long node, LongConsumer visitor) {
        int count = nodes.count(node);
        if (nodes.isLeaf(node)) {
            nodes.warmMembers(node, 0, count - 1);
        }
        for (int slot = 0; slot < count; slot++) {
            if (nodes.isLeaf(node)) {
                visitor.accept(nodes.member(node, slot));
            } else {
                forEachBelow(nodes.child(node, slot), visitor);
            }
        }
    }

    private boolean disposeLast(long node) {
        int last = nodes.count(node) - 1;
        if (nodes.isLeaf(node) || last < 0) {
            allocator.free(node);
            return true;
        }
        if (disposeLast(nodes.child(node, last))) {
            nodes.closeSlots(node, last, 1);
        }
        return false;
    }

    /** The slot that holds a rank, or the nearest. */
    private int slotOfRank(long node, long rank) {
        int last = nodes.count(node) - 1;
        if (nodes.isLeaf(node)) {
            return (int) Math.max(0, Math.min(last, rank));
        }
        int slot = 0;
        for (long end = nodes.weight(node, 0); slot < last && end <= rank; end += nodes.weight(node, slot)) {
            slot++;
        }
        return slot;
    }

    /** The last slot that is before the bound, or the first slot if none is. */
    private int childSlot(long node, RangeBound cut, long knownMember) {
        return Math.max(0, slotsBefore(node, cut, knownMember) - 1);
    }

    /** @param knownMember the member that the bound comes just after, if any; its block is not read */
    private int slotsBefore(long node, RangeBound cut, long knownMember) {
        int low = nodes.slotsUnder(node, cut.score());
        int high = nodes.count(node);
        // Few scores tie, so the answer is most likely within a slot or two.
        for (int step = 0; low < high; step++) {
            int middle = step < 2 ? low : (low + high) >>> 1;
            if (isBefore(node, middle, cut, knownMember)) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    private boolean isBefore(long node, int slot, RangeBound cut, long knownMember) {
        double score = nodes.score(node, slot);
        if (!cut.ties(score)) {
            return cut.follows(score);
        }
        long member = nodes.member(node, slot);
        return member == knownMember || cut.follows(table.name(member, probe));
    }

    private void aimAt(double score, long member) {
        key.after(score, table.name(member, keyName));
    }

    private long root() {
        return allocator.memory().getLong(header, 0);
    }

    private void setRoot(long node) {
        allocator.memory().putLong(header, 0, node);
    }
}
