package dev.ebb.keyspace.eviction;

import dev.ebb.keyspace.EvictionPolicy;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.slots.SlotAccess;
import dev.ebb.keyspace.slots.SlotCounts;
import dev.ebb.keyspace.store.Table;

/**
 * Estimates the memory of the keys that are leaving a shard. It is about to be free, so no other key should be evicted
 * and no write refused on its account.
 *
 * <p>Those are the keys that await the purge. Under a policy that evicts they are also the held ones, which would
 * otherwise push out all the rest. Each counts as a key of average size. The average is taken once for each change of the
 * slots, so that the writes which the estimate lets in cannot raise it.
 */
final class DepartingKeys {
    private final Keyspace keyspace;
    private final SlotAccess slots;
    private long averagedAtChange = -1;
    private double bytesPerKey;

    DepartingKeys(Keyspace keyspace) {
        this.keyspace = keyspace;
        slots = keyspace.slots();
    }

    long bytes() {
        return slots.isSharded() ? bytesIn(keyspace.database(0).table()) : 0;
    }

    private long bytesIn(Table table) {
        SlotCounts counts = table.census().keys();
        long hidden = counts.runningSum(slots.hidden());
        long keys = hidden == 0 ? 0 : hidden - counts.sum(slots.incoming());
        if (!slots.held().isEmpty() && keyspace.stamps().policy() != EvictionPolicy.NOEVICTION) {
            keys += counts.sum(slots.held());
        }
        if (keys > 0 && averagedAtChange != slots.changes()) {
            averagedAtChange = slots.changes();
            bytesPerKey = (double) keyspace.memory().usedBytes() / (double) table.size();
        }
        return (long) (bytesPerKey * (double) keys);
    }
}
