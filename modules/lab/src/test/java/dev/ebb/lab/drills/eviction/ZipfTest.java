package dev.ebb.lab.drills.eviction;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import org.junit.jupiter.api.Test;

class ZipfTest {
    @Test
    void ranksComeInTheirProportions() {
        Zipf zipf = new Zipf(3, 1, 7);
        int[] counts = new int[3];
        for (int i = 0; i < 110_000; i++) {
            counts[zipf.next()]++;
        }

        assertThat(counts[0]).isCloseTo(60_000, within(600));
        assertThat(counts[1]).isCloseTo(30_000, within(600));
        assertThat(counts[2]).isCloseTo(20_000, within(600));
    }
}
