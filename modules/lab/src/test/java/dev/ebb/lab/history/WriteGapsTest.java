package dev.ebb.lab.history;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class WriteGapsTest {
    private static final String WRITES = """
    ann WRITE a 1  0  1
    ann WRITE a 2  2 30 UNKNOWN
    bob WRITE b 3 20 21
    bob WRITE b 4 40 41
    ann WRITE a 5 50 51
    """;

    @Test
    void neitherAFailedWriteNorOneToAnotherSubjectEndsAGap() {
        assertThat(new WriteGaps().judge(Stories.of(WRITES)).figures()).containsEntry("longest_gap_ms", 50L);
    }

    @Test
    void aGapThatNeverEndsLastsUntilTheLastAttempt() {
        History history = Stories.of(WRITES + "bob WRITE b 6 140 141 REFUSED");

        assertThat(new WriteGaps().judge(history).figures()).containsEntry("longest_gap_ms", 100L);
    }
}
