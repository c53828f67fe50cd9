package dev.ebb.keyspace;

import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.index.SeededHash;
import dev.ebb.keyspace.memory.Memory;
import dev.ebb.keyspace.store.Table;
import dev.ebb.resp.Request;

/**
 * Warms the cache for a batch of keys before their commands run. A look-up misses twice, on the slot and on the record;
 * taking a pipeline's keys through each stage together lets those misses overlap. The look-ups then reuse each key's hash
 * and record.
 */
public final class Prefetcher {
    public static final int MAX_KEYS = 64;

    /** Most searches end within four slots. */
    private static final int SEARCHED_BYTES = 4 * Long.BYTES;

    private final Memory memory;
    private final SeededHash hasher;
    private final int minTableKeys;
    private final long[] hashes = new long[MAX_KEYS];
    private final long[] refs = new long[MAX_KEYS];
    private int count;

    Prefetcher(ValueContext context) {
        memory = context.memory;
        hasher = context.hasher;
        minTableKeys = context.minPrefetchedKeys;
    }

    /** A small table is in the cache anyway. */
    public boolean paysFor(Database database) {
        return database.size() >= minTableKeys;
    }

    /** Keys beyond {@link #MAX_KEYS} are left cold. */
    public void add(Slice key) {
        if (count < MAX_KEYS) {
            hashes[count++] = hasher.remember(key);
        }
    }

    public void add(Request request) {
        // Nearly every command with keys has one first, and a wrong guess costs only the touch.
        if (request.size() > 1) {
            add(request.get(1));
        }
    }

    /** For keys whose records are at hand, or are about to be made. */
    public void warmSlots(Database database) {
        touchSlots(database.table());
        count = 0;
    }

    public void warm(Database database) {
        Table table = database.table();
        touchSlots(table);
        for (int i = 0; i < count; i++) {
            refs[i] = table.firstCandidate(hashes[i]);
        }
        memory.touch(refs, count);
        count = 0;
    }

    private void touchSlots(Table table) {
        for (int i = 0; i < count; i++) {
            refs[i] = table.searchStart(hashes[i]);
        }
        memory.touch(refs, count, SEARCHED_BYTES);
    }
}
