package dev.ebb.lab.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class ExpiredReadsTest {
    private static final String IN_TIME = """
    ann LIFETIME code -1  0 50
    bob READ     code  1 49 60
    bob READ     kept  1 70 71
    """;

    @Test
    void aReadThatBeganInTimeOrFoundNothingIsFine() {
        assertThat(new ExpiredReads()
                        .judge(Stories.of(IN_TIME + "bob READ code -1 61 62"))
                        .violations())
                .isEmpty();
    }

    @Test
    void aKeyFoundAfterItsDeadlineIsStaleByThatMuch() {
        Findings findings = new ExpiredReads().judge(Stories.of(IN_TIME + "bob READ code 1 80 81"));

        assertThat(Stories.violations(findings)).containsExactly("bob 1: an expired key was served");
        assertThat(findings.figures()).containsEntry("longest_stale_ms", 30L);
    }

    @Test
    void aHistoryWithNoLateReadProvesNothing() {
        assertThatThrownBy(() -> new ExpiredReads().judge(Stories.of(IN_TIME)))
                .isInstanceOf(InconclusiveException.class);
    }
}
