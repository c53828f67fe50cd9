package dev.ebb.keyspace;

import dev.ebb.keyspace.effects.DecodedStrings;
import dev.ebb.keyspace.memory.Memory;
import dev.ebb.keyspace.store.Table;
import java.util.function.IntConsumer;

/**
 * Stores the strings of a snapshot or a move, many at a time. It has the outcome of a quiet {@link Database#put} of each, with less
 * work: the keys' cache misses overlap, each is hashed once, and none is opened in a scope.
 */
public final class StringBatch {
    public static final int MAX_KEYS = 64;

    /** The index has been sized for all the keys, so its runs of slots are short for most of the load. */
    private static final int SEARCHED_BYTES = 2 * Long.BYTES;

    private final Memory memory;
    private final QuietWriter writer;
    private final long[] hashes = new long[MAX_KEYS];
    private final long[] slots = new long[MAX_KEYS];

    StringBatch(Memory memory, QuietWriter writer) {
        this.memory = memory;
        this.writer = writer;
    }

    /**
     * Adds up to {@link #MAX_KEYS} keys in order, and returns how many it has added itself.
     *
     * @param unusual is left each key that is there already, whose string is long, or whose deadline is before {@code earliestMs}
     */
    public int addAll(Database database, DecodedStrings strings, long earliestMs, IntConsumer unusual) {
        warm(database.table(), strings);
        int added = 0;
        for (int i = 0; i < strings.size(); i++) {
            if (add(database, strings, i, earliestMs)) {
                added++;
            } else {
                unusual.accept(i);
            }
        }
        return added;
    }

    /** Warms the slots of the index, and returns the keys' hashes, which are good until the next call. */
    long[] warm(Table table, DecodedStrings strings) {
        for (int i = 0; i < strings.size(); i++) {
            hashes[i] = table.hashOf(strings.key(i));
        }
        // The index's directory misses the cache too, and only in a tight loop do those misses overlap.
        for (int i = 0; i < strings.size(); i++) {
            slots[i] = table.searchStart(hashes[i]);
        }
        memory.touch(slots, strings.size(), SEARCHED_BYTES);
        return hashes;
    }

    /** Follows {@link #warm}, for keys that may be there already. */
    void warmRecords(Table table, int count) {
        for (int i = 0; i < count; i++) {
            slots[i] = table.firstCandidate(hashes[i]);
        }
        memory.touch(slots, count);
    }

    private boolean add(Database database, DecodedStrings strings, int index, long earliestMs) {
        long deadlineMs = strings.deadlineMs(index);
        return (deadlineMs == Database.NO_DEADLINE || deadlineMs >= earliestMs)
                && writer.add(database, hashes[index], strings.key(index), strings.value(index), deadlineMs);
    }
}
