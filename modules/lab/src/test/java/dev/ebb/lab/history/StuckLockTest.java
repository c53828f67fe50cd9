package dev.ebb.lab.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class StuckLockTest {
    @Test
    void refusalsThatTouchALeaseAreFair() {
        Findings findings = judge("""
                ann LIFETIME lock  -1   0 100
                bob WRITE    lock  -1  50  51 REFUSED
                bob WRITE    lock  -1  99 120 REFUSED
                cat WRITE    lock  -1 125 135 REFUSED
                bob WRITE    lock  -1 130 131
                bob LIFETIME lock  -1 130 150
                cat WRITE    other -1 200 201 REFUSED
                """);

        assertThat(findings.violations()).isEmpty();
        assertThat(findings.figures()).containsEntry("stuck_ms", 0L);
    }

    @Test
    void aRefusalBetweenLeasesOrAfterThemIsAViolation() {
        Findings findings = judge("""
                ann LIFETIME lock -1   0 100
                bob WRITE    lock  1 110 111 REFUSED
                ann LIFETIME lock -1 200 300
                bob WRITE    lock  2 340 341 REFUSED
                bob WRITE    lock  3 900 901 UNKNOWN
                """);

        assertThat(Stories.violations(findings))
                .containsExactly(
                        "bob 1: the lock stayed taken after its lease", "bob 2: the lock stayed taken after its lease");
        assertThat(findings.figures()).containsEntry("stuck_ms", 40L);
    }

    @Test
    void triesWithinTheLeaseAloneProveNothing() {
        assertThatThrownBy(() -> judge("ann LIFETIME lock -1 0 100\nbob WRITE lock -1 50 51 REFUSED"))
                .isInstanceOf(InconclusiveException.class);
    }

    private static Findings judge(String description) {
        return new StuckLock().judge(Stories.of(description));
    }
}
