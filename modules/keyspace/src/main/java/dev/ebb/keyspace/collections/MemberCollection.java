package dev.ebb.keyspace.collections;

import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.CacheLines;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.Entry;
import dev.ebb.keyspace.ExpiringFields;
import dev.ebb.keyspace.FieldRemoval;
import dev.ebb.keyspace.Value;
import dev.ebb.keyspace.store.Extension;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What sets and sorted sets share: a {@link MemberTable} once they are linked, and deadlines for its members. A packed one
 * is linked when it gets its first deadline. One without deadlines pays only for the test of {@link #hasMemberDeadlines}.
 *
 * <p>A subclass asks {@link #isExpired} before it uses one member, and {@link #hidden} before it reads many. Both delete
 * what a write must not merely hide. A look-up returns no collection whose members are all hidden.
 */
public abstract class MemberCollection extends ExpiringCollection {
    private @Nullable TimedMembers timed;
    private @Nullable HiddenMembers hidden;

    protected MemberCollection(Entry entry) {
        super(entry);
    }

    public abstract boolean contains(Slice name);

    /** Like {@link #contains}, for many names while the collection stays as it is. It opens a table only once. */
    public final Predicate<Slice> membership() {
        return entry.isLinked() && !hasMemberDeadlines() ? table()::contains : this::contains;
    }

    public final long size() {
        HiddenMembers expired = hidden();
        return storedSize() - (expired == null ? 0 : expired.count());
    }

    /** Whether any stored member has a deadline. */
    public final boolean hasMemberDeadlines() {
        return holds(Extension.MEMBER_DEADLINES);
    }

    @Override
    public final long deadlineMs(Slice name) {
        return contains(name) ? storedDeadlineMs(name) : NO_FIELD;
    }

    /** {@link Database#NO_DEADLINE} for a member that has none, or is not stored. */
    public final long storedDeadlineMs(Slice name) {
        return hasMemberDeadlines() ? timed().deadlineMs(name) : Database.NO_DEADLINE;
    }

    @Override
    public final long earliestDeadlineMs() {
        return hasMemberDeadlines() ? timed().open().earliestMs() : Database.NO_DEADLINE;
    }

    @Override
    public final void setDeadline(Slice name, long deadlineMs) {
        if (deadlineMs != Database.NO_DEADLINE) {
            long storedMs = Math.min(deadlineMs, MAX_DEADLINE_MS);
            entry.beginChange();
            entry.beforeFieldDeadline(name, storedMs);
            if (!entry.isLinked()) {
                link();
            }
            timed().set(name, storedMs);
        } else if (storedDeadlineMs(name) != Database.NO_DEADLINE) {
            entry.beginChange();
            timed().clear(table().find(name));
        }
    }

    /**
     * Members with a deadline before this time are left out when the value is saved. So DUMP shows no expired member,
     * while a snapshot, or a write that restates the value, has them all. A saved value is never empty.
     */
    public final long unsavedBeforeMs() {
        long timeMs = entry.hiddenFromReadBeforeMs();
        return hasMemberDeadlines() && !timed().areAllDueBefore(timeMs) ? timeMs : 0;
    }

    /** How many stored members have a deadline before this time. */
    public final long countDueBefore(long timeMs) {
        return hasMemberDeadlines() ? timed().open().countDueBefore(timeMs) : 0;
    }

    /** The table of a linked value, opened. */
    protected abstract MemberTable table();

    /** How much of the root block the subclass uses. It is a whole number of words. */
    protected abstract int rootBytes();

    protected abstract FieldRemoval removal();

    /** Turns the packed form into the linked one. If memory runs out, the value stays as it was. */
    protected abstract void link();

    /** Removes a member of the table, after {@link #beforeRemoving}. It tells nobody, and needs no memory. */
    protected abstract void removeLinked(long member);

    /** Is told of a member that has moved because it got room for a deadline. The old block is already free. */
    protected void follow(long oldMember, long newMember) {}

    /** Like {@link #relocateSome}, for all but the deadlines. It must call {@link #afterMoving}. */
    protected abstract long relocateMembers(long cursor);

    /** Like {@link #disposeSome}, once the deadlines are gone. */
    protected abstract boolean disposeMembers();

    /** Like {@link #copyLinked}, for the stored members without their deadlines. */
    protected abstract void copyMembers(MemberCollection source);

    /** Whether this is a stored member that counts as gone. For a write, it has then been deleted. */
    protected final boolean isExpired(Slice name) {
        if (!hasMemberDeadlines() || !hides(earliestDeadlineMs()) || !hides(storedDeadlineMs(name))) {
            return false;
        }
        entry.meetHiddenField(name);
        return true;
    }

    /** The members to hide, or null if there are none. A write has none, because this deletes them. */
    protected final @Nullable HiddenMembers hidden() {
        if (!hasMemberDeadlines() || !hides(earliestDeadlineMs())) {
            return null;
        }
        entry.beforeReadingAllFields();
        long beforeMs = entry.hiddenFromReadBeforeMs();
        if (beforeMs == 0) {
            return null;
        }
        if (hidden == null) {
            hidden = new HiddenMembers(table(), timed().open(), beforeMs);
        }
        return hidden;
    }

    /** Drops what has been worked out about the hidden members. */
    protected void forgetHidden() {
        hidden = null;
    }

    /** A live member of a linked value's table, chosen evenly. */
    protected final long randomMember() {
        HiddenMembers expired = hidden();
        return expired == null ? table().random() : expired.randomLive(entry.random());
    }

    /**
     * Sets the deadline of a member that has just been put. If memory runs out a new member goes again, or it would stay
     * for good.
     *
     * @param deadlineMs may be {@link Database#NO_DEADLINE} or {@link Database#KEEP_DEADLINE}
     */
    protected final void finishPut(Slice name, boolean isNew, long deadlineMs) {
        if (deadlineMs == Database.KEEP_DEADLINE || (deadlineMs == Database.NO_DEADLINE && isNew)) {
            return;
        }
        try {
            setDeadline(name, deadlineMs);
        } catch (MemoryExhaustedException e) {
            if (isNew) {
                remove(name);
            }
            throw e;
        }
    }

    /** Must be called before a member leaves the table. */
    protected final void beforeRemoving(long member) {
        if (hasMemberDeadlines()) {
            timed().clear(member);
        }
    }

    /** Must be called after compaction has moved a member. */
    protected final void afterMoving(long member) {
        if (hasMemberDeadlines()) {
            timed().open().follow(member);
        }
    }

    @Override
    protected final ExpiringFields expiringFields() {
        return timed();
    }

    @Override
    protected final boolean disposeSome() {
        return (!hasMemberDeadlines() || timed().open().disposeSome()) && disposeMembers();
    }

    @Override
    protected final long relocateSome(long cursor) {
        if (MemberDeadlines.isOwnCursor(cursor)) {
            return hasMemberDeadlines() ? timed().open().relocateSome(cursor) : 0;
        }
        long next = relocateMembers(cursor);
        return next == 0 && hasMemberDeadlines() ? MemberDeadlines.FIRST_CURSOR : next;
    }

    @Override
    protected final void warmIndex(long memberHash, CacheLines lines) {
        if (entry.isLinked()) {
            lines.add(table().searchStart(memberHash));
        }
    }

    @Override
    protected final void warmMember(long memberHash, CacheLines lines) {
        if (entry.isLinked()) {
            lines.add(table().firstCandidate(memberHash));
        }
    }

    @Override
    protected final void copyLinked(Value source) {
        MemberCollection original = (MemberCollection) source;
        copyMembers(original);
        original.forEachStoredDeadline((name, deadlineMs) -> timed().set(name, deadlineMs));
    }

    /** It is made on first use, since most views never meet a deadline. */
    private TimedMembers timed() {
        if (timed == null) {
            timed = new TimedMembers(entry, this);
        }
        return timed;
    }
}
