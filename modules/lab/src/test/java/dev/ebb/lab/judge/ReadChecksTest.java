package dev.ebb.lab.judge;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReadChecksTest {
    private static final int SEEDS = Integer.getInteger("ebb.histories", 3000);

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 3})
    void everyTestAgreesWithTryingAllOrders(int values) {
        int bad = 0;
        for (int seed = 0; seed < SEEDS; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            List<Operation> operations = RandomHistories.garbled(
                    random, RandomHistories.correct(random, 4 + seed % 8, values, random.nextInt(5), 15));
            boolean isGood = BruteForce.isLinearizable(operations);
            KeyHistory history = KeyHistory.of(operations);
            OrderSearch.Result searched = OrderSearch.run(history, Integer.MAX_VALUE, Long.MAX_VALUE);
            OrderSearch.Result cramped = OrderSearch.run(history, 1, Long.MAX_VALUE);

            assertThat(List.of(
                            Judgement.of(operations).anomalies().isEmpty(),
                            searched.badReads().isEmpty(),
                            cramped.badReads().isEmpty() && (cramped.isDecided() || isGood)))
                    .as(() -> operations.stream().map(Operation::describe).collect(Collectors.joining("\n")))
                    .containsOnly(isGood);
            bad += isGood ? 0 : 1;
        }
        assertThat(bad).isBetween(SEEDS / 10, SEEDS * 9 / 10);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2, 5, 1000})
    void aLongHistoryOfManyClientsOnACorrectServerIsSafe(int values) {
        List<Operation> operations = RandomHistories.correct(new SplittableRandom(1), 5000, values, 12, 2);

        assertThat(Judgement.of(operations).verdict()).isEqualTo("safe");
    }

    /** These are too long to try every order, but the two tests share no code. */
    @Test
    void onUniqueValuesTheSearchAgreesWithTheTestThatNeedsNone() {
        int bad = 0;
        for (int seed = 0; seed < SEEDS / 10; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            KeyHistory garbled =
                    KeyHistory.of(RandomHistories.garbled(random, RandomHistories.correct(random, 40, 0, 9, 15)));
            KeyHistory history = garbled.withReads(new ReadSources(garbled).explainableReads());
            boolean isGood = UniqueValues.staleReads(history).isEmpty();

            assertThat(OrderSearch.run(history, Integer.MAX_VALUE, Long.MAX_VALUE)
                            .badReads()
                            .isEmpty())
                    .as("seed %d", seed)
                    .isEqualTo(isGood);
            bad += isGood ? 0 : 1;
        }
        assertThat(bad).isPositive();
    }

    @Test
    void everyExcerptOfACorrectHistoryIsCorrect() {
        KeyHistory history = KeyHistory.of(RandomHistories.correct(new SplittableRandom(1), 600, 4, 3, 5));

        for (Operation read : history.reads()) {
            KeyHistory excerpt = history.excerpt(read.endUs(), 1 + read.line() % 8);
            assertThat(excerpt.reads()).isNotEmpty();
            assertThat(OrderSearch.run(excerpt, Integer.MAX_VALUE, Long.MAX_VALUE)
                            .badReads())
                    .isEmpty();
        }
    }

    @Test
    void aSearchThatRunsOutOfWorkGivesNoVerdict() {
        List<Operation> operations = RandomHistories.correct(new SplittableRandom(1), 100, 3, 5, 0);

        assertThat(OrderSearch.run(KeyHistory.of(operations), 32, 10).isDecided())
                .isFalse();
    }
}
