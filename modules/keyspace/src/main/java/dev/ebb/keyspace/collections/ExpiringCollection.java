package dev.ebb.keyspace.collections;

import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.Entry;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.keyspace.Value;
import java.util.function.ObjLongConsumer;

/**
 * A hash, a set or a sorted set: a value whose fields can have deadlines of their own. A member counts as a field here.
 *
 * <p>A look-up deletes only so many expired fields, and on a replica none. Those that remain count as gone whenever an
 * expired key would, except in the methods that say "stored". When a write command reads one, it is deleted instead of
 * hidden, because a replay of the command would find it.
 */
public abstract class ExpiringCollection extends Value {
    /** The latest deadline that Redis gives a field, in the year 4199. A later one is lowered to this. */
    public static final long MAX_DEADLINE_MS = (1L << 46) - 1;

    /** What {@link #deadlineMs(Slice)} says of a field that is not there. */
    public static final long NO_FIELD = -2;

    protected ExpiringCollection(Entry entry) {
        super(entry);
    }

    /** Counts the expired fields too. */
    public abstract long storedSize();

    /** Milliseconds since 1970, {@link Database#NO_DEADLINE} or {@link #NO_FIELD}. */
    public abstract long deadlineMs(Slice name);

    /** Sets or, with {@link Database#NO_DEADLINE}, clears the deadline of a field that is there. */
    public abstract void setDeadline(Slice name, long deadlineMs);

    /** The earliest deadline of a stored field, or {@link Database#NO_DEADLINE}. */
    public abstract long earliestDeadlineMs();

    /** Returns whether the field was there. */
    public abstract boolean remove(Slice name);

    /** Visits each stored field that has a deadline. */
    public final void forEachStoredDeadline(ObjLongConsumer<Slice> visitor) {
        if (earliestDeadlineMs() != Database.NO_DEADLINE) {
            expiringFields().forEachDeadline(visitor);
        }
    }

    /** Marks the value as changed, so that listeners hear of a command even if it changes nothing else. */
    public final void markChanged() {
        entry.beginChange();
    }

    /** Reports the changes so far, and reports them again under a second name. */
    public final void alsoAs(KeyEvent event) {
        continueAs(event);
        markChanged();
    }

    @Override
    protected final boolean isSpent() {
        return storedSize() == 0;
    }

    /** Whether a stored field with this deadline counts as gone. */
    protected final boolean hides(long deadlineMs) {
        return deadlineMs != Database.NO_DEADLINE && deadlineMs < entry.hiddenBeforeMs();
    }
}
