package dev.ebb.lab.history;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class PriceChecksTest {
    @Test
    void theTimeWithNoGrantRunsFromAFaultToTheNextHold() {
        History history = Stories.of("""
                ann  HOLD  lock    1   0  90
                node FAULT killed -1  20  30
                bob  HOLD  lock    2 120 130
                node FAULT paused -1 140 150
                bob  HOLD  lock    3 160 170
                """);

        assertThat(new TimeWithNoGrant(Event.Kind.HOLD).judge(history).figures())
                .isEqualTo(Map.of("no_grant_ms", 100L));
    }

    @Test
    void onlyAcknowledgedWritesCountTowardsLatencyAndThroughput() {
        History history = Stories.of("""
                ann WRITE set 1   0 100
                ann WRITE set 2 100 110 REFUSED
                ann WRITE set 3 110 310
                ann WRITE set 4 350 500
                """);

        assertThat(new WriteCosts().judge(history).figures())
                .isEqualTo(Map.of("median_write_us", 150_000L, "writes_per_second", 6L));
    }
}
