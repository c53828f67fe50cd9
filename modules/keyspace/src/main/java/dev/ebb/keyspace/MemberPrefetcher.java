package dev.ebb.keyspace;

import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.index.SeededHash;
import dev.ebb.keyspace.memory.Memory;
import dev.ebb.keyspace.store.Table;

/**
 * Goes on where a {@link Prefetcher} stops: it warms the cache for the members of hashes, sets and sorted sets that a
 * batch of commands will look up. Such a look-up misses up to three times, on the collection's root, on its index and on
 * the member, and the whole batch takes each of those steps together. Only the hash of each member is kept for its
 * look-up, so a wrong guess at a key or a member costs only the touch.
 */
public final class MemberPrefetcher {
    private final SeededHash hasher;
    private final Entry entry;
    private final CacheLines lines;
    private final long[] keyHashes = new long[Prefetcher.MAX_KEYS];
    private final long[] memberHashes = new long[Prefetcher.MAX_KEYS];
    private final long[] records = new long[Prefetcher.MAX_KEYS];
    private int count;

    MemberPrefetcher(ValueContext values) {
        hasher = values.hasher;
        entry = new Entry(values);
        lines = new CacheLines(values.memory);
    }

    /** Members beyond {@link Prefetcher#MAX_KEYS} are left cold. */
    public void add(Slice key, Slice member) {
        if (count < Prefetcher.MAX_KEYS) {
            keyHashes[count] = hasher.of(key);
            memberHashes[count++] = hasher.remember(member);
        }
    }

    public void warm(Database database) {
        int added = count;
        count = 0;
        // A single look-up has no other to overlap with.
        if (added < 2) {
            return;
        }
        Table table = database.table();
        int found = warmRoots(table, added);
        for (int i = 0; i < found; i++) {
            entry.bind(table, records[i]).value().warmIndex(memberHashes[i], lines);
        }
        lines.touch();
        for (int i = 0; i < found; i++) {
            entry.bind(table, records[i]).value().warmMember(memberHashes[i], lines);
        }
        lines.touch();
        // A table that is flushed later must not be kept alive.
        entry.detach();
    }

    /** Keeps only the members whose keys have a record, and returns how many those are. */
    private int warmRoots(Table table, int added) {
        int found = 0;
        for (int i = 0; i < added; i++) {
            long ref = table.firstCandidate(keyHashes[i]);
            if (ref != Memory.NULL) {
                records[found] = ref;
                memberHashes[found++] = memberHashes[i];
                if (entry.record().bind(ref).isLinked()) {
                    lines.add(entry.root());
                }
            }
        }
        lines.touch();
        return found;
    }
}
