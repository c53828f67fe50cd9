package dev.ebb.lab.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.api.Test;

class ExpiryCostTest {
    private static final String STORM = """
            node LIFETIME all            -1   0 100
            ann  READ     key             1  10  90
            node SAMPLE   cpu_percent    99  95  95
            ann  READ     key             1  99 124
            ann  READ     key             1 130 131
            node SAMPLE   cpu_percent    30 200 200
            node SAMPLE   expiring_keys  40 200 200
            node SAMPLE   used_memory_kb 70 200 200
            """;

    @Test
    void onlyWhatFollowsTheDeadlineCounts() {
        assertThat(judge(STORM).figures())
                .isEqualTo(Map.of(
                        "p99_read_us",
                        25_000L,
                        "slowest_read_us",
                        25_000L,
                        "peak_cpu_percent",
                        30L,
                        "keys_left",
                        40L,
                        "memory_left_kb",
                        70L));
    }

    @Test
    void theKeysAreClearedAtTheFirstSampleWithNone() {
        assertThat(judge(STORM + "node SAMPLE expiring_keys 0 300 300\nnode SAMPLE expiring_keys 0 400 400")
                        .figures())
                .containsEntry("cleared_ms", 200L)
                .containsEntry("keys_left", 0L);
    }

    @Test
    void onePercentOfTheReadsLieAboveThePercentile() {
        assertThat(judge(STORM + "bob READ key 1 150 152\n".repeat(98)).figures())
                .containsEntry("p99_read_us", 2000L)
                .containsEntry("slowest_read_us", 25_000L);
    }

    @Test
    void aRunThatEndsBeforeTheDeadlineProvesNothing() {
        assertThatThrownBy(() -> judge(STORM.replace("0 100", "0 900"))).isInstanceOf(InconclusiveException.class);
    }

    private static Findings judge(String description) {
        return new ExpiryCost().judge(Stories.of(description));
    }
}
