package dev.ebb.lab.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class StillServedTest {
    @Test
    void onlyEachKeysLastAnswerCounts() {
        assertThat(new StillServed().judge(Stories.of("""
                ann READ gone  1  0  1
                bob READ gone -1 10 11
                ann READ kept -1  0  1
                bob READ kept  1 10 11
                ann READ kept -1 20 21 UNKNOWN
                """)).figures()).containsEntry("still_served", 1L);
    }

    @Test
    void aServerThatNeverHadTheKeysProvesNothing() {
        assertThatThrownBy(() -> new StillServed().judge(Stories.of("ann READ code -1 0 1")))
                .isInstanceOf(InconclusiveException.class);
    }
}
