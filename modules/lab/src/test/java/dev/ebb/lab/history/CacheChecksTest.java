package dev.ebb.lab.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.api.Test;

class CacheChecksTest {
    private final History history = Stories.of("""
            node SAMPLE skewed_hits_per_1000 600  0  0
            node SAMPLE skewed_hits_per_1000 650 10 10
            node SAMPLE scans_hits_per_1000  100 10 10
            node SAMPLE refused_writes         7 20 20
            ann  READ   kept                   1 30 31
            ann  READ   gone                  -1 32 33
            ann  READ   unanswered            -1 34 35 UNKNOWN
            """);

    @Test
    void aHitRatioIsTheMeanOfItsOwnTrace() {
        assertThat(new HitRatio("skewed").judge(history).figures()).isEqualTo(Map.of("skewed_hit_percent", 62.5));
    }

    @Test
    void aLostKeyIsAViolationOnlyWhereThePolicyPromisesToKeepIt() {
        assertThat(Stories.violations(new EvictedKeys(true).judge(history)))
                .containsExactly("ann -1: a key with no deadline was evicted");
        assertThat(new EvictedKeys(true)
                        .judge(Stories.of("ann READ kept 1 0 1"))
                        .violations())
                .isEmpty();

        Findings allowed = new EvictedKeys(false).judge(history);
        assertThat(allowed.violations()).isEmpty();
        assertThat(allowed.figures()).isEqualTo(Map.of("lasting_keys_lost", 1, "refused_writes", 7L));
    }

    @Test
    void anEmptyHistoryProvesNothing() {
        assertThatThrownBy(() -> new HitRatio("skewed").judge(Stories.of("")))
                .isInstanceOf(InconclusiveException.class);
        assertThatThrownBy(() -> new EvictedKeys(true).judge(Stories.of(""))).isInstanceOf(InconclusiveException.class);
    }
}
