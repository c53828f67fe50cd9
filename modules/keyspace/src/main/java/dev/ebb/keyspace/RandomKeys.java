package dev.ebb.keyspace;

import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.slots.SlotAccess;
import dev.ebb.keyspace.store.KeyRecord;
import dev.ebb.keyspace.store.Table;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds a key for RANDOMKEY, among keys that may have expired or that a shard may hide. */
final class RandomKeys {
    /**
     * How many expired or hidden keys it draws before it gives up drawing. The limit is needed because a replica may
     * hold no other keys.
     */
    private static final int MAX_MISSES = 100;

    private static final int KEYS_PER_STEP = 16;

    private RandomKeys() {}

    static @Nullable Value draw(Database database, Reaper reaper, SlotAccess slots) {
        Table table = database.table();
        KeyRecord record = new KeyRecord(table.account().memory());
        int misses = 0;
        while (database.visibleSize() > 0 && misses < MAX_MISSES) {
            long ref = table.randomRef();
            long sizeBefore = table.size();
            if (!slots.isHidden(record.bind(ref).key()) && reaper.expireIfDue(database, ref)) {
                return database.open(ref).value();
            }
            misses += table.size() == sizeBefore ? 1 : 0;
        }
        boolean mayHaveFrozenKeys =
                database.visibleSize() < table.size() || !slots.held().isEmpty();
        if (database.visibleSize() == 0 || !mayHaveFrozenKeys) {
            return null;
        }
        long start = table.cursorAt(table.hashOf(record.bind(table.randomRef())));
        Value found = firstFrom(database, start);
        return found != null ? found : firstFrom(database, 0);
    }

    /**
     * Scans for the first visible key. It is the fallback on a shard that hides nearly all its keys, and takes longer
     * the fewer are visible.
     */
    private static @Nullable Value firstFrom(Database database, long start) {
        List<Slice> found = new ArrayList<>();
        long cursor = start;
        do {
            cursor = database.scan(
                    cursor, KEYS_PER_STEP, value -> found.add(value.key().copy()));
        } while (cursor != 0 && found.isEmpty());
        return found.isEmpty() ? null : database.inspect(found.get(0));
    }
}
