package dev.ebb.commands.tracking;

import dev.ebb.base.bytes.Slice;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;

/**
 * Which clients have read each key since it last changed. Keys are held by name alone, because an invalidation names no
 * database. When a client stops tracking, the table is not searched for it: its id stays until the key changes or gets
 * another reader.
 */
final class ReadKeys {
    private static final long[] NOBODY = {};

    /**
     * Readers' ids are in sorted arrays, which are far smaller than sets. Keys are in the order of their first reading.
     */
    private final Map<Slice, long[]> readersByKey = new LinkedHashMap<>();

    private final LongPredicate isTracking;
    private long readerCount;

    ReadKeys(LongPredicate isTracking) {
        this.isTracking = isTracking;
    }

    void add(Slice key, long readerId) {
        long[] readers = readersByKey.getOrDefault(key, NOBODY);
        if (Arrays.binarySearch(readers, readerId) < 0) {
            long[] more = LongStream.concat(LongStream.of(readers).filter(isTracking), LongStream.of(readerId))
                    .sorted()
                    .toArray();
            readersByKey.put(key.copy(), more);
            readerCount += more.length - readers.length;
        }
    }

    /** Forgets a key, and returns its readers. */
    long[] remove(Slice key) {
        long[] readers = Objects.requireNonNullElse(readersByKey.remove(key), NOBODY);
        readerCount -= readers.length;
        return readers;
    }

    List<Slice> copyOfKeys() {
        return new ArrayList<>(readersByKey.keySet());
    }

    Slice oldest() {
        return readersByKey.keySet().iterator().next();
    }

    void clear() {
        readersByKey.clear();
        readerCount = 0;
    }

    int keyCount() {
        return readersByKey.size();
    }

    long readerCount() {
        return readerCount;
    }
}
