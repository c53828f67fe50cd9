package dev.ebb.keyspace;

import dev.ebb.base.settings.Directives;
import dev.ebb.base.time.Budget;
import dev.ebb.base.time.Chore;
import dev.ebb.keyspace.memory.Memory;
import dev.ebb.keyspace.store.Table;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/**
 * Frees deleted data: what is small at once, and big values and flushed tables piece by piece.
 *
 * <p>The pieces are freed in slices between turns. That alone would not bound memory, because a turn can run any number
 * of commands that each build a big value and discard another. So while anything is waiting, a command that allocates
 * also frees as much, and the total that is allocated cannot grow. A command that only deletes pays nothing.
 */
final class Reclaimer implements Chore {
    private final ValueContext context;
    private final Memory memory;
    private final int smallTableBytes;
    private final Deque<Entry> values = new ArrayDeque<>();
    private final Deque<Table> tables = new ArrayDeque<>();

    /** Flushed tables that the snapshot has yet to walk. */
    private final List<Table> heldTables = new ArrayList<>();

    /** What was allocated when the queues were last empty. */
    private long ceilingBytes;

    Reclaimer(ValueContext context, Directives directives) {
        this.context = context;
        memory = context.memory;
        smallTableBytes = directives.threshold("small-table-bytes", 0, 64 * 1024);
    }

    /** Takes a key that has been unlinked from its table. */
    void dispose(Entry entry) {
        // A string of any length is freed in one step.
        if (entry.isLinked() && !entry.type().isString() && entry.value().isBig()) {
            disposeLater(takeOver(entry));
            return;
        }
        boolean gone = false;
        while (!gone) {
            gone = entry.disposeSome();
        }
    }

    /** Takes an unlinked key out of {@code used_memory}, and returns a view of it that outlives the scope. */
    Entry takeOver(Entry entry) {
        Entry doomed = new Entry(context).bind(entry.table(), entry.record().ref());
        doomed.doom();
        return doomed;
    }

    /** Queues what {@link #takeOver} has returned. */
    void disposeLater(Entry doomed) {
        enqueue(values, doomed);
    }

    void dispose(Table table) {
        disposeLocalDeadlines(table);
        table.account().doom();
        if (table.isInSnapshot()) {
            heldTables.add(table);
        } else if (table.account().bytes() > smallTableBytes) {
            enqueue(tables, table);
        } else {
            boolean gone = false;
            while (!gone) {
                gone = disposeSome(table);
            }
        }
    }

    void disposeLocalDeadlines(Table table) {
        Table notes = table.localDeadlines().takeAll();
        if (notes != null) {
            dispose(notes);
        }
    }

    int pendingObjects() {
        return values.size() + tables.size() + heldTables.size();
    }

    /** Frees as much as has been allocated since the queues were last empty. No value may be open. */
    void keepPace() {
        while (hasWork() && memory.allocatedBytes() > ceilingBytes) {
            disposeNextPiece();
        }
        memory.releaseEmptyRegions();
    }

    @Override
    public long run() {
        memory.releaseEmptyPages();
        memory.releaseEmptyRegions();
        for (int i = heldTables.size() - 1; i >= 0; i--) {
            if (!heldTables.get(i).isInSnapshot()) {
                enqueue(tables, heldTables.remove(i));
            }
        }
        if (!hasWork()) {
            return IDLE;
        }
        Budget budget = context.clock.slice();
        do {
            disposeNextPiece();
            memory.releaseEmptyRegions();
        } while (hasWork() && !budget.isSpent());
        return hasWork() ? AT_ONCE : IDLE;
    }

    private <T> void enqueue(Deque<T> queue, T garbage) {
        if (!hasWork()) {
            ceilingBytes = memory.allocatedBytes();
        }
        queue.add(garbage);
    }

    private boolean hasWork() {
        return !values.isEmpty() || !tables.isEmpty();
    }

    /** The value or table is out of its queue meanwhile, so that a failure leaks it rather than frees a block twice. */
    private void disposeNextPiece() {
        long ceilingBefore = ceilingBytes;
        if (!values.isEmpty()) {
            Entry value = values.remove();
            if (!value.disposeSome()) {
                values.addFirst(value);
            }
        } else {
            Table table = tables.remove();
            if (!disposeSome(table)) {
                tables.addFirst(table);
            }
        }
        // Freeing a table may have queued one of its big values while the queues looked empty, which resets the
        // ceiling. So the ceiling is restored.
        ceilingBytes = ceilingBefore;
    }

    private boolean disposeSome(Table table) {
        Entry entry = new Entry(context);
        return table.disposeSome(ref -> dispose(entry.bind(table, ref)));
    }
}
