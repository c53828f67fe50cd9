package dev.ebb.keyspace;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The stack of scopes, with the keys that are open in them.
 *
 * <p>A key that is named twice gets one entry, or a change through one would leave the other pointing at freed memory.
 * The scopes and the first few entries are reused, so most commands allocate nothing.
 */
final class Scopes {
    private static final int POOLED_ENTRIES = 8;

    private final ValueContext values;
    private final ExpiryPermissions permissions;
    private final Reclaimer reclaimer;

    /** The first {@code openCount} are open, oldest first, and any others are spare. */
    private final List<Entry> entries = new ArrayList<>();

    /** The open entries that are not pooled, by reference. The pooled ones are quicker to search in turn. */
    private final Map<Long, Entry> unpooled = new HashMap<>();

    private final List<Entry> changed = new ArrayList<>();
    private final Frame outside = new Frame(null);
    private Frame innermost = outside;
    private int openCount;

    Scopes(ValueContext values, ExpiryPermissions permissions, Reclaimer reclaimer) {
        this.values = values;
        this.permissions = permissions;
        this.reclaimer = reclaimer;
    }

    /** A scope inside that of a write belongs to the write, whatever the argument. */
    Scope open(boolean writes) {
        Frame frame = innermost.inner();
        frame.firstEntry = openCount;
        frame.firstChange = changed.size();
        frame.writes = writes || innermost.writes;
        enter(frame);
        return frame;
    }

    void requireNoOpenKeys() {
        if (openCount > 0) {
            throw new IllegalStateException("a table is being replaced while keys are open");
        }
    }

    /** An entry to search with. It stays spare unless it is passed to {@link #keep}. */
    Entry spare() {
        if (innermost.outer == null) {
            throw new IllegalStateException("a key is being looked up outside any scope");
        }
        if (openCount == entries.size()) {
            entries.add(new Entry(values));
        }
        return entries.get(openCount);
    }

    /** Opens the record that the spare entry is bound to. If that is open already, it returns the earlier entry. */
    Entry keep(Entry spare, Database database) {
        long ref = spare.record().ref();
        for (int i = 0; i < Math.min(openCount, POOLED_ENTRIES); i++) {
            Entry entry = entries.get(i);
            if (entry.isAttached() && entry.record().ref() == ref) {
                return entry;
            }
        }
        if (openCount >= POOLED_ENTRIES) {
            Entry earlier = unpooled.get(ref);
            if (earlier != null && earlier.isAttached()) {
                return earlier;
            }
            unpooled.put(ref, spare);
        }
        spare.openIn(database, openCount++);
        return spare;
    }

    void noteChanged(Entry entry) {
        changed.add(entry);
    }

    void noteMoved(Entry entry, long oldRef) {
        if (entry.rank() >= POOLED_ENTRIES && unpooled.remove(oldRef, entry)) {
            unpooled.put(entry.record().ref(), entry);
        }
    }

    private void enter(Frame frame) {
        innermost = frame;
        permissions.setWriting(frame.writes);
    }

    /** In the order that the changes began. A key of an outer scope waits for that scope to close. */
    private void finishChanges(Frame frame) {
        try {
            for (int i = frame.firstChange; i < changed.size(); i++) {
                if (changed.get(i).rank() >= frame.firstEntry) {
                    changed.get(i).finishChange();
                }
            }
        } finally {
            for (int i = changed.size() - 1; i >= frame.firstChange; i--) {
                if (changed.get(i).rank() >= frame.firstEntry) {
                    changed.remove(i);
                }
            }
        }
    }

    private void closeEntriesFrom(int first) {
        openCount = first;
        while (entries.size() > Math.max(first + 1, POOLED_ENTRIES)) {
            forget(entries.remove(entries.size() - 1));
        }
        if (first >= POOLED_ENTRIES && first < entries.size()) {
            forget(entries.get(first));
        }
    }

    private void forget(Entry entry) {
        unpooled.remove(entry.record().ref(), entry);
    }

    private final class Frame implements Scope {
        private final @Nullable Frame outer;
        private @Nullable Frame inner;
        private int firstEntry;
        private int firstChange;
        private boolean writes;

        Frame(@Nullable Frame outer) {
            this.outer = outer;
        }

        Frame inner() {
            if (inner == null) {
                inner = new Frame(this);
            }
            return inner;
        }

        @Override
        public void close() {
            if (!equals(innermost)) {
                throw new IllegalStateException("a scope is being closed out of turn");
            }
            try {
                if (changed.size() > firstChange) {
                    finishChanges(this);
                }
            } finally {
                closeEntriesFrom(firstEntry);
                enter(requireNonNull(outer));
            }
            if (openCount == 0) {
                // No value is left that could hold a view of freed memory.
                reclaimer.keepPace();
            }
        }
    }
}
