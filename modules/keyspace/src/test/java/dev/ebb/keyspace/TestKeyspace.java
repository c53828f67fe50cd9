package dev.ebb.keyspace;

import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.MemorySource;
import dev.ebb.base.bytes.OffHeap;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.settings.Thresholds;
import dev.ebb.base.stats.Section;
import dev.ebb.base.stats.Statistics;
import dev.ebb.base.time.Chore;
import dev.ebb.base.time.Clock;
import dev.ebb.keyspace.types.StringValue;
import dev.ebb.keyspace.types.ValueTypes;
import dev.ebb.resp.Request;
import dev.ebb.resp.RequestReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Supplier;

/** A keyspace on clocks that the test moves, with shorthand for strings. */
public final class TestKeyspace implements AutoCloseable {
    public static final long START_MS = 1_800_000_000_000L;

    public final Directives directives;
    public final Statistics statistics = new Statistics();
    public final Clock clock;
    public final Keyspace keyspace;

    private Scope scope;
    private long elapsedNanos;
    private long steppedMs;
    private long nanosPerReading;
    private boolean isOutOfMemory;

    public TestKeyspace() {
        this(1);
    }

    public TestKeyspace(long seed) {
        this(seed, Thresholds.USUAL);
    }

    public TestKeyspace(long seed, Thresholds thresholds) {
        directives = new Directives(thresholds);
        clock = new Clock(
                () -> START_MS + steppedMs + elapsedNanos / Clock.NANOS_PER_MILLI,
                () -> elapsedNanos += nanosPerReading);
        List<ValueType<?>> types = new ArrayList<>(List.of(Chain.TYPE));
        types.addAll(ValueTypes.ALL);
        keyspace = new Keyspace(
                types,
                clock,
                new SplittableRandom(seed),
                new SplittableRandom(~seed),
                this::allocate,
                directives,
                statistics);
        scope = keyspace.openScope();
    }

    /** Closes the scope that a test's look-ups run in, and opens the next. */
    public void endCommand() {
        scope.close();
        scope = keyspace.openScope();
    }

    /** Takes a line as a configuration file would have it. */
    public void configure(String line) {
        List<String> words = Words.split(line);
        directives.find(words.get(0)).configure(words.subList(1, words.size()));
    }

    public void advance(long millis) {
        advanceNanos(millis * Clock.NANOS_PER_MILLI);
    }

    /** Moves the wall clock alone, as an operator or NTP would. */
    public void stepWallClock(long millis) {
        steppedMs += millis;
        clock.tick();
    }

    public void advanceNanos(long nanos) {
        elapsedNanos += nanos;
        clock.tick();
    }

    /** Makes work take time: every reading of the monotonic clock moves both clocks, so budgets run out. */
    public void chargePerClockReading(long nanos) {
        nanosPerReading = nanos;
    }

    /** While it is set, the OS gives no more memory. */
    public void failAllocations(boolean fail) {
        isOutOfMemory = fail;
    }

    private OffHeap allocate(int bytes) {
        if (isOutOfMemory) {
            throw new MemoryExhaustedException("cannot allocate " + bytes + " bytes");
        }
        return MemorySource.SYSTEM.take(bytes);
    }

    public void set(String key, String value) {
        set(0, key, value, Database.NO_DEADLINE);
    }

    /** Stores a string, with no effect in the stream. */
    public void set(int database, String key, String value, long deadlineMs) {
        keyspace.database(database)
                .put(Slice.of(key), StringValue.TYPE, Slice.of(value), deadlineMs, KeyEvent.generic("set"));
        endCommand();
    }

    /** Stores "v" under the prefix followed by each number below the count. */
    public void fill(int database, String prefix, int count, long deadlineMs) {
        for (int i = 0; i < count; i++) {
            set(database, prefix + i, "v", deadlineMs);
        }
    }

    public String get(String key) {
        Value value = keyspace.database(0).find(Slice.of(key));
        String text = value == null ? null : ((StringValue) value).bytes().toString();
        endCommand();
        return text;
    }

    /** Every stored string, expired or not, as {@code database/key} to {@code value@deadline}. */
    public Map<String, String> strings() {
        Map<String, String> found = new TreeMap<>();
        Entry entry = keyspace.newEntry();
        for (Database database : keyspace.databases()) {
            long cursor = 0;
            do {
                cursor = database.table().scan(cursor, 100, ref -> {
                    Value value = entry.bind(database.table(), ref).value();
                    found.put(database.index() + "/" + value.key(), describe(value));
                });
            } while (cursor != 0);
        }
        return found;
    }

    public static String describe(Value value) {
        return (value instanceof Chain chain ? chain.letters() : ((StringValue) value).bytes()) + "@"
                + value.deadlineMs();
    }

    /** Starts recording the effect stream. The supplier gives the commands since it was last asked. */
    public Supplier<List<String>> recordEffects() {
        RequestReader reader = RequestReader.standalone();
        keyspace.effects().attachLog(piece -> reader.input().append(piece));
        return () -> {
            keyspace.effects().drain();
            List<String> commands = new ArrayList<>();
            for (Request request = new Request(); reader.next(request); reader.consume(request)) {
                commands.add(request.toString());
            }
            return commands;
        };
    }

    /** Starts recording events, as {@code name database/key}. */
    public List<String> recordEvents() {
        List<String> events = new ArrayList<>();
        keyspace.listen(new ChangeListener() {
            @Override
            public void changed(Database database, Slice key, KeyEvent event) {
                events.add(event.name() + " " + database.index() + "/" + key);
            }
        });
        return events;
    }

    public String info(Section section, String field) {
        return statistics.report(section).fields().get(field);
    }

    /** Runs a chore for as long as it asks to go on at once. */
    public static void finish(Chore chore) {
        long waitNanos = Chore.AT_ONCE;
        while (waitNanos == Chore.AT_ONCE) {
            waitNanos = chore.run();
        }
    }

    @Override
    public void close() {
        keyspace.close();
    }
}
