package dev.ebb.keyspace;

import dev.ebb.base.buffers.ChunkPool;
import dev.ebb.base.buffers.RecyclingSource;
import dev.ebb.base.bytes.MemorySource;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.slots.SlotSet;
import dev.ebb.base.stats.Report;
import dev.ebb.base.stats.Section;
import dev.ebb.base.stats.Statistics;
import dev.ebb.base.time.Chore;
import dev.ebb.base.time.Clock;
import dev.ebb.keyspace.effects.EffectStream;
import dev.ebb.keyspace.index.DeadlineHeap;
import dev.ebb.keyspace.index.DistinctNames;
import dev.ebb.keyspace.memory.Memory;
import dev.ebb.keyspace.rules.KeyRuleList;
import dev.ebb.keyspace.slots.SlotAccess;
import dev.ebb.keyspace.store.DeadlineFloor;
import dev.ebb.keyspace.store.KeyRecord;
import dev.ebb.keyspace.store.SlotCensus;
import dev.ebb.keyspace.store.Table;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** All the data of one server, and the place where the parts that manage it are put together. One thread owns it. */
public final class Keyspace implements AutoCloseable {
    public static final int MAX_DATABASES = 1 << 16;

    private static final int TTL_SAMPLES = 32;

    private final RecyclingSource dataSource;
    private final RecyclingSource bufferSource;
    private final Memory memory;
    private final ChunkPool buffers;
    private final EffectStream effects;
    private final List<Database> databases = new ArrayList<>();
    private @Nullable Database[] byIndex = {};
    private final Extensions extensions;
    private final FencingTokens fencingTokens = new FencingTokens();
    private final SlotAccess slots = new SlotAccess();
    private final Changes changes = new Changes();
    private final RunningSnapshot snapshot = new RunningSnapshot();
    private final Libraries libraries = new Libraries(() -> changes.count(1));
    private final Clock clock;
    private final ExpiryPermissions rules;
    private final ValueContext values;
    private final AccessStamps stamps;
    private final Reclaimer reclaimer;
    private final Scopes scopes;
    private final ExpiryStreams expiryStreams;
    private final DefaultTtls defaultTtls;
    private final Deleter deleter;
    private final LazyExpiry expiry;
    private final Reaper reaper;
    private final KeyUsage usage;
    private final Directive<Integer> databaseCount;
    private final Directive<KeyRuleList> keyRules;

    /** Where in the list of databases {@link #hasLocalDeadlines} starts its search. */
    private int lastWithLocalDeadlines;

    /**
     * @param random makes the choices that clients see
     * @param secrets makes the keys of hash functions, and must not be predictable from {@code random}
     */
    public Keyspace(
            List<ValueType<?>> valueTypes,
            Clock clock,
            RandomGenerator random,
            RandomGenerator secrets,
            MemorySource memorySource,
            Directives directives,
            Statistics statistics) {
        this.clock = clock;
        // Data and buffers recycle their memory separately. A spare buffer may come from the headroom that the data is
        // not allowed to use.
        dataSource = new RecyclingSource(memorySource, clock::nanos);
        bufferSource = new RecyclingSource(memorySource, clock::nanos);
        memory = new Memory(dataSource);
        buffers = new ChunkPool(bufferSource, clock::nanos, directives, statistics);
        effects = new EffectStream(buffers);
        extensions = new Extensions(databases, effects);
        rules = new ExpiryPermissions(directives);
        stamps = new AccessStamps(databases, this::database, memory, clock, random, directives, statistics);
        values = new ValueContext(valueTypes, memory, clock, rules, random, secrets, directives);
        databaseCount = directives
                .integer("databases", 16, 1, MAX_DATABASES, "How many numbered databases there are.")
                .fixedAtStart();
        keyRules = KeyRuleList.declare(directives);
        reclaimer = new Reclaimer(values, directives);
        scopes = new Scopes(values, rules, reclaimer);
        expiryStreams = new ExpiryStreams(keyRules, values, scopes, changes, snapshot);
        defaultTtls = new DefaultTtls(keyRules, memory, effects, scopes);
        deleter = new Deleter(effects, changes, snapshot, reclaimer, expiryStreams, stamps, statistics);
        expiry = new LazyExpiry(clock, rules, slots, snapshot, deleter, directives);
        reaper = new Reaper(scopes, expiry, expiryStreams, deleter, reclaimer, snapshot);
        usage = new KeyUsage(stamps, changes, clock, rules, statistics);
        statistics.add(Section.KEYSPACE, this::reportDatabases);
        statistics.add(Section.MEMORY, report -> report.field("lazyfree_pending_objects", reclaimer.pendingObjects()));
    }

    public int databaseCount() {
        return databaseCount.get();
    }

    public Database database(int index) {
        Database database = index < byIndex.length ? byIndex[index] : null;
        return database == null ? addDatabase(index) : database;
    }

    /** The databases that have been used, in the order of their numbers. The rest are empty, and cost nothing. */
    public List<Database> databases() {
        return databases;
    }

    public long size() {
        return databases.stream().mapToLong(Database::size).sum();
    }

    /** See {@link Database#visibleSize}. */
    public long visibleSize() {
        return databases.stream().mapToLong(Database::visibleSize).sum();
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
        scopes.requireNoOpenKeys();
        Table empty = values.newTable();
        if (slots.isSharded()) {
            empty.countBySlot();
        }
        changes.flushing(database);
        changes.count(Math.max(1, database.size()));
        stamps.noteFlush(database.table());
        reclaimer.dispose(database.exchange(empty));
    }

    public void flushAll() {
        database(0);
        databases.forEach(this::flush);
    }

    public void swap(Database one, Database other) {
        scopes.requireNoOpenKeys();
        one.exchange(other.exchange(one.table()));
        changes.count(1);
        changes.swapped(one, other);
    }

    /** Opens a scope in which keys can be looked up. */
    public Scope openScope() {
        return scopes.open(false);
    }

    /** Opens the scope of a command. If it is a write, whatever expired data it meets is deleted and never just hidden. */
    public Scope openScope(boolean isWrite) {
        return scopes.open(isWrite);
    }

    /** A view for reading records with no look-up and no expiry; see {@link Entry#bind}. */
    public Entry newEntry() {
        return new Entry(values);
    }

    public Staging newStaging(Slice key) {
        return new Staging(newDatabase(Staging.INDEX, values.newTableForOneKey()), key);
    }

    /**
     * Copies a value with its deadlines to another name or database. If memory runs out, nothing has changed. A linked value
     * can run out halfway, so it is staged if there is an old value to lose. Staging triples the cost of a small copy.
     */
    public void copy(Value source, Database target, Slice newKey, KeyEvent event) {
        if (!source.entry.isLinked() || !target.holds(newKey)) {
            target.copy(source.entry, newKey, event);
            return;
        }
        try (Staging staging = newStaging(newKey)) {
            staging.database()
                    .put(newKey, source.type(), new Slice(), source.deadlineMs(), KeyEvent.QUIET)
                    .copyLinked(source);
            staging.publish(target, event);
        }
    }

    public DistinctNames newDistinctNames() {
        return new DistinctNames(values.hasher);
    }

    public MemberPrefetcher newMemberPrefetcher() {
        return new MemberPrefetcher(values);
    }

    public QuietSets newQuietSets() {
        return new QuietSets(this, changes, reclaimer, newQuietWriter());
    }

    public StringBatch newStringBatch() {
        return new StringBatch(memory, newQuietWriter());
    }

    public Prefetcher newPrefetcher() {
        return new Prefetcher(values);
    }

    /** Whether this is a replica that holds deadlines which its own clients have set. */
    public boolean hasLocalDeadlines() {
        if (!rules.isReplica() || values.floors.local().timeMs() == DeadlineFloor.NONE) {
            return false;
        }
        // The AOF asks in every turn, so the search starts where it last succeeded.
        for (int tries = 0; tries < databases.size(); tries++) {
            if (!databases.get(lastWithLocalDeadlines).table().localDeadlines().isEmpty()) {
                return true;
            }
            lastWithLocalDeadlines = (lastWithLocalDeadlines + 1) % databases.size();
        }
        values.floors.local().reset(DeadlineFloor.NONE);
        return false;
    }

    public DeadlineFloor.Kinds deadlineFloors() {
        return values.floors;
    }

    /** How many changes commands have made since the start. Expiry and eviction are not among them. */
    public long changes() {
        return changes.count();
    }

    /** Whether a look-up or change since the last call can have been slow: its value was large, or it had listeners. */
    public boolean takeMayHaveBeenSlow() {
        boolean mayHave = values.hasMetLargeValue || changes.hasListeners();
        values.hasMetLargeValue = false;
        return mayHave;
    }

    /** Adds a listener, unless it is there. */
    public void listen(ChangeListener added) {
        changes.addListener(added);
    }

    public void stopListening(ChangeListener removed) {
        changes.removeListener(removed);
    }

    /** Sets or removes the running snapshot. */
    public void guard(@Nullable ChangeGuard running) {
        snapshot.set(running);
    }

    public boolean isGuarded() {
        return snapshot.exists();
    }

    /** Whether a running snapshot's buffers are full, so that writes, expiry and eviction should wait. */
    public boolean isCongested() {
        return snapshot.isCongested();
    }

    /** Frees deleted data in slices. */
    public Chore reclaiming() {
        return reclaimer;
    }

    /** Gives the OS the freed memory that nothing has reused. */
    public Chore releasing() {
        return () -> Math.min(dataSource.run(), bufferSource.run());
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
        return values.random;
    }

    public ExpiryPermissions rules() {
        return rules;
    }

    public KeyRuleList keyRules() {
        return keyRules.get();
    }

    /** The listener runs after CONFIG SET has replaced the rules. */
    public void onKeyRulesChange(Runnable listener) {
        keyRules.onChange(listener);
    }

    public ExpiryStreams expiryStreams() {
        return expiryStreams;
    }

    public Reaper reaper() {
        return reaper;
    }

    public DefaultTtls defaultTtls() {
        return defaultTtls;
    }

    public Extensions extensions() {
        return extensions;
    }

    /** Makes this the data of a shard, which uses only database 0. It comes before any key is loaded. */
    public void enableSlots() {
        slots.enable();
        database(0).table().countBySlot();
    }

    /** Tells the listeners that these slots now belong to another shard. */
    public void announceRelease(SlotSet released) {
        changes.released(released);
    }

    public SlotAccess slots() {
        return slots;
    }

    public FencingTokens fencingTokens() {
        return fencingTokens;
    }

    public Libraries libraries() {
        return libraries;
    }

    public Packing packing() {
        return values.packing;
    }

    public AccessStamps stamps() {
        return stamps;
    }

    @Override
    public void close() {
        databases.clear();
        byIndex = new Database[0];
        memory.close();
        buffers.close();
        dataSource.close();
        bufferSource.close();
    }

    private QuietWriter newQuietWriter() {
        return new QuietWriter(memory, changes, usage, values.packing);
    }

    private Database addDatabase(int index) {
        if (Objects.checkIndex(index, databaseCount()) >= byIndex.length) {
            byIndex = Arrays.copyOf(byIndex, Math.min(databaseCount(), 2 * index + 1));
        }
        Database database = newDatabase(index, values.newTable());
        databases.add(
                -1 - Collections.binarySearch(databases, database, Comparator.comparingInt(Database::index)), database);
        byIndex[index] = database;
        return database;
    }

    private Database newDatabase(int index, Table table) {
        return new Database(
                index,
                table,
                scopes,
                expiry,
                expiryStreams,
                defaultTtls,
                deleter,
                reaper,
                changes,
                snapshot,
                usage,
                extensions,
                slots,
                values.packing);
    }

    private void reportDatabases(Report report) {
        for (Database database : databases) {
            if (database.visibleSize() > 0) {
                Table table = database.table();
                long expires = table.deadlines().size() - table.countIn(slots.hidden(), SlotCensus::withDeadline);
                long subexpiry =
                        table.fieldDeadlines().size() - table.countIn(slots.hidden(), SlotCensus::withFieldDeadlines);
                report.field(
                        "db" + database.index(),
                        "keys=" + database.visibleSize() + ",expires=" + expires + ",avg_ttl="
                                + averageTtlMs(table.deadlines()) + ",subexpiry=" + subexpiry);
            }
        }
    }

    private long averageTtlMs(DeadlineHeap deadlines) {
        KeyRecord record = new KeyRecord(memory);
        int samples = Math.min(TTL_SAMPLES, deadlines.size());
        return (long) IntStream.range(0, samples)
                .map(sample -> (int) ((2L * sample + 1) * deadlines.size() / (2L * samples)))
                .filter(place ->
                        !slots.isHidden(record.bind(deadlines.refAt(place)).key()))
                .mapToDouble(place -> record.bind(deadlines.refAt(place)).deadlineMs() - clock.nowMs())
                .filter(ttl -> ttl > 0)
                .average()
                .orElse(0);
    }
}
