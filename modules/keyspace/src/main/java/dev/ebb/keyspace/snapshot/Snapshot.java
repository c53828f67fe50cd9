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
import java.util.List;
import java.util.Set;
import org.agrona.collections.LongArrayList;
import org.jspecify.annotations.Nullable;

/**
 * The data as it was at one moment between commands, the <em>cut</em>, handed to a sink while writes go on. There is no
 * fork and no copy of the data, and only one snapshot runs at a time.
 *
 * <p>A cursor walks the tables of the cut, expired keys included. A change to a key that the cursor has not reached
 * saves the old value first. One bit in each record says whether it has been saved. The cut flips the meaning of that
 * bit, which makes every record unsaved in one step, and a new record is born saved.
 *
 * <p>A big value would stall the server if it were saved in one go, so it is <em>opened</em> and saved in slices. Until
 * the last slice it is <em>pinned</em>: a command that declares its key waits, and the value is opened next. A script
 * that changes it by an undeclared key cannot wait. The value is then finished at once, and the keyspace's thread waits
 * for the sink whenever that has no room, because a stall costs less than a copy of any size.
 *
 * <p>A pinned value that is deleted needs no waiting: the snapshot <em>adopts</em> it, saves it next, and then frees it.
 *
 * <p>The snapshot is in one of three states:
 *
 * <ul>
 *   <li>Saving, with or without an open value.
 *   <li>Abandoned, on request or because something was thrown. The sink gets nothing more and no key is pinned, but the
 *       walk goes on to mark every record, or the next cut would take the unmarked ones for saved.
 *   <li>Ended, once the walk has passed every table.
 * </ul>
 *
 * <p>Invariants: the sink gets each key of the cut exactly once, and no other key; at most one value is open, and it
 * does not change; a failure never reaches the command whose change met it. A record is marked before it is written, so
 * a write that fails leaves a key out. That is why the owner must ask for {@link #failure()} before it publishes.
 */
public final class Snapshot implements ChangeGuard {

    private record Wanted(Table table, Slice key) {}

    private record Adopted(Entry entry, Runnable release) {}

    private final Keyspace keyspace;
    private final SnapshotSink sink;
    private final int keysPerStep;
    private final long keysAtCut;
    private final Deque<Table> tables = new ArrayDeque<>();

    /** Big values that clients are waiting to change: at most one for each client. */
    private final Set<Wanted> wanted = new LinkedHashSet<>();

    /** Big values of the cut that have been deleted since. They are in no table, so the cursor would miss them. */
    private final Deque<Adopted> adopted = new ArrayDeque<>();

    private final LongArrayList found = new LongArrayList();
    private final Entry visited;
    private final Entry big;
    private long[] refs = new long[0];
    private boolean bigIsOpen;
    private boolean abandoned;
    private long cursor;
    private long keysWritten;
    private @Nullable Throwable failure;

    /** Makes the cut. */
    public Snapshot(Keyspace keyspace, SnapshotSink sink, int keysPerStep) {
        if (keyspace.isGuarded() || keyspace.effects().isInUnit()) {
            throw new IllegalStateException("a snapshot starts between transactions, and after the last has ended");
        }
        this.keyspace = keyspace;
        this.sink = sink;
        this.keysPerStep = keysPerStep;
        keysAtCut = keyspace.size();
        visited = keyspace.newEntry();
        big = keyspace.newEntry();
        List<Database> databases = keyspace.databases();
        databases.forEach(database -> tables.add(database.table()));
        // Nothing from here on allocates, so no failure leaves only some of the tables cut.
        for (int i = 0; i < databases.size(); i++) {
            databases.get(i).table().beginSnapshot(databases.get(i).index());
        }
        keyspace.guard(this);
    }

    /** Walks until the budget is spent or the sink is full, and returns whether every key has been handed over. */
    public boolean advance(Budget budget) {
        while (!tables.isEmpty() && (abandoned || sink.hasRoom())) {
            try {
                saveNext();
            } catch (RuntimeException | Error e) {
                if (abandoned) {
                    // The marks cannot be finished, so no later snapshot could be trusted.
                    throw e;
                }
                fail(e);
            }
            if (budget.isSpent()) {
                break;
            }
        }
        if (tables.isEmpty()) {
            keyspace.guard(null);
            if (!abandoned && keysWritten != keysAtCut) {
                fail(new IllegalStateException(keysWritten + " keys were written, of " + keysAtCut + " at the cut"));
            }
        }
        return tables.isEmpty();
    }

    /** Whether the walk has passed every key. */
    public boolean hasEnded() {
        return tables.isEmpty();
    }

    /** Whether the walk stands still until the sink has room. */
    public boolean awaitsRoom() {
        return !abandoned && !sink.hasRoom();
    }

    /** Why the sink lacks some of the data, or null. */
    public @Nullable Throwable failure() {
        return failure;
    }

    /** Hands over nothing more. The walk must still be finished, which leaves the marks ready for the next snapshot. */
    public void abandon() {
        abandoned = true;
        bigIsOpen = false;
        wanted.clear();
    }

    @Override
    public void beforeChange(Entry entry) {
        Table table = entry.table();
        try {
            if (isOpen(entry)) {
                finishOpen();
            } else if (table.isUnsaved(entry.record())) {
                table.markSaved(entry.record());
                // Through another view: the command is in the middle of using this one, and its scratch space.
                saveAtOnce(visited.bind(table, entry.record().ref()));
            }
        } catch (RuntimeException | Error e) {
            fail(e);
        }
    }

    @Override
    public boolean pins(Entry entry) {
        return isOpen(entry) || isUnsavedAndBig(entry);
    }

    @Override
    public void adopt(Entry deleted, Runnable release) {
        adopted.add(new Adopted(deleted, release));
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

    private void fail(Throwable cause) {
        failure = cause;
        abandon();
    }

    private void saveNext() {
        if (bigIsOpen) {
            resume();
        } else if (!adopted.isEmpty()) {
            openOrReleaseAdopted();
        } else if (!wanted.isEmpty()) {
            openWanted();
        } else {
            step(tables.element());
        }
    }

    private void saveAtOnce(Entry entry) {
        if (abandoned) {
            return;
        }
        if (isWantedAndBig(entry)) {
            finishOpen();
            open(entry.table(), entry.record().ref());
            finishOpen();
            return;
        }
        if (sink.isFull()) {
            // Small values queue behind an open one, so that has to end before there can be room.
            finishOpen();
            sink.awaitRoom();
        }
        write(entry);
    }

    private void finishOpen() {
        while (bigIsOpen) {
            sink.awaitRoom();
            resume();
        }
    }

    private void resume() {
        if (sink.resume()) {
            bigIsOpen = false;
            keysWritten++;
        }
    }

    private void step(Table table) {
        found.clear();
        long next = table.scan(cursor, keysPerStep, found::addLong);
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

    private void openOrReleaseAdopted() {
        Entry first = adopted.element().entry();
        // Through a fresh view, because the one that was handed over does not see the mark change.
        if (isUnsavedAndBig(visited.bind(first.table(), first.record().ref()))) {
            open(first.table(), first.record().ref());
        } else {
            adopted.remove().release().run();
        }
    }

    private void openWanted() {
        Wanted first = wanted.iterator().next();
        wanted.remove(first);
        Table table = first.table();
        if (table.isInSnapshot() && table.find(first.key(), visited.record()) && table.isUnsaved(visited.record())) {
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
            if (sink.wants(entry.record().key())) {
                sink.write(entry.table().snapshotDatabase(), entry.value());
            }
            keysWritten++;
        }
    }

    private boolean isOpen(Entry entry) {
        return bigIsOpen && entry.record().ref() == big.record().ref();
    }

    private boolean isUnsavedAndBig(Entry entry) {
        return !abandoned && entry.table().isUnsaved(entry.record()) && isWantedAndBig(entry);
    }

    private boolean isWantedAndBig(Entry entry) {
        return entry.value().isBig() && sink.wants(entry.record().key());
    }
}
