package dev.ebb.lab.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

class LockSafetyTest {
    @Test
    void holdsInTurnOrOfOtherLocksAreSafe() {
        assertThat(judge("""
    ann HOLD lock  1  0 10
    bob HOLD lock  2 10 20
    cat HOLD other 1  5 15
    ann HOLD lock -1 30 40
    bob HOLD lock -1 50 60
    """)).isEmpty();
    }

    @Test
    void everyHoldWithinALongOneIsAnOverlap() {
        assertThat(judge("""
    ann HOLD lock 1  0 90
    bob HOLD lock 2 10 20
    cat HOLD lock 3 30 40
    bob HOLD lock 4 95 99
    """))
                .containsExactly(
                        "bob 2: two clients held the lock at once", "cat 3: two clients held the lock at once");
    }

    @Test
    void aTokenMayNotComeAgainEvenMuchLater() {
        assertThat(judge("ann HOLD lock 7 0 10\nbob HOLD lock 7 80 90"))
                .containsExactly("bob 7: a fencing token was given twice");
    }

    @Test
    void aTokenMayNotFall() {
        assertThat(judge("ann HOLD lock 7 0 10\nbob HOLD lock 5 10 20"))
                .containsExactly("bob 5: a fencing token fell below an earlier one");
    }

    @Test
    void aHistoryWithNoHolderProvesNothing() {
        assertThatThrownBy(() -> judge("")).isInstanceOf(InconclusiveException.class);
    }

    private static List<String> judge(String description) {
        return Stories.violations(new LockSafety().judge(Stories.of(description)));
    }
}
