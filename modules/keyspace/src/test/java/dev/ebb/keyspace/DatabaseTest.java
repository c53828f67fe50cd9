package dev.ebb.keyspace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.stats.Section;
import dev.ebb.base.time.Chore;
import dev.ebb.keyspace.hashes.HashValue;
import dev.ebb.keyspace.types.StringValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DatabaseTest {
    private static final KeyEvent SET = KeyEvent.generic("set");
    private static final KeyEvent PUSH = KeyEvent.generic("push");
    private static final Slice A = Slice.of("a");
    private static final Slice B = Slice.of("b");

    private final TestKeyspace test = new TestKeyspace();
    private final Keyspace keyspace = test.keyspace;
    private final Database database = keyspace.database(0);
    private final long emptyBytes = keyspace.memory().usedBytes();
    private final List<String> events = test.recordEvents();

    @AfterEach
    void close() {
        test.close();
    }

    @Test
    void onlyTheDatabasesThatHaveBeenUsedAreListedAndInOrder() {
        test.configure("databases 65536");
        keyspace.database(65_535);
        keyspace.database(7);
        keyspace.database(65_535);

        assertThat(keyspace.databases()).extracting(Database::index).containsExactly(0, 7, 65_535);
    }

    @ParameterizedTest
    @CsvSource({"1,5", "2,40", "3,40", "4,500", "5,3000"})
    void itEqualsAMapUnderRandomCommandsAndLeaksNothing(long seed, int keyCount) {
        Workload workload = new Workload(test, seed, keyCount, true);
        for (int round = 0; round < 5; round++) {
            workload.flushOrSwap();
            workload.run(1500);
            keyspace.reclaiming().run();
            assertThat(test.strings()).isEqualTo(workload.expected());
            assertThat(keyspace.databases().stream()
                            .mapToInt(each -> each.table().deadlines().size())
                            .sum())
                    .isEqualTo(workload.expected().values().stream()
                            .filter(text -> !text.endsWith("@-1"))
                            .count());
        }
        keyspace.flushAll();
        TestKeyspace.finish(keyspace.reclaiming());
        assertThat(keyspace.memory().usedBytes())
                .isEqualTo(emptyBytes * keyspace.databases().size());
        assertThat(keyspace.memory().doomedBytes()).isZero();
    }

    @Test
    void aRecordKeepsItsBytesAcrossEveryChangeOfForm() {
        long[] deadlines = {Database.NO_DEADLINE, (1L << 44) - 1, 1L << 44, Long.MAX_VALUE};
        for (int keyLength : new int[] {0, 255, 256}) {
            for (int length : new int[] {0, 4095, 4096, 300_000}) {
                String key = "k".repeat(keyLength);
                String text = "v".repeat(length);
                for (int pair = 0; pair < 16; pair++) {
                    test.set(0, key, text, deadlines[pair / 4]);
                    database.setDeadline(database.find(Slice.of(key)), deadlines[pair % 4], SET);
                    test.endCommand();
                    assertThat(test.strings()).isEqualTo(Map.of("0/" + key, text + "@" + deadlines[pair % 4]));
                }
                database.delete(Slice.of(key));
            }
        }
        assertThat(keyspace.memory().usedBytes()).isEqualTo(emptyBytes);
    }

    @ParameterizedTest
    @CsvSource({"-1,56", "1900000000000,64"})
    void aTypicalKeyTakesTheBytesOfItsBudget(long deadlineMs, long bytes) {
        test.set(0, "k".repeat(16), "v".repeat(32), deadlineMs);
        assertThat(database.find(Slice.of("k".repeat(16))).memoryBytes()).isEqualTo(bytes);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 7, 8, 20})
    void aKeyNamedTwiceIsOneValueHoweverManyAreOpen(int others) {
        test.set("a", "x");
        for (int i = 0; i < others; i++) {
            database.put(Slice.of(i), StringValue.TYPE, B, Database.NO_DEADLINE, SET);
        }
        StringValue first = (StringValue) database.find(A);
        ((StringValue) database.edit(A, SET)).set(Slice.of("y".repeat(500)));
        assertThat(first.bytes()).hasToString("y".repeat(500));
        assertThat(database.find(A)).isSameAs(first);
    }

    @Test
    void aValueCanBeStoredOverItselfWithADeadline() {
        test.set("a", "its own bytes");
        database.put(A, StringValue.TYPE, ((StringValue) database.find(A)).bytes(), Long.MAX_VALUE, SET);
        assertThat(test.get("a")).isEqualTo("its own bytes");
    }

    @Test
    void movingAKeyOntoItselfChangesNothing() {
        test.set("a", "x");
        events.clear();
        database.move(database.find(A), SET, database, A, SET);
        assertThat(test.get("a")).isEqualTo("x");
        assertThat(events).isEmpty();
    }

    @Test
    void aKeptDeadlineIsThatOfALiveKeyOnly() {
        test.set(0, "a", "x", TestKeyspace.START_MS + 5);
        assertThat(database.put(A, StringValue.TYPE, B, Database.KEEP_DEADLINE, SET)
                        .deadlineMs())
                .isEqualTo(TestKeyspace.START_MS + 5);
        test.endCommand();
        test.advance(6);
        assertThat(database.put(A, StringValue.TYPE, B, Database.KEEP_DEADLINE, SET)
                        .hasDeadline())
                .isFalse();
    }

    @Test
    void paddingIsZerosWhateverTheBlockHeld() {
        test.set("a", "x".repeat(20));
        test.set("a", "x".repeat(17));
        ((StringValue) database.edit(A, SET)).write(19, B);
        assertThat(test.get("a")).isEqualTo("x".repeat(17) + "\0\0b");
    }

    @Test
    void splicingMovesTheTailBothWays() {
        test.set("a", "0123456789");
        Entry entry = database.edit(A, SET).entry;
        entry.splice(2, 1, 40);
        entry.write(2, Slice.of("-".repeat(40)));
        entry.splice(3, 41, 0);
        assertThat(test.get("a")).isEqualTo("01-56789");
    }

    @Test
    void aValueOpenedForReadingCannotBeChanged() {
        test.set("a", "x");
        assertThatThrownBy(() -> ((StringValue) database.find(A)).set(B)).isInstanceOf(IllegalStateException.class);
        assertThat(test.get("a")).isEqualTo("x");
    }

    @Test
    void eventsComeInTheOrderOfTheChanges() {
        Value value = database.put(A, StringValue.TYPE, B, Database.NO_DEADLINE, SET);
        database.setDeadline(value, TestKeyspace.START_MS + 1, KeyEvent.EXPIRE);
        database.move(value, KeyEvent.generic("from"), keyspace.database(1), B, KeyEvent.generic("to"));
        test.endCommand();
        test.advance(2);
        test.set(1, "b", "x", Database.NO_DEADLINE);
        assertThat(events)
                .containsExactly(
                        "new 0/a",
                        "set 0/a",
                        "expire 0/a",
                        "from 0/a",
                        "new 1/b",
                        "to 1/b",
                        "expired 1/b",
                        "new 1/b",
                        "set 1/b");
    }

    @Test
    void anEditThatChangesNothingAndACollectionNeverFilledGoUnheard() {
        test.set("a", "x");
        events.clear();
        database.edit(A, SET);
        database.create(B, Chain.TYPE, PUSH);
        test.endCommand();
        assertThat(events).isEmpty();
        assertThat(keyspace.changes()).isEqualTo(1);
        assertThat(test.strings()).containsOnlyKeys("0/a");
    }

    @Test
    void noHashSeedComesFromTheGeneratorWhoseOutputClientsSee() {
        try (TestKeyspace seeded = new TestKeyspace(7)) {
            HashValue indexed = seeded.keyspace.database(3).create(A, HashValue.TYPE, SET);
            indexed.put(A, Slice.of("long".repeat(100)), Long.MAX_VALUE);

            assertThat(indexed.encoding()).isEqualTo("hashtable");
            assertThat(seeded.keyspace.random().nextLong()).isEqualTo(new SplittableRandom(7).nextLong());
        }
    }

    @Test
    void aCollectionGoesWithItsLastElementWhenItsScopeCloses() {
        database.create(A, Chain.TYPE, PUSH).push("x");
        test.endCommand();
        ((Chain) database.edit(A, KeyEvent.generic("pop"))).pop();
        test.endCommand();
        database.scan(0, 10, value -> events.add("scanned"));
        assertThat(events).containsExactly("new 0/a", "push 0/a", "pop 0/a", "del 0/a");
        assertThat(keyspace.memory().usedBytes()).isEqualTo(emptyBytes);
    }

    @Test
    void aBigValueLeavesUsedMemoryAtOnceAndIsFreedInSlices() {
        database.create(A, Chain.TYPE, PUSH).push("x".repeat(100));
        test.endCommand();
        database.delete(A);
        assertThat(keyspace.memory().usedBytes()).isEqualTo(emptyBytes);
        assertThat(test.info(Section.MEMORY, "lazyfree_pending_objects")).isEqualTo("1");

        test.chargePerClockReading(100_000);
        assertThat(keyspace.reclaiming().run()).isEqualTo(Chore.AT_ONCE);
        assertThat(keyspace.memory().doomedBytes() / Chain.BLOCK_BYTES).isEqualTo(90);
        TestKeyspace.finish(keyspace.reclaiming());
        assertThat(keyspace.memory().doomedBytes()).isZero();
    }

    @Test
    void scansAndRandomKeysSkipAndDeleteTheExpired() {
        test.fill(0, "old", 50, TestKeyspace.START_MS);
        test.set("a", "x");
        test.advance(1);
        assertThat(database.randomValue().key()).hasToString("a");
        List<String> seen = new ArrayList<>();
        assertThat(database.scan(0, 100, value -> seen.add(value.key().toString())))
                .isZero();
        assertThat(seen).containsExactly("a");
        assertThat(database.size()).isEqualTo(1);
    }

    @Test
    void infoCountsHitsMissesKeysAndDeadlines() {
        test.set(0, "a", "x", TestKeyspace.START_MS + 700);
        test.set("c", "x");
        database.find(A);
        database.peek(B);
        database.inspect(B);
        assertThat(test.statistics.report(Section.STATS).fields())
                .containsEntry("keyspace_hits", "1")
                .containsEntry("keyspace_misses", "1");
        assertThat(test.info(Section.KEYSPACE, "db0")).isEqualTo("keys=2,expires=1,avg_ttl=700,subexpiry=0");
    }
}
