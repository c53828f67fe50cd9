package dev.ebb.keyspace.snapshot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.time.Chore;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.TestKeyspace;
import dev.ebb.keyspace.Value;
import dev.ebb.keyspace.Workload;
import dev.ebb.keyspace.eviction.Evictor;
import dev.ebb.keyspace.expiry.ActiveExpiry;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Supplier;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SnapshotTest {
    /** Reads an open value only at its last slice, so it notices any change in between. */
    private static final class Sink implements SnapshotSink {
        final Map<String, String> saved = new TreeMap<>();
        boolean hasRoom = true;
        Value open;
        Error toThrow;
        private int openDatabase;
        private int slicesLeft;

        @Override
        public void write(int database, Value value) {
            if (toThrow != null) {
                throw toThrow;
            }
            assertThat(saved.put(database + "/" + value.key(), TestKeyspace.describe(value)))
                    .isNull();
        }

        @Override
        public void begin(int database, Value value) {
            assertThat(open).isNull();
            open = value;
            openDatabase = database;
            slicesLeft = 3;
        }

        @Override
        public boolean resume() {
            if (--slicesLeft == 0) {
                write(openDatabase, open);
                open = null;
            }
            return open == null;
        }

        @Override
        public boolean hasRoom() {
            return hasRoom;
        }

        @Override
        public boolean isCongested() {
            return !hasRoom;
        }

        @Override
        public boolean isFull() {
            return false;
        }

        @Override
        public void awaitRoom() {
            // It buffers without a bound.
        }
    }

    private static final Slice BIG = Slice.of("big");
    private static final String BIG_TEXT = "x".repeat(300_000);

    private final TestKeyspace test = new TestKeyspace();
    private final Keyspace keyspace = test.keyspace;
    private final Sink sink = new Sink();

    @AfterEach
    void close() {
        test.close();
    }

    @Property(tries = 12)
    void itHoldsExactlyTheCutWhateverHappensMeanwhile(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        try (TestKeyspace busy = new TestKeyspace(seed)) {
            Workload workload = new Workload(busy, seed, 20 + random.nextInt(1500), true);
            Evictor evictor = new Evictor(busy.keyspace, busy.directives, busy.statistics);
            ActiveExpiry expiry = new ActiveExpiry(busy.keyspace, busy.directives, busy.statistics);
            busy.configure("maxmemory-policy allkeys-random");
            busy.configure("expire-strategy " + (random.nextBoolean() ? "timer" : "periodic"));
            for (int round = 0; round < 3; round++) {
                workload.run(800);
                busy.configure("maxmemory " + busy.keyspace.memory().usedBytes());
                Map<String, String> expected = workload.expected();
                Sink slow = new Sink();
                Snapshot snapshot = new Snapshot(busy.keyspace, slow, 1 + random.nextInt(64));
                int abandonAt = round == 1 ? random.nextInt(1, 20) : -1;
                for (int turn = 1; !snapshot.advance(busy.clock.budget(0)); turn++) {
                    workload.run(random.nextInt(20));
                    if (random.nextInt(25) == 0) {
                        workload.flushOrSwap();
                    }
                    if (turn == abandonAt) {
                        snapshot.abandon();
                        expected = new TreeMap<>(slow.saved);
                    }
                    List.of(evictor, expiry, busy.keyspace.reclaiming()).forEach(Chore::run);
                    slow.hasRoom = random.nextInt(4) > 0;
                }
                assertThat(snapshot.failure()).isNull();
                assertThat(slow.saved).isEqualTo(expected);
                assertThat(busy.strings()).isEqualTo(workload.expected());
            }
            TestKeyspace.finish(busy.keyspace.reclaiming());
            assertThat(busy.keyspace.memory().doomedBytes()).isZero();
        }
    }

    @Test
    void aFullSinkStopsTheWalkButStillGetsOldValues() {
        test.fill(0, "k", 10, Database.NO_DEADLINE);
        Snapshot snapshot = new Snapshot(keyspace, sink, 64);
        sink.hasRoom = false;
        assertThat(snapshot.advance(test.clock.slice())).isFalse();
        test.set("k3", "new");
        assertThat(sink.saved).isEqualTo(Map.of("0/k3", "v@-1"));
        assertThat(keyspace.isCongested()).isTrue();

        snapshot.abandon();
        assertThat(keyspace.isCongested()).isFalse();
        assertThat(snapshot.advance(test.clock.slice())).isTrue();
    }

    @Test
    void aBigValueThatAWriterWaitsForIsSavedNext() {
        test.fill(0, "k", 100, Database.NO_DEADLINE);
        test.set(1, "big", BIG_TEXT, Database.NO_DEADLINE);
        Snapshot snapshot = new Snapshot(keyspace, sink, 64);
        assertThat(keyspace.database(0).mustWaitForSnapshot(Slice.of("k1"))).isFalse();
        int turns = 0;
        for (; keyspace.database(1).mustWaitForSnapshot(BIG); turns++) {
            snapshot.advance(test.clock.budget(0));
        }
        assertThat(turns).isEqualTo(4);
        assertThat(sink.saved).containsOnlyKeys("1/big");
    }

    @Test
    void anExpiredBigValueLeavesTheTableWithItsDelAndIsSavedLater() {
        Snapshot snapshot = expireBigValueUnderASnapshot();
        Supplier<List<String>> effects = test.recordEffects();

        assertThat(test.get("big")).isNull();

        assertThat(effects.get()).containsExactly("SELECT 0", "DEL big");
        assertThat(keyspace.database(0).holds(BIG)).isFalse();
        assertThat(sink.saved).isEmpty();
        finishAndFindTheBigValueSavedAndFreed(snapshot);
    }

    @Test
    void aBigValueThatExpiresWhileItIsBeingSavedStaysWholeUntilTheLastSlice() {
        Snapshot snapshot = expireBigValueUnderASnapshot();
        snapshot.advance(test.clock.budget(0));
        assertThat(sink.open).isNotNull();

        assertThat(test.get("big")).isNull();
        TestKeyspace.finish(keyspace.reclaiming());

        assertThat(keyspace.memory().doomedBytes()).isGreaterThan(BIG_TEXT.length());
        finishAndFindTheBigValueSavedAndFreed(snapshot);
    }

    @Test
    void writingOverAnExpiredBigValueExpiresItFirst() {
        Snapshot snapshot = expireBigValueUnderASnapshot();
        Supplier<List<String>> effects = test.recordEffects();
        List<String> events = test.recordEvents();

        test.set("big", "new");

        assertThat(effects.get()).containsExactly("SELECT 0", "DEL big");
        assertThat(events).containsExactly("expired 0/big", "new 0/big", "set 0/big");
        finishAndFindTheBigValueSavedAndFreed(snapshot);
    }

    @Test
    void anAbandonedSnapshotLetsGoOfTheDeletedValuesThatItHeld() {
        Snapshot snapshot = expireBigValueUnderASnapshot();
        test.get("big");

        snapshot.abandon();
        snapshot.advance(test.clock.slice());
        TestKeyspace.finish(keyspace.reclaiming());

        assertThat(sink.saved).isEmpty();
        assertThat(keyspace.memory().doomedBytes()).isZero();
    }

    @Test
    void noneStartsInsideATransactionOrDuringAnother() {
        keyspace.effects().beginUnit();
        assertThatThrownBy(() -> new Snapshot(keyspace, sink, 64)).isInstanceOf(IllegalStateException.class);
        keyspace.effects().endUnit();
        new Snapshot(keyspace, sink, 64);
        assertThatThrownBy(() -> new Snapshot(keyspace, sink, 64)).isInstanceOf(IllegalStateException.class);
    }

    private void finishAndFindTheBigValueSavedAndFreed(Snapshot snapshot) {
        assertThat(snapshot.advance(test.clock.slice())).isTrue();
        TestKeyspace.finish(keyspace.reclaiming());

        assertThat(sink.saved).isEqualTo(Map.of("0/big", BIG_TEXT + "@" + TestKeyspace.START_MS));
        assertThat(keyspace.memory().doomedBytes()).isZero();
    }

    private Snapshot expireBigValueUnderASnapshot() {
        test.set(0, "big", BIG_TEXT, TestKeyspace.START_MS);
        Snapshot snapshot = new Snapshot(keyspace, sink, 64);
        test.advance(1);
        return snapshot;
    }
}
