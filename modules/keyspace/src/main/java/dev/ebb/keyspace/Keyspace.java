package dev.ebb.keyspace;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.buffers.ChunkPool;
import dev.ebb.base.bytes.MemorySource;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.stats.Counter;
import dev.ebb.base.stats.Report;
import dev.ebb.base.stats.Section;
import dev.ebb.base.stats.Statistics;
import dev.ebb.base.time.Chore;
import dev.ebb.base.time.Clock;
import dev.ebb.keyspace.effects.EffectStream;
import dev.ebb.keyspace.index.DeadlineHeap;
import dev.ebb.keyspace.index.SeededHash;
import dev.ebb.keyspace.memory.Memory;
import dev.ebb.keyspace.store.KeyRecord;
import dev.ebb.keyspace.store.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** All the data of one server. One thread owns it. */
public final class Keyspace implements AutoCloseable {
    public static final int MAX_DATABASES = 1 << 16;

    private static final int TTL_SAMPLES = 32;

    private final Memory memory;
    private final ChunkPool buffers;
    private final EffectStream effects = new EffectStream();
    private final List<Database> databases = new ArrayList<>();
    private final @Nullable ValueType<?>[] types = new ValueType<?>[ValueType.MAX_TYPES];
    private final Clock clock;
    private final RandomGenerator random;
    private final SeededHash hasher;
    private final ExpiryPermissions rules;
    private final AccessStamps stamps;
    private final Packing packing;
    private final OpenEntries openEntries;
    private final Reclaimer reclaimer;
    private final FieldReaper fieldReaper;
    private final Directive<Integer> databaseCount;
    private final Counter hits;
    private final Counter misses;
    private final Counter expiredKeys;
    private final Counter expiredReads;
    private final Counter evictedKeys;
    private final ChangeListeners listener = new ChangeListeners();
    private @Nullable ChangeGuard guard;
    private final Libraries libraries = new Libraries(() -> this.changes++);
    private final int bigValueBytes;
    private long changes;

    public Keyspace(
            List<ValueType<?>> valueTypes,
            Clock clock,
            RandomGenerator random,
            RandomGenerator secrets,
            MemorySource memorySource,
            Directives directives,
            Statistics statistics) {
        valueTypes.forEach(type -> types[type.id()] = type);
        this.clock = clock;
        this.random = random;
        memory = new Memory(memorySource);
        buffers = new ChunkPool(memorySource, clock::nanos, directives, statistics);
        hasher = new SeededHash(secrets);
        rules = new ExpiryPermissions(directives);
        stamps = new AccessStamps(directives, clock, random);
        packing = new Packing(directives);
        bigValueBytes = directives.threshold("big-value-bytes", 32, 256 * 1024);
        databaseCount = directives
                .integer("databases", 16, 1, MAX_DATABASES, "How many numbered databases there are.")
                .fixedAtStart();
        expiredKeys = statistics.counter("expired_keys");
        fieldReaper = new FieldReaper(this, listener, directives, statistics);
        evictedKeys = statistics.counter("evicted_keys");
        expiredReads = statistics.counter("expired_reads_served");
        hits = statistics.counter("keyspace_hits");
        misses = statistics.counter("keyspace_misses");
        openEntries = new OpenEntries(this);
        reclaimer = new Reclaimer(this, directives);
        statistics.add(Section.KEYSPACE, this::reportDatabases);
        statistics.add(Section.MEMORY, report -> report.field("lazyfree_pending_objects", reclaimer.pendingObjects()));
    }

    public int databaseCount() {
        return databaseCount.get();
    }

    public Database database(int index) {
        while (databases.size() <= Objects.checkIndex(index, databaseCount())) {
            databases.add(new Database(this, databases.size(), newTable()));
        }
        return databases.get(index);
    }

    /** The databases up to the highest that has been used. The rest are empty. */
    public List<Database> databases() {
        return databases;
    }

    public long size() {
        return databases.stream().mapToLong(Database::size).sum();
    }

    /** Whether it holds neither keys nor functions. */
    public boolean isEmpty() {
        return size() == 0 && libraries.sources().isEmpty();
    }

    public boolean hasFieldDeadlines() {
        return databases.stream()
                .anyMatch(database -> database.table().fieldDeadlines().size() > 0);
    }

    public void flush(Database database) {
        settle();
        Table empty = newTable();
        listener.flushing(database);
        changes += Math.max(1, database.size());
        reclaimer.dispose(database.exchange(empty));
    }

    public void flushAll() {
        database(0);
        databases.forEach(this::flush);
    }

    public void swap(Database one, Database other) {
        settle();
        one.exchange(other.exchange(one.table()));
        changes++;
        listener.swapped(one, other);
    }

    /**
     * Ends a command's work on its keys: announces the changes, deletes collections that are now empty, and closes
     * every value. A command that goes through many keys may call it after each.
     */
    public void settle() {
        openEntries.settle();
        memory.releaseEmptyRegions();
    }

    /** How many changes commands have made since the start. Expiry and eviction are not among them. */
    public long changes() {
        return changes;
    }

    /** Adds a listener, unless it is there. */
    public void listen(ChangeListener added) {
        listener.add(added);
    }

    public void stopListening(ChangeListener removed) {
        listener.remove(removed);
    }

    /** Sets or removes the running snapshot. */
    public void guard(@Nullable ChangeGuard snapshot) {
        guard = snapshot;
    }

    public boolean isGuarded() {
        return guard != null;
    }

    /** Whether a running snapshot has all the old values that it can buffer. */
    public boolean isCongested() {
        return guard != null && guard.isCongested();
    }

    /** Whether a change to the key should wait, as a snapshot has yet to finish its big value. If so, that comes next. */
    public boolean mustWaitFor(Database database, Slice key) {
        Entry entry = database.stored(key);
        boolean pinned = false;
        if (entry != null && guard != null && guard.pins(entry)) {
            guard.hurry(entry);
            pinned = true;
        }
        settle();
        return pinned;
    }

    /** Frees deleted data in slices. */
    public Chore reclaiming() {
        return reclaimer;
    }

    public long hash(Slice bytes) {
        return hasher.of(bytes);
    }

    public Memory memory() {
        return memory;
    }

    public ChunkPool buffers() {
        return buffers;
    }

    public EffectStream effects() {
        return effects;
    }

    public Clock clock() {
        return clock;
    }

    public RandomGenerator random() {
        return random;
    }

    public ExpiryPermissions rules() {
        return rules;
    }

    public Libraries libraries() {
        return libraries;
    }

    public Packing packing() {
        return packing;
    }

    public AccessStamps stamps() {
        return stamps;
    }

    @Override
    public void close() {
        databases.clear();
        memory.close();
        buffers.close();
    }

    int bigValueBytes() {
        return bigValueBytes;
    }

    ValueType<?> type(int id) {
        return requireNonNull(types[id]);
    }

    OpenEntries openEntries() {
        return openEntries;
    }

    FieldReaper fieldReaper() {
        return fieldReaper;
    }

    Reclaimer reclaimer() {
        return reclaimer;
    }

    void beforeChange(Entry entry) {
        if (guard != null) {
            guard.beforeChange(entry);
        }
    }

    /** Lets the snapshot finish with a pinned key that has left its table. */
    void handToSnapshot(Entry entry) {
        Entry deleted = reclaimer.takeOver(entry);
        requireNonNull(guard).adopt(deleted, () -> reclaimer.disposeLater(deleted));
    }

    boolean isPinned(Entry entry) {
        return guard != null && guard.pins(entry);
    }

    void announce(Database database, Slice key, KeyEvent event, boolean isNew) {
        if (database.index() == Staging.INDEX) {
            return;
        }
        changes++;
        if (event.category() != KeyEvent.Category.NONE) {
            if (isNew) {
                listener.changed(database, key, KeyEvent.NEW);
            }
            listener.changed(database, key, event);
        }
    }

    void announceRetirement(Database database, Slice key, KeyEvent cause) {
        (cause.category() == KeyEvent.Category.EVICTED ? evictedKeys : expiredKeys).increment();
        listener.changed(database, key, cause);
    }

    void countRead(Database database, Slice key, @Nullable Entry found) {
        if (found != null) {
            hits.increment();
            if (found.record().isExpiredAt(clock.nowMs()) && !rules.isApplying()) {
                expiredReads.increment();
            }
        } else {
            misses.increment();
            listener.missed(database, key);
        }
    }

    Table newTable() {
        return new Table(memory, hasher, random);
    }

    private void reportDatabases(Report report) {
        for (Database database : databases) {
            if (database.size() > 0) {
                DeadlineHeap deadlines = database.table().deadlines();
                report.field(
                        "db" + database.index(),
                        "keys=" + database.size() + ",expires=" + deadlines.size() + ",avg_ttl="
                                + averageTtlMs(deadlines) + ",subexpiry="
                                + database.table().fieldDeadlines().size());
            }
        }
    }

    private long averageTtlMs(DeadlineHeap deadlines) {
        KeyRecord record = new KeyRecord(memory);
        int samples = Math.min(TTL_SAMPLES, deadlines.size());
        return (long) IntStream.range(0, samples)
                .map(sample -> (int) ((2L * sample + 1) * deadlines.size() / (2L * samples)))
                .mapToDouble(place -> record.bind(deadlines.refAt(place)).deadlineMs() - clock.nowMs())
                .filter(ttl -> ttl > 0)
                .average()
                .orElse(0);
    }
}
