package dev.ebb.lab.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

class LateWritesTest {
    @Test
    void anOlderTokenThatIsTakenAfterANewerIsAViolation() {
        assertThat(judge("""
                ann WRITE file 1  0  1
                bob WRITE file 2 10 11
                ann WRITE file 1 20 21
                bob WRITE file 2 30 31
                """)).containsExactly("ann 1: an old holder overwrote a newer one's work");
    }

    @Test
    void oneThatIsRefusedOrMayHaveComeFirstIsNot() {
        assertThat(judge("""
                bob WRITE file  2 10 20
                ann WRITE file  1 15 25
                ann WRITE file  1 30 31 REFUSED
                ann WRITE other 1 40 41
                """)).isEmpty();
    }

    @Test
    void writesInOrderOrWithNoAnswerProveNothing() {
        assertThatThrownBy(() -> judge("ann WRITE file 1 0 1\nbob WRITE file 2 10 11\nann WRITE file 1 20 21 UNKNOWN"))
                .isInstanceOf(InconclusiveException.class);
    }

    private static List<String> judge(String description) {
        return Stories.violations(new LateWrites("file").judge(Stories.of(description)));
    }
}
