package dev.ebb.keyspace.zsets;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.seeds.Seeds;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.Entry;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.keyspace.TestKeyspace;
import dev.ebb.keyspace.memory.Memory;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SortedSetValueTest {
    private static final Slice KEY = Slice.of("z");
    private static final KeyEvent EVENT = KeyEvent.generic("test");
    private static final double[] EDGE_SCORES = {
        Double.NEGATIVE_INFINITY,
        -0x1p63,
        -0x1p55 - 8,
        -0x1p55,
        -129,
        -128,
        0.1,
        127,
        128,
        0x1p55,
        0x1p63,
        Double.POSITIVE_INFINITY
    };

    private final TestKeyspace test = new TestKeyspace();
    private final Database database = test.keyspace.database(0);
    private final Memory memory = test.keyspace.memory();
    private final Map<Slice, Double> scores = new HashMap<>();
    private final List<Scored> ordered = new ArrayList<>();

    @AfterEach
    void close() {
        test.close();
    }

    @ParameterizedTest
    @CsvSource({"1, 100, 5", "2, 400, 1000", "3, 9000, 3", "4, 9000, 100000"})
    void itAgreesWithASortedListAsItGrowsAndShrinksAndGivesAllMemoryBack(long seed, int names, int distinctScores) {
        SplittableRandom random = new SplittableRandom(seed);
        long emptyBytes = memory.usedBytes();
        for (int i = 0; i < 3 * names; i++) {
            Slice name = Slice.of("m" + random.nextInt(names));
            if (random.nextInt(5) == 0) {
                remove(name);
            } else {
                put(
                        name,
                        random.nextInt(10) == 0
                                ? EDGE_SCORES[random.nextInt(EDGE_SCORES.length)]
                                : random.nextInt(distinctScores));
            }
            checkSomewhere(random);
        }
        assertThat(open().members()).isEqualTo(ordered);
        assertThat(open().isPacked()).isEqualTo(names <= 128);

        while (!ordered.isEmpty()) {
            int first = random.nextInt(ordered.size());
            List<Scored> run = ordered.subList(first, Math.min(ordered.size(), first + 1 + random.nextInt(names / 50)));
            open().removeRanks(first, run.size());
            run.forEach(member -> scores.remove(member.name()));
            run.clear();
            remove(Slice.of("m" + random.nextInt(names)));
            checkSomewhere(random);
        }
        assertThat(database.size()).isZero();
        assertThat(memory.usedBytes()).isEqualTo(emptyBytes);
    }

    @ParameterizedTest
    @CsvSource({"1", "128", "129", "4000"})
    void aSetThatIsFilledAtOnceIsLikeOneThatGrew(int size) {
        SplittableRandom random = Seeds.random();
        for (int i = 0; i < size; i++) {
            ordered.add(new Scored(Slice.of("m" + i), EDGE_SCORES[random.nextInt(EDGE_SCORES.length)]));
        }
        open().fill(ordered);
        ordered.forEach(member -> scores.put(member.name(), member.score()));
        Collections.sort(ordered);

        assertThat(open().isPacked()).isEqualTo(size <= 128);
        for (int i = 0; i < 300; i++) {
            checkSomewhere(random);
            put(Slice.of("m" + random.nextInt(size)), random.nextInt(200));
        }
        assertThat(open().members()).isEqualTo(ordered);
    }

    @Test
    void aLongNameEndsThePacking() {
        put(Slice.of("x".repeat(64)), 2);
        assertThat(open().encoding()).isEqualTo("listpack");
        put(Slice.of("x".repeat(65)), 1);
        assertThat(open().encoding()).isEqualTo("skiplist");
        assertThat(open().members()).isEqualTo(ordered);
    }

    @ParameterizedTest
    @CsvSource({"1", "-1"})
    void scoresThatArriveInOrderFillTheirNodesAndAreFreedInSlices(int direction) {
        long emptyBytes = memory.usedBytes();
        for (int i = 0; i < 20_000; i++) {
            open().put(Slice.of(i), direction * i);
        }
        // 16 for the member, at most 12 in the table, and 16 in a leaf that is seven eighths full.
        assertThat(open().memoryBytes() / 20_000).isLessThan(50);

        database.delete(KEY);
        test.endCommand();
        assertThat(memory.doomedBytes()).isPositive();
        TestKeyspace.finish(test.keyspace.reclaiming());
        assertThat(memory.doomedBytes()).isZero();
        assertThat(memory.usedBytes()).isEqualTo(emptyBytes);
    }

    @Test
    void compactionMovesEveryBlockWhileTheSetChanges() {
        SplittableRandom random = Seeds.random();
        for (int i = 0; i < 5000; i++) {
            put(Slice.of("m" + i), i % 7);
        }
        test.endCommand();
        long reservedBytes = memory.reservedBytes();
        assertThat(memory.beginEvacuation(Long.MAX_VALUE)).isTrue();
        for (Database each : test.keyspace.databases()) {
            each.table().relocateHeader();
            each.table().relocateIndex(0);
        }
        Entry entry = test.keyspace.newEntry();
        long cursor = 0;
        do {
            cursor = entry.bind(database.table(), database.table().randomRef()).relocateSome(cursor);
            if (cursor > 0) {
                put(Slice.of("m" + random.nextInt(5000)), random.nextInt(7));
            }
            checkSomewhere(random);
        } while (cursor != 0);

        assertThat(open().members()).isEqualTo(ordered);

        memory.endEvacuation();
        memory.releaseEmptyRegions();
        assertThat(memory.reservedBytes()).as("the old region has gone").isEqualTo(reservedBytes);
    }

    private SortedSetValue open() {
        return database.edit(KEY, EVENT) instanceof SortedSetValue set
                ? set
                : database.create(KEY, SortedSetValue.TYPE, EVENT);
    }

    private void put(Slice name, double score) {
        assertThat((Double) open().put(name, score)).isEqualTo((Double) forget(name));
        scores.put(name, score);
        Scored member = new Scored(name, score);
        ordered.add(~Collections.binarySearch(ordered, member), member);
    }

    private void remove(Slice name) {
        assertThat(open().remove(name)).isEqualTo(!Double.isNaN(forget(name)));
    }

    private double forget(Slice name) {
        Double score = scores.remove(name);
        if (score == null) {
            return Double.NaN;
        }
        ordered.remove(Collections.binarySearch(ordered, new Scored(name, score)));
        return score;
    }

    private void checkSomewhere(SplittableRandom random) {
        SortedSetValue set = open();
        assertThat(set.size()).isEqualTo(ordered.size());
        if (!ordered.isEmpty()) {
            int rank = random.nextInt(ordered.size());
            Scored member = ordered.get(rank);
            assertThat(set.rank(member.name())).isEqualTo(rank);
            assertThat(set.countBelow(member.score(), false))
                    .isEqualTo(~Collections.binarySearch(ordered, new Scored(Slice.of(""), member.score())));
            assertThat(set.countBelow(member.score(), true))
                    .isEqualTo(~Collections.binarySearch(ordered, new Scored(Slice.of("z"), member.score())));

            List<Scored> run = ordered.subList(rank, Math.min(ordered.size(), rank + random.nextInt(70)));
            List<Scored> backwards = new ArrayList<>();
            set.visit(rank, run.size(), true, (name, score) -> backwards.add(new Scored(name.copy(), score)));
            Collections.reverse(backwards);
            assertThat(backwards).isEqualTo(run);
        }
        test.endCommand();
    }
}
