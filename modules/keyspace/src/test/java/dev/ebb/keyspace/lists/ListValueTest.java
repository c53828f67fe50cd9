package dev.ebb.keyspace.lists;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.seeds.Seeds;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.Entry;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.keyspace.TestKeyspace;
import dev.ebb.keyspace.memory.Memory;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class ListValueTest {
    private static final Slice KEY = Slice.of("list");

    private final TestKeyspace test = new TestKeyspace();
    private final Database database = test.keyspace.database(0);
    private final Memory memory = test.keyspace.memory();
    private final List<Slice> model = new ArrayList<>();

    @AfterEach
    void close() {
        test.close();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 4, 40, -1, -2})
    void itAgreesWithAPlainListAndGivesItsMemoryBack(int limit) {
        test.configure("list-max-listpack-size " + limit);
        long before = memory.usedBytes();
        RandomGenerator random = new SplittableRandom(limit);
        Set<String> encodings = new HashSet<>();
        for (int step = 0; step < 4000; step++) {
            ListValue list = edit();
            change(list, random, step % 1000 < 600);
            assertHoldsTheModel(list);
            encodings.add(list.encoding());
            test.endCommand();
        }
        assertThat(encodings).containsExactlyInAnyOrder("listpack", "quicklist");
        database.delete(KEY);
        test.endCommand();
        TestKeyspace.finish(test.keyspace.reclaiming());
        assertThat(memory.usedBytes()).isEqualTo(before);
        assertThat(memory.doomedBytes()).isZero();
    }

    @Test
    void aListIsPackedAgainAtHalfTheLimit() {
        test.configure("list-max-listpack-size 8");
        ListValue list = edit();
        IntStream.range(0, 9).forEach(i -> list.push(End.RIGHT, Slice.of(i)));
        list.drop(End.RIGHT, 4);
        assertThat(list.encoding()).isEqualTo("quicklist");
        list.drop(End.RIGHT, 1);
        assertThat(list.encoding()).isEqualTo("listpack");
    }

    @ParameterizedTest
    @EnumSource(End.class)
    void spareRoomAtTheHeadOfAPackedListStaysSmall(End pushed) {
        ListValue list = edit();
        Slice element = Slice.of("x".repeat(30));
        IntStream.range(0, 200).forEach(i -> list.push(pushed, element));
        for (int i = 0; i < 400; i++) {
            list.drop(End.LEFT, i < 210 ? 1 : 2);
            list.push(pushed, element);
            assertThat(list.memoryBytes()).isLessThan(64 + list.size() * 32 * 5 / 4);
        }
        assertThat(list.encoding()).isEqualTo("listpack");
    }

    @Test
    void chunksStayFullAndThoseThatRemovalsThinOutAreMerged() {
        ListValue list = edit();
        IntStream.range(0, 100_000).forEach(i -> list.push(End.LEFT, Slice.of(i % 100 == 0 ? "the kept" : "the rest")));
        assertThat(list.memoryBytes()).isLessThan(100_000 * 11);
        assertThat(list.remove(Slice.of("the rest"), End.LEFT, Long.MAX_VALUE)).isEqualTo(99_000);
        assertThat(list.memoryBytes()).isLessThan(1000 * 15);
    }

    @Test
    void compactionKeepsItsPlaceWhileChunksComeAndGo() {
        test.configure("list-max-listpack-size 2");
        RandomGenerator random = Seeds.random();
        for (int i = 0; i < 600; i++) {
            model.add(Slice.of(i));
            edit().push(End.RIGHT, Slice.of(i));
        }
        test.endCommand();
        assertThat(memory.beginEvacuation(Long.MAX_VALUE)).isTrue();
        Entry entry = test.keyspace.newEntry();
        int pieces = 0;
        for (long cursor = 0; cursor != 0 || pieces == 0; pieces++) {
            database.table().find(KEY, entry.record());
            cursor = entry.bind(database.table(), entry.record().ref()).relocateSome(cursor);
            // The chunk that is due next is among those that go.
            int dropped = pieces == 2 ? 120 : 0;
            edit().drop(End.LEFT, dropped);
            model.subList(0, dropped).clear();
            change(edit(), random, true);
            test.endCommand();
        }
        assertThat(pieces).isGreaterThan(10);
        assertHoldsTheModel(edit());
        for (ListCursor cursor = edit().cursorAt(0); cursor.hasElement(); cursor.step(End.RIGHT)) {
            assertThat(memory.isEvacuating(cursor.chunk())).isFalse();
        }
    }

    private void change(ListValue list, RandomGenerator random, boolean growing) {
        End end = random.nextBoolean() ? End.LEFT : End.RIGHT;
        Slice element = element(random);
        switch (model.isEmpty() ? 0 : random.nextInt(growing ? 0 : 4, growing ? 8 : 10)) {
            case 0, 1, 2 -> {
                list.push(end, element);
                model.add(end == End.LEFT ? 0 : model.size(), element);
            }
            case 3, 4 -> {
                Slice pivot = model.get(random.nextInt(model.size()));
                assertThat(list.insert(end, pivot, element)).isTrue();
                model.add(model.indexOf(pivot) + (end == End.LEFT ? 0 : 1), element);
            }
            case 5 -> {
                int index = random.nextInt(model.size());
                list.set(index, element);
                model.set(index, element);
            }
            case 6 -> {
                int removed = 0;
                for (; removed < 2 && model.contains(element); removed++) {
                    model.remove(end == End.LEFT ? model.indexOf(element) : model.lastIndexOf(element));
                }
                assertThat(list.remove(element, end, 2)).isEqualTo(removed);
            }
            default -> {
                int count = Math.min(model.size(), random.nextInt(growing ? 3 : 9));
                int first = end == End.LEFT ? 0 : model.size() - count;
                list.drop(end, count);
                model.subList(first, first + count).clear();
            }
        }
    }

    private static Slice element(RandomGenerator random) {
        int length = switch (random.nextInt(40)) {
            case 0 -> 9000;
            case 1, 2, 3 -> random.nextInt(253, 258);
            default -> random.nextInt(20);
        };
        return Slice.of(Character.toString('a' + random.nextInt(4)).repeat(length));
    }

    private void assertHoldsTheModel(ListValue list) {
        assertThat(list.size()).isEqualTo(model.size());
        List<Slice> found = new ArrayList<>();
        list.forEach(element -> found.add(element.copy()));
        assertThat(found).isEqualTo(model);
        found.clear();
        list.visit(model.size() - 1, model.size(), End.LEFT, element -> found.add(0, element.copy()));
        assertThat(found).isEqualTo(model);
    }

    private ListValue edit() {
        return database.edit(KEY, KeyEvent.QUIET) instanceof ListValue list
                ? list
                : database.create(KEY, ListValue.TYPE, KeyEvent.QUIET);
    }
}
