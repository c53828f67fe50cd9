package dev.ebb.tools.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TargetTraitsTest {
    @Test
    void onlyARedisBefore72IsGivenOlderPayloads() {
        assertThat(Stream.of("5.0.14", "6.2.7", "7.0.15").map(TargetTraits::rdbVersionOf))
                .containsExactly(9, 9, 10);
        assertThat(Stream.of("7.2.4", "7.10.0", "8.8.0", "").map(TargetTraits::rdbVersionOf))
                .containsOnly(Integer.MAX_VALUE);
    }
}
