package dev.ebb.keyspace;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The keys that the running command has open. A key that is named twice gets one entry, or a change through one would
 * leave the other pointing at freed memory. The first few entries are reused, so most commands allocate nothing.
 */
final class OpenEntries {
    private static final int POOLED = 8;

    private final Keyspace keyspace;
    private final @Nullable Entry[] pool = new Entry[POOLED];
    private final List<Entry> changed = new ArrayList<>();
    private final Map<Long, Entry> beyondPool = new HashMap<>();
    private int openCount;

    OpenEntries(Keyspace keyspace) {
        this.keyspace = keyspace;
    }

    /** An entry to search with. It stays spare unless it is passed to {@link #open}. */
    Entry spare() {
        Entry entry = openCount < POOLED ? pool[openCount] : null;
        return entry == null ? newSpare() : entry;
    }

    /** The entry for the record that the spare one is bound to: itself, unless another is there first. */
    Entry open(Entry spare, Database database) {
        long ref = spare.record().ref();
        for (int i = 0; i < openCount; i++) {
            Entry entry = requireNonNull(pool[i]);
            if (entry.isAttached() && entry.record().ref() == ref) {
                return entry;
            }
        }
        if (openCount < POOLED) {
            openCount++;
        } else {
            Entry earlier = beyondPool.get(ref);
            if (earlier != null && earlier.isAttached()) {
                return earlier;
            }
            beyondPool.put(ref, spare);
        }
        spare.attach(database.table(), database);
        return spare;
    }

    void noteChanged(Entry entry) {
        changed.add(entry);
    }

    void noteMoved(Entry entry, long oldRef) {
        if (beyondPool.remove(oldRef, entry)) {
            beyondPool.put(entry.record().ref(), entry);
        }
    }

    /** Announces the changes in the order that they began, and closes every entry. */
    void settle() {
        if (!changed.isEmpty()) {
            for (int i = 0; i < changed.size(); i++) {
                changed.get(i).settle();
            }
            changed.clear();
        }
        if (openCount == POOLED) {
            beyondPool.clear();
        }
        openCount = 0;
    }

    private Entry newSpare() {
        Entry entry = new Entry(keyspace);
        if (openCount < POOLED) {
            pool[openCount] = entry;
        }
        return entry;
    }
}
