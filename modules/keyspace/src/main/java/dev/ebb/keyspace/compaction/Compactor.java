package dev.ebb.keyspace.compaction;

import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.stats.Counter;
import dev.ebb.base.stats.Section;
import dev.ebb.base.stats.Statistics;
import dev.ebb.base.time.Budget;
import dev.ebb.base.time.Chore;
import dev.ebb.base.time.Clock;
import dev.ebb.keyspace.AccessStamps;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.Entry;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.memory.Memory;
import dev.ebb.keyspace.store.Table;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.LongUnaryOperator;
import org.agrona.collections.LongArrayList;

/**
 * Defragments memory. It empties the sparsest regions when too much memory is <em>slack</em>, that is, held from the OS
 * but in no block. Otherwise a shift in the sizes of values would strand that memory.
 *
 * <p>Blocks don't know who points at them. So a pass closes some regions to new blocks and then walks all the data,
 * moving what it finds in them. It takes at most a quarter of the thread's time, and rests during a snapshot.
 */
public final class Compactor implements Chore {

    /** Shorter than usual, as expiry or eviction often has a slice in the same turn, and a client waits for both. */
    private static final long SLICE_NANOS = Clock.NANOS_PER_MILLI / 4;

    private static final long REST_NANOS = 3 * SLICE_NANOS;

    private final List<Database> databases;
    private final Clock clock;
    private final BooleanSupplier snapshotRuns;
    private final Memory memory;
    private final Entry entry;
    private final AccessStamps stamps;
    private final Counter passes;
    private final int minSlackBytes;
    private final int keysPerStep;

    /** What is left to walk in this pass. A step returns whether it has finished. */
    private final Deque<BooleanSupplier> steps = new ArrayDeque<>();

    /**
     * The records of one step. The list is reused, since a new one for each step would be most of the garbage of a mass
     * expiry.
     */
    private final LongArrayList found = new LongArrayList();

    private long[] refs = new long[0];
    private boolean requested;
    private long restUntilNanos;
    private long slackAtStartBytes;

    /** Slack that the last pass could not win back. It does not count towards starting another pass. */
    private long stubbornBytes;

    public Compactor(Keyspace keyspace, Directives directives, Statistics statistics) {
        minSlackBytes = directives.threshold("compaction-min-slack-bytes", 1, 16 << 20);
        keysPerStep = directives.threshold("compaction-keys-per-step", 1, 128);
        databases = keyspace.databases();
        clock = keyspace.clock();
        snapshotRuns = keyspace::isGuarded;
        memory = keyspace.memory();
        entry = keyspace.newEntry();
        stamps = keyspace.stamps();
        passes = statistics.counter("compaction_passes");
        statistics.add(Section.MEMORY, report -> report.flag("active_defrag_running", !steps.isEmpty()));
    }

    /** Makes the next pass start however little there is to win. */
    public void requestPass() {
        requested = true;
    }

    @Override
    public long run() {
        try {
            return runSlice();
        } catch (MemoryExhaustedException | OutOfMemoryError e) {
            // A block moves only once its new place has been allocated, so the pass can stop anywhere.
            steps.clear();
            endPass();
            return IDLE;
        }
    }

    private long runSlice() {
        if (snapshotRuns.getAsBoolean() || (steps.isEmpty() && !beginPass())) {
            return IDLE;
        }
        long restNanos = restUntilNanos - clock.nanos();
        if (restNanos > 0) {
            return restNanos;
        }
        Budget slice = clock.budget(SLICE_NANOS);
        do {
            BooleanSupplier step = steps.element();
            if (step.getAsBoolean()) {
                steps.remove(step);
            }
            memory.releaseEmptyRegions();
        } while (!steps.isEmpty() && !slice.isSpent());
        if (steps.isEmpty()) {
            endPass();
        }
        restUntilNanos = clock.nanos() + REST_NANOS;
        return REST_NANOS;
    }

    private void endPass() {
        memory.endEvacuation();
        stubbornBytes = memory.slackBytes() < slackAtStartBytes ? 0 : memory.slackBytes();
    }

    private boolean beginPass() {
        long slack = memory.slackBytes();
        stubbornBytes = Math.min(stubbornBytes, slack);
        // A pass starts when slack reaches a twelfth of the data. It moves up to another twelfth into fresh blocks, so
        // the overhead peaks at a sixth.
        long stepBytes = Math.max(minSlackBytes, memory.usedBytes() / 12);
        boolean isDue = requested || slack - stubbornBytes >= stepBytes;
        if (!isDue || memory.doomedBytes() > 0) {
            return false;
        }
        requested = false;
        if (!memory.beginEvacuation(stepBytes)) {
            stubbornBytes = slack;
            return false;
        }
        passes.increment();
        slackAtStartBytes = slack;
        restUntilNanos = clock.nanos();
        steps.add(walk(stamps::relocateSome));
        for (Database database : databases) {
            steps.add(() -> {
                database.table().relocateHeader();
                return true;
            });
            steps.add(walk(chunk -> database.table().deadlines().relocate((int) chunk)));
            steps.add(walk(chunk -> database.table().fieldDeadlines().relocate((int) chunk)));
            steps.add(walk(cursor -> relocateKeys(database, cursor)));
        }
        return true;
    }

    private long relocateKeys(Database database, long cursor) {
        Table table = database.table();
        table.relocateIndex(cursor);
        found.clear();
        long next = table.scan(cursor, keysPerStep, found::addLong);
        refs = refs.length < found.size() ? new long[2 * found.size()] : refs;
        for (int i = 0; i < found.size(); i++) {
            refs[i] = found.getLong(i);
        }
        memory.touch(refs, found.size());
        for (int i = 0; i < found.size(); i++) {
            long valueCursor = entry.bind(table, refs[i]).relocateSome(0);
            if (valueCursor != 0) {
                Slice key = entry.record().key().copy();
                steps.addFirst(walk(valueCursor, piece -> relocateValue(database.table(), key, piece)));
            }
        }
        return next;
    }

    /** Finds the key afresh, as commands have run since the last piece. */
    private long relocateValue(Table table, Slice key, long cursor) {
        return table.find(key, entry.record())
                ? entry.bind(table, entry.record().ref()).relocateSome(cursor)
                : 0;
    }

    private static BooleanSupplier walk(LongUnaryOperator advance) {
        return walk(0, advance);
    }

    private static BooleanSupplier walk(long firstCursor, LongUnaryOperator advance) {
        long[] cursor = {firstCursor};
        return () -> {
            cursor[0] = advance.applyAsLong(cursor[0]);
            return cursor[0] == 0;
        };
    }
}
