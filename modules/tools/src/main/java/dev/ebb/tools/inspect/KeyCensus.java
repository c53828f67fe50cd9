package dev.ebb.tools.inspect;

import dev.ebb.base.bytes.Words;
import dev.ebb.base.slots.HashSlots;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.Value;
import dev.ebb.keyspace.hashes.HashValue;
import dev.ebb.keyspace.store.Extension;
import dev.ebb.tools.sources.Progress;
import java.time.Instant;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Counts the keys of a data set, those that are past their deadline too, in memory that does not grow with their number. */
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
    private final PrefixTree prefixes = new PrefixTree();
    private final ExpiryForecast expiry;
    private final @Nullable KeyCensus total;

    /** The hash slots in which it has keys. They are noted only for a part of a total. */
    private final BitSet slots = new BitSet();

    private long keys;
    private long hashesWithDeadlines;
    private long setsWithDeadlines;
    private long memoryBytes;

    /** @param total counts the same keys, and those of other shards; or null */
    KeyCensus(long nowMs, @Nullable KeyCensus total) {
        expiry = new ExpiryForecast(nowMs);
        this.total = total;
    }

    /** Whether the parts of a total can be shards of one cluster, rather than copies or strangers. */
    static boolean shareNoSlot(List<KeyCensus> parts) {
        BitSet all = new BitSet();
        parts.forEach(part -> all.or(part.slots));
        return all.cardinality()
                == parts.stream().mapToInt(part -> part.slots.cardinality()).sum();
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
        return expiry.keysPastDeadline();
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

    /** Each key is in exactly one group. The one with the most memory comes first. */
    public List<PrefixGroup> prefixes() {
        return prefixes.groups();
    }

    public ExpiryForecast expiry() {
        return expiry;
    }

    public long memoryBytes() {
        return memoryBytes;
    }

    /** The biggest comes first. */
    public List<Key> biggestKeys() {
        return biggest.stream().sorted(BY_SIZE.reversed()).toList();
    }

    void countAll(Keyspace keyspace, Progress progress) {
        long all = keys + keyspace.size();
        for (Database database : keyspace.databases()) {
            long cursor = 0;
            do {
                cursor = database.scan(cursor, KEYS_PER_SCAN, value -> count(database.index(), value));
                progress.report("Counting the keys", keys, all);
            } while (cursor != 0);
        }
    }

    void count(int database, Value value) {
        if (total != null) {
            total.count(database, value);
            slots.set(HashSlots.of(value.key()));
        }
        long bytes = value.memoryBytes();
        keys++;
        prefixes.count(value.key(), bytes, value.hasDeadline());
        memoryBytes += bytes;
        byType.merge(value.type().name(), 1L, Long::sum);
        byDatabase.merge(database, 1L, Long::sum);
        if (value.hasDeadline()) {
            deadlines.accept(value.deadlineMs());
            expiry.count(value.deadlineMs(), bytes);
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
