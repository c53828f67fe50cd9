package dev.ebb.lab.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class ScoresTest {
    private final Scores scores = new Scores(List.of("own", "fast", "lean"));

    @Test
    void theFirstServerIsSetAgainstTheBestOfTheOthersRoundByRound() {
        Scores.Figure speed = new Scores.Figure("speed", true);
        Scores.Figure size = new Scores.Figure("size", false);
        add(speed, "own", 9000, 10, 3000);
        add(speed, "fast", 4500, 2000, 1000);
        add(speed, "lean", 500, 500, 9000);
        add(size, "own", 100);
        add(size, "fast", 200);
        add(size, "lean", 80);

        assertThat(scores.toText()).isEqualTo("""
    figure  own    fast   lean  ratio
    speed   3,000  2,000  500   2.00
    size    100    200    80    0.80
    """);
    }

    @Test
    void aFigureThatOnlyOneServerGivesHasNoRatio() {
        add(new Scores.Figure("size", false), "own", 75);

        assertThat(scores.toJson().toString())
                .contains("\"values\":{\"own\":75.0,\"fast\":null,\"lean\":null},\"ratio\":null");
    }

    private void add(Scores.Figure figure, String server, double... rounds) {
        for (int round = 0; round < rounds.length; round++) {
            scores.add(figure, server, round, rounds[round]);
        }
    }
}
