package dev.ebb.tools.inspect;

import dev.ebb.base.bytes.Words;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.Value;
import dev.ebb.keyspace.hashes.HashValue;
import dev.ebb.keyspace.store.Extension;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Counts the keys of a data set, those that are past their deadline too. */
public final class KeyCensus {
    /** @param name in double quotes and escaped, unless it is one plain word */
    public record Key(int database, String name, String type, long memoryBytes) {}

    private static final int BIGGEST = 10;
    private static final int KEYS_PER_SCAN = 1000;
    private static final Comparator<Key> BY_SIZE = Comparator.comparingLong(Key::memoryBytes);

    private final Map<String, Long> byType = new TreeMap<>();
    private final Map<Integer, Long> byDatabase = new TreeMap<>();
    private final LongSummaryStatistics deadlines = new LongSummaryStatistics();
    private final Queue<Key> biggest = new PriorityQueue<>(BY_SIZE);
    private final long nowMs;
    private final long keys;
    private final int libraries;
    private long expiredKeys;
    private long hashesWithDeadlines;
    private long setsWithDeadlines;
    private long memoryBytes;

    KeyCensus(Keyspace keyspace) {
        nowMs = keyspace.clock().liveMs();
        keys = keyspace.size();
        libraries = keyspace.libraries().sources().size();
        for (Database database : keyspace.databases()) {
            long cursor = 0;
            do {
                cursor = database.scan(cursor, KEYS_PER_SCAN, value -> count(database.index(), value));
            } while (cursor != 0);
        }
    }

    public long keys() {
        return keys;
    }

    public Map<String, Long> keysByType() {
        return byType;
    }

    public Map<Integer, Long> keysByDatabase() {
        return byDatabase;
    }

    public long keysWithDeadline() {
        return deadlines.getCount();
    }

    public long expiredKeys() {
        return expiredKeys;
    }

    public @Nullable Instant earliestDeadline() {
        return deadlines.getCount() == 0 ? null : Instant.ofEpochMilli(deadlines.getMin());
    }

    public @Nullable Instant latestDeadline() {
        return deadlines.getCount() == 0 ? null : Instant.ofEpochMilli(deadlines.getMax());
    }

    public long hashesWithFieldDeadlines() {
        return hashesWithDeadlines;
    }

    /** Sorted sets count too. */
    public long setsWithMemberDeadlines() {
        return setsWithDeadlines;
    }

    public int functionLibraries() {
        return libraries;
    }

    public long memoryBytes() {
        return memoryBytes;
    }

    /** The biggest comes first. */
    public List<Key> biggestKeys() {
        return biggest.stream().sorted(BY_SIZE.reversed()).toList();
    }

    private void count(int database, Value value) {
        long bytes = value.memoryBytes();
        memoryBytes += bytes;
        byType.merge(value.type().name(), 1L, Long::sum);
        byDatabase.merge(database, 1L, Long::sum);
        if (value.hasDeadline()) {
            deadlines.accept(value.deadlineMs());
            expiredKeys += value.deadlineMs() < nowMs ? 1 : 0;
        }
        if (value instanceof HashValue hash && hash.earliestDeadlineMs() != Database.NO_DEADLINE) {
            hashesWithDeadlines++;
        }
        setsWithDeadlines += value.holds(Extension.MEMBER_DEADLINES) ? 1 : 0;
        if (biggest.size() < BIGGEST || bytes > biggest.element().memoryBytes()) {
            biggest.add(new Key(
                    database, Words.quoteIfNeeded(value.key()), value.type().name(), bytes));
            if (biggest.size() > BIGGEST) {
                biggest.remove();
            }
        }
    }
}
