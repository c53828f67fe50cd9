package dev.ebb.keyspace.hashes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.seeds.Seeds;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.Entry;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.keyspace.TestKeyspace;
import dev.ebb.keyspace.memory.Memory;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class PackedFieldsTest {
    private static final Slice KEY = Slice.of("hash");
    private static final Slice VALUE = Slice.of("value");
    private static final long LATER_MS = TestKeyspace.START_MS + 1000;

    private record Stored(Slice value, long deadlineMs) {}

    private final TestKeyspace test = new TestKeyspace();
    private final Database database = test.keyspace.database(0);
    private final Memory memory = test.keyspace.memory();

    @AfterEach
    void close() {
        test.close();
    }

    /** There are more names than tags, and the sizes lie on both sides of what a slot can hold. */
    @Test
    void fieldsOfAnySizeKeepTheirOrderValuesAndDeadlines() {
        test.configure("hash-max-listpack-value 300");
        RandomGenerator random = Seeds.random();
        Map<Slice, Stored> model = new LinkedHashMap<>();
        long emptyBytes = memory.usedBytes();
        for (int step = 0; step < 3000; step++) {
            HashValue hash = edit();
            Slice name = Slice.of("n".repeat(random.nextInt(4) * 25) + random.nextInt(80));
            long deadlineMs =
                    step < 1000 || random.nextBoolean() ? Database.NO_DEADLINE : LATER_MS + random.nextInt(99);
            Stored old = model.get(name);
            int choice = random.nextInt(4);
            if (choice == 0) {
                assertThat(hash.remove(name)).isEqualTo(model.remove(name) != null);
            } else if (choice == 1 && old != null) {
                hash.setDeadline(name, deadlineMs);
                model.put(name, new Stored(old.value(), deadlineMs));
            } else {
                Slice value = Slice.of("v".repeat(random.nextBoolean() ? random.nextInt(9) : random.nextInt(160, 260)));
                assertThat(hash.put(name, value, deadlineMs)).isEqualTo(old == null);
                assertThat(hash.get(name)).isEqualTo(value);
                model.put(name, new Stored(value, deadlineMs));
            }
            assertHolds(hash, model);
            test.endCommand();
        }
        assertThat(edit().encoding()).isEqualTo("listpackex");
        database.delete(KEY);
        test.endCommand();
        assertThat(memory.usedBytes()).isLessThanOrEqualTo(emptyBytes);
    }

    @Test
    void aFieldWithADeadlineTakesNineBytesBesideItsNameAndValue() {
        HashValue hash = withDeadlines(10);
        assertThat(hash.memoryBytes()).isLessThanOrEqualTo(48 + 10 * (9 + "0value".length()));
    }

    @Test
    void deadlinesSurviveOutgrowingThePackedForm() {
        test.configure("hash-max-listpack-entries 8");
        assertThat(withDeadlines(9).encoding()).isEqualTo("hashtable");
        test.endCommand();
        test.advance(1003);
        assertThat(edit().storedSize()).isEqualTo(6);
    }

    @Test
    void expiryNeedsNoMemoryAndGivesSomeBackWhenItCan() {
        long fullBytes = withDeadlines(100).memoryBytes();
        test.endCommand();
        test.failAllocations(true);
        test.advance(1050);
        assertThat(edit().storedSize()).isEqualTo(50);
        test.endCommand();

        test.failAllocations(false);
        test.advance(49);
        assertThat(edit().get(Slice.of(99))).isEqualTo(VALUE);
        assertThat(edit().memoryBytes()).isLessThan(fullBytes / 10);
    }

    @Test
    void compactionMovesTheBlockOfAHashWithDeadlines() {
        withDeadlines(3);
        test.endCommand();
        assertThat(memory.beginEvacuation(Long.MAX_VALUE)).isTrue();
        Entry entry = test.keyspace.newEntry();
        database.table().find(KEY, entry.record());
        assertThat(entry.bind(database.table(), entry.record().ref()).relocateSome(0))
                .isZero();
        assertThat(memory.isEvacuating(entry.root())).isFalse();
        memory.endEvacuation();

        test.advance(1001);
        assertThat(edit().storedSize()).isEqualTo(2);
    }

    private void assertHolds(HashValue hash, Map<Slice, Stored> model) {
        List<Map.Entry<Slice, Stored>> found = new ArrayList<>();
        hash.forEach(
                (name, value, deadlineMs) -> found.add(Map.entry(name.copy(), new Stored(value.copy(), deadlineMs))));
        assertThat(found).isEqualTo(List.copyOf(model.entrySet()));
        long earliestMs = model.values().stream()
                .mapToLong(Stored::deadlineMs)
                .filter(ms -> ms >= 0)
                .min()
                .orElse(Long.MAX_VALUE);
        assertThat(database.table().fieldDeadlines().earliestMs()).isEqualTo(earliestMs);
    }

    private HashValue withDeadlines(int count) {
        HashValue hash = edit();
        for (int i = 0; i < count; i++) {
            hash.put(Slice.of(i), VALUE, LATER_MS + i);
        }
        return hash;
    }

    private HashValue edit() {
        return database.edit(KEY, KeyEvent.QUIET) instanceof HashValue hash
                ? hash
                : database.create(KEY, HashValue.TYPE, KeyEvent.QUIET);
    }
}
