package dev.ebb.keyspace.snapshot;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.time.Budget;
import dev.ebb.keyspace.ChangeGuard;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.Entry;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.store.Table;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.Set;
import org.agrona.collections.LongArrayList;

/**
 * The data as it was at one moment between commands, handed to a sink while writes go on.
 *
 * <p>A cursor walks the tables of that moment, expired keys included. A change to a key that it has not reached saves
 * the old value first. One bit per record says which have been saved, and a new record is born saved, so each key of
 * the cut is written exactly once and no other. Only one snapshot can run at a time.
 */
public final class Snapshot implements ChangeGuard {
    private static final int KEYS_PER_STEP = 64;

    private record Wanted(Table table, Slice key) {}

    private final Keyspace keyspace;
    private final SnapshotSink sink;
    private final Deque<Table> tables = new ArrayDeque<>();

    /** Big values that clients are waiting to change: at most one for each client. */
    private final Set<Wanted> wanted = new LinkedHashSet<>();

    private final LongArrayList found = new LongArrayList();
    private final Entry visited;
    private final Entry big;
    private long[] refs = new long[0];
    private boolean bigIsOpen;
    private boolean abandoned;
    private long cursor;

    /** Makes the cut. */
    public Snapshot(Keyspace keyspace, SnapshotSink sink) {
        if (keyspace.isGuarded() || keyspace.effects().isInUnit()) {
            throw new IllegalStateException("a snapshot starts between transactions, and after the last has ended");
        }
        this.keyspace = keyspace;
        this.sink = sink;
        visited = new Entry(keyspace);
        big = new Entry(keyspace);
        for (Database database : keyspace.databases()) {
            database.table().beginSnapshot(database.index());
            tables.add(database.table());
        }
        keyspace.guard(this);
    }

    /** Walks until the budget is spent or the sink is full, and returns whether every key has been handed over. */
    public boolean advance(Budget budget) {
        while (!tables.isEmpty() && (abandoned || sink.hasRoom())) {
            if (bigIsOpen) {
                bigIsOpen = !sink.resume();
            } else if (!wanted.isEmpty()) {
                openWanted();
            } else {
                step(tables.element());
            }
            if (budget.isSpent()) {
                break;
            }
        }
        if (tables.isEmpty()) {
            keyspace.guard(null);
        }
        return tables.isEmpty();
    }

    /** Hands over nothing more. The walk must still be finished, which leaves the marks ready for the next snapshot. */
    public void abandon() {
        abandoned = true;
        bigIsOpen = false;
        wanted.clear();
    }

    @Override
    public void beforeChange(Entry entry) {
        while (isOpen(entry)) {
            bigIsOpen = !sink.resume();
        }
        if (entry.table().isUnsaved(entry.record())) {
            entry.table().markSaved(entry.record());
            // Through another view: the command is in the middle of using this one, and its scratch space.
            write(visited.bind(entry.table(), entry.record().ref()));
        }
    }

    @Override
    public boolean pins(Entry entry) {
        return isOpen(entry) || isUnsavedAndBig(entry);
    }

    @Override
    public void hurry(Entry entry) {
        if (!isOpen(entry)) {
            wanted.add(new Wanted(entry.table(), entry.record().key().copy()));
        }
    }

    @Override
    public boolean isCongested() {
        return !abandoned && sink.isCongested();
    }

    private void step(Table table) {
        found.clear();
        long next = table.index().scan(cursor, KEYS_PER_STEP, found::addLong);
        refs = found.toLongArray(refs.length == found.size() ? refs : new long[found.size()]);
        keyspace.memory().touch(refs, refs.length);
        for (long ref : refs) {
            visited.bind(table, ref);
            if (isUnsavedAndBig(visited)) {
                // The cursor stays, and the marks skip what this step has already saved.
                open(table, ref);
                return;
            }
            if (table.isUnsaved(visited.record())) {
                table.markSaved(visited.record());
                write(visited);
                if (!abandoned && !sink.hasRoom()) {
                    return;
                }
            }
        }
        cursor = next;
        if (cursor == 0) {
            tables.remove().endSnapshot();
        }
    }

    private void openWanted() {
        Wanted first = wanted.iterator().next();
        wanted.remove(first);
        Table table = first.table();
        if (table.isInSnapshot()
                && table.find(keyspace.hash(first.key()), first.key(), visited.record())
                && table.isUnsaved(visited.record())) {
            open(table, visited.record().ref());
        }
    }

    private void open(Table table, long ref) {
        table.markSaved(big.bind(table, ref).record());
        bigIsOpen = true;
        sink.begin(table.snapshotDatabase(), big.value());
    }

    private void write(Entry entry) {
        if (!abandoned) {
            sink.write(entry.table().snapshotDatabase(), entry.value());
        }
    }

    private boolean isOpen(Entry entry) {
        return bigIsOpen && entry.record().ref() == big.record().ref();
    }

    private boolean isUnsavedAndBig(Entry entry) {
        return !abandoned
                && entry.table().isUnsaved(entry.record())
                && entry.value().isBig();
    }
}
