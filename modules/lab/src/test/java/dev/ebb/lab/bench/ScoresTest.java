package dev.ebb.lab.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class ScoresTest {
    private final Scores scores = new Scores(List.of("own", "fast", "lean"));

    @Test
    void theFirstServersMedianIsSetAgainstTheBestOfTheOthers() {
        Scores.Figure speed = new Scores.Figure("speed", true);
        Scores.Figure size = new Scores.Figure("size", false);
        List.of(9000.0, 10.0, 3000.0).forEach(value -> scores.add(speed, "own", value));
        List.of(1000.0, 2000.0).forEach(value -> scores.add(speed, "fast", value));
        scores.add(speed, "lean", 500);
        scores.add(size, "own", 100);
        scores.add(size, "fast", 200);
        scores.add(size, "lean", 80);

        assertThat(scores.toText()).isEqualTo("""
    figure  own    fast   lean  ratio
    speed   3,000  1,500  500   2.00
    size    100    200    80    0.80
    """);
    }

    @Test
    void aFigureThatOnlyOneServerGivesHasNoRatio() {
        scores.add(new Scores.Figure("size", false), "own", 75);

        assertThat(scores.toJson().toString())
                .contains("\"values\":{\"own\":75.0,\"fast\":null,\"lean\":null},\"ratio\":null");
    }
}
