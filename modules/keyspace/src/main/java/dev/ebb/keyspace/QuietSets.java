package dev.ebb.keyspace;

import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.effects.DecodedStrings;
import dev.ebb.keyspace.store.Table;

/**
 * Does to the data what a replayed SET does, without opening the key in a scope or telling anyone.
 *
 * <p>So it works only during a load, and only while no listener, snapshot or consumer of effects needs to hear of a change.
 * It also declines a long string, a key that has a large value, and a key for which there is no memory. What it declines,
 * it leaves unchanged.
 */
public final class QuietSets {
    private final Keyspace keyspace;
    private final Changes changes;
    private final Reclaimer reclaimer;
    private final StringBatch batch;
    private final QuietWriter writer;

    /** Whether the last run replaced any value. If not, the next is unlikely to have records that are worth warming. */
    private boolean hasReplaced;

    QuietSets(Keyspace keyspace, Changes changes, Reclaimer reclaimer, QuietWriter writer) {
        this.keyspace = keyspace;
        this.changes = changes;
        this.reclaimer = reclaimer;
        this.writer = writer;
        batch = new StringBatch(keyspace.memory(), writer);
    }

    /** Returns false if it declines. */
    public boolean put(Database database, Slice key, Slice string, long deadlineMs) {
        if (!isUnobserved()) {
            return false;
        }
        keyspace.stamps().setTouching(true);
        boolean isStored = store(database, database.table().hashOf(key), key, string, deadlineMs);
        reclaimer.keepPace();
        return isStored;
    }

    /** Stores the strings in order until it declines one, and returns how many it has stored. */
    public int putAll(Database database, DecodedStrings strings) {
        if (!isUnobserved()) {
            return 0;
        }
        keyspace.stamps().setTouching(true);
        Table table = database.table();
        long[] hashes = batch.warm(table, strings);
        if (hasReplaced) {
            batch.warmRecords(table, strings.size());
        }
        long sizeBefore = table.size();
        int count = 0;
        while (count < strings.size()
                && store(
                        database, hashes[count], strings.key(count), strings.value(count), strings.deadlineMs(count))) {
            count++;
        }
        hasReplaced = table.size() - sizeBefore < count;
        reclaimer.keepPace();
        return count;
    }

    private boolean isUnobserved() {
        return keyspace.rules().isLoading()
                && keyspace.rules().isApplying()
                && !changes.hasListeners()
                && !keyspace.isGuarded()
                && !keyspace.effects().hasConsumer();
    }

    private boolean store(Database database, long hash, Slice key, Slice string, long deadlineMs) {
        try {
            // Every command that adds data keeps a region in reserve, so a load stops where its handler would.
            keyspace.memory().reserve(0);
            return writer.put(database, hash, key, string, deadlineMs);
        } catch (MemoryExhaustedException | OutOfMemoryError e) {
            return false;
        }
    }
}
