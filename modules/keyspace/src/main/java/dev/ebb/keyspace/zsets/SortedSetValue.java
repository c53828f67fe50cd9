package dev.ebb.keyspace.zsets;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.Entry;
import dev.ebb.keyspace.FieldRemoval;
import dev.ebb.keyspace.Packing;
import dev.ebb.keyspace.ValueType;
import dev.ebb.keyspace.collections.Gathering;
import dev.ebb.keyspace.collections.HiddenMembers;
import dev.ebb.keyspace.collections.MemberCollection;
import dev.ebb.keyspace.collections.MemberTable;
import dev.ebb.keyspace.collections.Sampled;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.ObjDoubleConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Names with scores, ordered by score and then by name. Every range is first turned into ranks, which count from 0 at
 * the lowest score. A score is never NaN, so NaN stands for a member that is absent. Hidden members have no rank.
 */
public final class SortedSetValue extends MemberCollection implements Sampled<Scored> {
    public static final ValueType<SortedSetValue> TYPE =
            new ValueType<>(3, "zset", SortedSetValue.class, SortedSetValue::new);
    public static final long NO_RANK = -1;

    /**
     * A read that has to rank the hidden members first deletes a sixteenth of them, which takes about as long as the
     * ranking.
     */
    private static final int HIDDEN_PER_DELETED = 16;

    private final PackedMembers packed;
    private final IndexedMembers indexed;
    private final RangeBound cut = new RangeBound();
    private @Nullable HiddenRanks hiddenRanks;

    private SortedSetValue(Entry entry) {
        super(entry);
        packed = new PackedMembers(entry);
        indexed = new IndexedMembers(entry, this::beforeRemoving);
    }

    @Override
    public long storedSize() {
        return stored().size();
    }

    @Override
    public boolean contains(Slice name) {
        return !Double.isNaN(score(name));
    }

    /** NaN for a name that is absent. */
    public double score(Slice name) {
        return isExpired(name) ? Double.NaN : stored().score(name);
    }

    /** {@link #NO_RANK} for a name that is absent. */
    public long rank(Slice name) {
        double score = score(name);
        return Double.isNaN(score) ? NO_RANK : countBefore(cut.after(score, name)) - 1;
    }

    public long countBelow(double score, boolean orEqual) {
        return countBefore(cut.atScore(score, orEqual));
    }

    /** Names are in order only in a set that {@link #hasOneScore}. In any other, this is just some rank. */
    public long countBelow(Slice name, boolean orEqual) {
        // Hidden members may have other scores than the rest, and so be out of that order.
        return countBefore(hidden() == null ? cut.atName(name, orEqual) : cut.at(at(0).score(), name, orEqual));
    }

    public boolean hasOneScore() {
        return countBelow(at(0).score(), true) == size();
    }

    /** Adds a member or changes its score, and leaves it with no deadline. Returns the former score, or NaN. */
    public double put(Slice name, double score) {
        return put(name, score, Database.NO_DEADLINE);
    }

    /**
     * Adds a member or changes its score, and returns the former score, or NaN.
     *
     * @param deadlineMs may be {@link Database#NO_DEADLINE} or {@link Database#KEEP_DEADLINE}
     */
    public double put(Slice name, double score, long deadlineMs) {
        // An expired member is deleted here, so that it counts as new.
        isExpired(name);
        return putStored(name, score, deadlineMs);
    }

    /** Like {@link #put(Slice, double, long)}, but it takes an expired member for a live one. */
    public double putStored(Slice name, double score, long deadlineMs) {
        if (!entry.isLinked() && !hasPackedRoomFor(name) && Double.isNaN(packed.score(name))) {
            link();
        }
        double oldScore = stored().put(name, storable(score));
        finishPut(name, Double.isNaN(oldScore), deadlineMs);
        return oldScore;
    }

    /** Fills a set that has just been created with members whose names all differ, so that none is searched for. */
    public void fill(List<Scored> members) {
        List<Scored> sorted = new ArrayList<>(members);
        Collections.sort(sorted);
        if (fitsPacked(sorted)) {
            packed.fill(sorted);
        } else {
            indexed.build(
                    sorted.size(),
                    adder -> sorted.forEach(member -> adder.visit(member.name(), storable(member.score()))));
        }
    }

    /** For a set that has just been created, whose members may repeat or be very many. */
    public SortedSetFiller filler() {
        return new SortedSetFiller(this, new Gathering(entry.newDistinctNames()));
    }

    @Override
    public boolean remove(Slice name) {
        return !isExpired(name) && stored().remove(name);
    }

    /** For a write that has counted the members, and so has deleted the expired ones. */
    public void removeRanks(long first, long count) {
        if (count > 0) {
            stored().removeRanks(first, count);
        }
    }

    /** Shows the members of a run of ranks, from either end of it, and returns false if the visitor stopped that. */
    public boolean visit(long first, long count, boolean descending, ScoreVisitor visitor) {
        if (count == 0) {
            return true;
        }
        HiddenRanks skipped = hiddenRanks();
        return skipped == null
                ? stored().visit(first, count, descending, visitor)
                : skipped.visitOthers(stored(), first, count, descending, visitor);
    }

    /** Shows the stored members from a rank among them to the end, until the visitor stops it. */
    public void visitStored(long first, ScoreVisitor visitor) {
        if (first < storedSize()) {
            stored().visit(first, storedSize() - first, false, visitor);
        }
    }

    /** Copies of the members of a run of ranks, in order. */
    public List<Scored> members(long first, long count) {
        List<Scored> copies = new ArrayList<>();
        visit(first, count, false, (name, score) -> copies.add(new Scored(name.copy(), score)));
        return copies;
    }

    @Override
    public List<Scored> members() {
        return members(0, size());
    }

    @Override
    public Scored random() {
        return entry.isLinked()
                ? indexed.copyOf(randomMember())
                : at(entry.random().nextLong(size()));
    }

    /** Shows about so many members, or all of a packed set, in a reused view. Returns the next cursor, 0 at the end. */
    public long scan(long cursor, int count, ObjDoubleConsumer<Slice> visitor) {
        if (entry.isLinked()) {
            HiddenMembers hidden = hidden();
            return table().scan(cursor, count, member -> {
                if (hidden == null || !hidden.contains(member)) {
                    indexed.show(member, visitor);
                }
            });
        }
        visitStored(0, (name, score) -> {
            visitor.accept(name, score);
            return true;
        });
        return 0;
    }

    public boolean isPacked() {
        return !entry.isLinked();
    }

    @Override
    public String encoding() {
        return entry.isLinked() ? "skiplist" : "listpack";
    }

    @Override
    protected MemberTable table() {
        return indexed.open().table();
    }

    @Override
    protected int rootBytes() {
        return IndexedMembers.ROOT_BYTES;
    }

    @Override
    protected FieldRemoval removal() {
        return FieldRemoval.ZREM;
    }

    @Override
    protected void link() {
        indexed.build(packed.size(), adder -> packed.visit(0, packed.size(), false, adder));
    }

    @Override
    protected void removeLinked(long member) {
        indexed.open().remove(member);
    }

    @Override
    protected void follow(long oldMember, long newMember) {
        indexed.open().follow(oldMember, newMember);
    }

    @Override
    protected void forgetHidden() {
        super.forgetHidden();
        hiddenRanks = null;
    }

    @Override
    protected boolean disposeMembers() {
        return indexed.open().disposeSome();
    }

    @Override
    protected long relocateMembers(long cursor) {
        return indexed.open().relocateSome(cursor, this::afterMoving);
    }

    @Override
    protected void copyMembers(MemberCollection source) {
        indexed.build(source.storedSize(), adder -> ((SortedSetValue) source).visitStored(0, adder));
    }

    private long countBefore(RangeBound bound) {
        HiddenRanks skipped = hiddenRanks();
        long count = stored().countBefore(bound);
        return skipped == null ? count : count - skipped.countBelow(count);
    }

    /**
     * The ranks of the hidden members, or null if there are none. Ranking them takes time in proportion to their
     * number, so some are deleted first. Otherwise a series of such reads would leave active expiry little time, and
     * would stay slow for long.
     */
    private @Nullable HiddenRanks hiddenRanks() {
        HiddenMembers hidden = hidden();
        if (hidden == null) {
            return null;
        }
        if (hiddenRanks == null) {
            entry.expireMoreFields(hidden.count() / HIDDEN_PER_DELETED);
            forgetHidden();
            hiddenRanks = new HiddenRanks(indexed.open().ranksOf(requireNonNull(hidden())));
        }
        return hiddenRanks;
    }

    /** The packed form has no negative zero, and a score must not depend on which form a server has chosen. */
    private static double storable(double score) {
        return score == 0 ? 0 : score;
    }

    private boolean fitsPacked(List<Scored> members) {
        long bytes = 0;
        for (Scored member : members) {
            bytes += member.name().length() + PackedMembers.MAX_OVERHEAD_BYTES;
            if (bytes > Packing.MAX_BYTES
                    || !entry.packing()
                            .sortedSet
                            .allow(members.size(), member.name().length())) {
                return false;
            }
        }
        return true;
    }

    private Scored at(long rank) {
        return members(rank, 1).get(0);
    }

    private boolean hasPackedRoomFor(Slice name) {
        return packed.bytes() + name.length() < Packing.MAX_BYTES
                && entry.packing().sortedSet.allow(packed.size() + 1, name.length());
    }

    private Members stored() {
        return entry.isLinked() ? indexed.open() : packed;
    }
}
