package dev.ebb.keyspace;

import dev.ebb.base.settings.Directives;
import dev.ebb.base.time.Budget;
import dev.ebb.base.time.Chore;
import dev.ebb.keyspace.store.Table;
import java.util.ArrayDeque;
import java.util.Deque;

/** Frees deleted data: what is small at once, and big values and flushed tables in slices. */
final class Reclaimer implements Chore {
    private final int smallTableBytes;

    private final Keyspace keyspace;
    private final Deque<Entry> values = new ArrayDeque<>();
    private final Deque<Table> tables = new ArrayDeque<>();

    Reclaimer(Keyspace keyspace, Directives directives) {
        smallTableBytes = directives.threshold("small-table-bytes", 0, 64 * 1024);
        this.keyspace = keyspace;
    }

    /** Takes a key that has been unlinked from its table. */
    void dispose(Entry entry) {
        if (entry.isLinked() && entry.value().isBig()) {
            disposeLater(takeOver(entry));
            return;
        }
        boolean gone = false;
        while (!gone) {
            gone = entry.disposeSome();
        }
    }

    /** Takes an unlinked key out of {@code used_memory}, and returns a view of it that outlives the command. */
    Entry takeOver(Entry entry) {
        Entry doomed = new Entry(keyspace).bind(entry.table(), entry.record().ref());
        doomed.doom();
        return doomed;
    }

    /** Queues what {@link #takeOver} has returned. */
    void disposeLater(Entry doomed) {
        values.add(doomed);
    }

    void dispose(Table table) {
        table.account().doom();
        if (table.isInSnapshot() || table.account().bytes() > smallTableBytes) {
            tables.add(table);
            return;
        }
        boolean gone = false;
        while (!gone) {
            gone = disposeSome(table);
        }
    }

    int pendingObjects() {
        return values.size() + tables.size();
    }

    @Override
    public long run() {
        if (!hasWork()) {
            return IDLE;
        }
        Budget budget = keyspace.clock().slice();
        do {
            if (!values.isEmpty()) {
                if (values.element().disposeSome()) {
                    values.remove();
                }
            } else if (disposeSome(tables.element())) {
                tables.remove();
            }
            keyspace.memory().releaseEmptyRegions();
        } while (hasWork() && !budget.isSpent());
        return hasWork() ? AT_ONCE : IDLE;
    }

    private boolean hasWork() {
        return !values.isEmpty() || (!tables.isEmpty() && !tables.element().isInSnapshot());
    }

    private boolean disposeSome(Table table) {
        Entry entry = new Entry(keyspace);
        return table.disposeSome(ref -> dispose(entry.bind(table, ref)));
    }
}
