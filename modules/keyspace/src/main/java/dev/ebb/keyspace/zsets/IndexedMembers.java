package dev.ebb.keyspace.zsets;

import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.Entry;
import dev.ebb.keyspace.collections.HiddenMembers;
import dev.ebb.keyspace.collections.MemberTable;
import dev.ebb.keyspace.memory.Memory;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.ObjDoubleConsumer;
import java.util.stream.LongStream;
import org.agrona.collections.MutableLong;

/**
 * A large sorted set: a table that finds a member by name, and a tree that keeps the same members in order.
 *
 * <pre>
 * root    | the tree's header | the table's header |
 * member  | score: 8 | the table's part, with an empty value unless the member has had a deadline |
 * </pre>
 */
final class IndexedMembers implements Members {
    static final int ROOT_BYTES = ScoreTree.HEADER_BYTES + MemberTable.HEADER_BYTES;

    /** Searching for one member's rank takes about as long as walking past this many members in order. */
    private static final int STEPS_PER_SEARCH = 16;

    private static final int TABLE_WORD = ScoreTree.HEADER_BYTES / Long.BYTES;
    private static final Slice NO_VALUE = new Slice();

    private final Entry entry;
    private final MemberTable table;
    private final ScoreTree tree;
    private final LongConsumer beforeRemoving;
    private final Slice view = new Slice();
    private long root;

    /** @param beforeRemoving is told of each member that is about to be freed */
    IndexedMembers(Entry entry, LongConsumer beforeRemoving) {
        this.entry = entry;
        table = new MemberTable(entry, Double.BYTES);
        tree = new ScoreTree(entry, table);
        this.beforeRemoving = beforeRemoving;
    }

    IndexedMembers open() {
        root = entry.root();
        tree.open(root);
        table.open(root + TABLE_WORD);
        return this;
    }

    MemberTable table() {
        return table;
    }

    /**
     * Takes the place of the packed form or, if memory runs out, leaves that as it was.
     *
     * @param source shows so many members, in order
     */
    void build(long count, Consumer<ScoreVisitor> source) {
        entry.beginChange();
        create();
        try {
            tree.create(root, count);
            table.expect(count);
            source.accept((name, score) -> {
                long member = table.add(name, NO_VALUE);
                setScore(member, score);
                tree.append(score, member);
                return true;
            });
            tree.finishAppending();
            entry.link(root);
        } catch (MemoryExhaustedException e) {
            boolean gone = false;
            while (!gone) {
                gone = disposeSome();
            }
            throw e;
        }
    }

    @Override
    public long size() {
        return table.size();
    }

    @Override
    public double score(Slice name) {
        long member = table.find(name);
        return member == Memory.NULL ? Double.NaN : scoreOf(member);
    }

    @Override
    public long countBefore(RangeBound cut) {
        return tree.countBefore(cut);
    }

    @Override
    public double put(Slice name, double score) {
        long member = table.find(name);
        if (member == Memory.NULL) {
            entry.beginChange();
            add(name, score);
            return Double.NaN;
        }
        double oldScore = scoreOf(member);
        if (oldScore != score) {
            entry.beginChange();
            tree.insert(score, member);
            tree.remove(oldScore, member);
            setScore(member, score);
        }
        return oldScore;
    }

    @Override
    public boolean remove(Slice name) {
        long member = table.find(name);
        if (member != Memory.NULL) {
            entry.beginChange();
            remove(member);
        }
        return member != Memory.NULL;
    }

    void remove(long member) {
        tree.remove(scoreOf(member), member);
        beforeRemoving.accept(member);
        table.remove(member);
    }

    @Override
    public void removeRanks(long first, long count) {
        entry.beginChange();
        tree.removeRanks(first, count, members -> table.removeAll(members, beforeRemoving));
    }

    @Override
    public boolean visit(long first, long count, boolean descending, ScoreVisitor visitor) {
        return tree.visit(first, count, descending, visitor);
    }

    /** The ranks of these members, ascending. */
    long[] ranksOf(HiddenMembers hidden) {
        LongStream.Builder ranks = LongStream.builder();
        if (hidden.count() < size() / STEPS_PER_SEARCH) {
            RangeBound cut = new RangeBound();
            hidden.forEach(member ->
                    ranks.add(tree.countBefore(cut.after(scoreOf(member), table.name(member, view))) - 1));
            return ranks.build().sorted().toArray();
        }
        MutableLong next = new MutableLong();
        tree.forEach(member -> {
            long rank = next.getAndIncrement();
            if (hidden.contains(member)) {
                ranks.add(rank);
            }
        });
        return ranks.build().toArray();
    }

    void show(long member, ObjDoubleConsumer<Slice> visitor) {
        visitor.accept(table.name(member, view), scoreOf(member));
    }

    Scored copyOf(long member) {
        return new Scored(table.name(member, view).copy(), scoreOf(member));
    }

    /** Follows a member that has moved. */
    void follow(long oldMember, long newMember) {
        tree.replace(scoreOf(newMember), oldMember, newMember);
    }

    /** Moves the table and then the tree. A cursor that is negative is the complement of a rank in the tree. */
    long relocateSome(long cursor, LongConsumer afterMoving) {
        entry.root(entry.relocate(root));
        open();
        if (cursor >= 0) {
            long next = table.relocateSome(cursor, (from, to) -> {
                follow(from, to);
                afterMoving.accept(to);
            });
            return next == 0 ? ~0L : next;
        }
        return ~cursor < size() ? ~tree.relocatePathTo(~cursor) : 0;
    }

    boolean disposeSome() {
        boolean gone = tree.disposeSome() && table.disposeSome();
        if (gone) {
            entry.free(root);
        }
        return gone;
    }

    /** Makes the root and the table. The tree has no node yet, so disposing of it after a failure frees nothing. */
    private void create() {
        root = entry.allocate(ROOT_BYTES);
        entry.memory().zero(root, 0, ScoreTree.HEADER_BYTES);
        try {
            table.create(root + TABLE_WORD);
        } catch (MemoryExhaustedException e) {
            entry.free(root);
            throw e;
        }
    }

    private void add(Slice name, double score) {
        long member = table.add(name, NO_VALUE);
        setScore(member, score);
        try {
            tree.insert(score, member);
        } catch (MemoryExhaustedException e) {
            table.remove(member);
            throw e;
        }
    }

    private double scoreOf(long member) {
        return Double.longBitsToDouble(entry.memory().getLong(member, 0));
    }

    private void setScore(long member, double score) {
        entry.memory().putLong(member, 0, Double.doubleToRawLongBits(score));
    }
}
