package dev.ebb.lab.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LostWritesTest {
    private static final String WRITES = """
    ann  WRITE set 1  0  1
    node FAULT cut -1 10 90
    ann  WRITE set 2 20 21
    ann  WRITE set 3 70 71
    bob  WRITE set 4 20 50 UNKNOWN
    bob  WRITE set 5 60 61 REFUSED
    node FOUND set 1 99 99
    """;

    @Test
    void anAcknowledgedWriteThatIsNotFoundIsLost() {
        Findings findings = new LostWrites().judge(Stories.of(WRITES));

        assertThat(Stories.violations(findings))
                .containsExactly("ann 2: an acknowledged write was lost", "ann 3: an acknowledged write was lost");
        assertThat(findings.figures()).hasToString("{acknowledged=3, lost=2, unknown=1, refused=1}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "node FOUND set 4 99 99"})
    void aWriteWithNoAnswerMayBeThereOrNot(String maybe) {
        History history = Stories.of(WRITES + "node FOUND set 2 99 99\nnode FOUND set 3 99 99\n" + maybe);

        assertThat(new LostWrites().judge(history).violations()).isEmpty();
    }

    @Test
    void aRefusedOrUnwrittenValueMustNotBeFound() {
        History history = Stories.of(WRITES + "node FOUND set 5 99 99\nnode FOUND set 6 99 99");

        assertThat(Stories.violations(new LostWrites().judge(history)))
                .contains(
                        "node 5: a value was served that nobody had written",
                        "node 6: a value was served that nobody had written");
    }

    @Test
    void aBoundExcusesOnlyTheLossesWithinIt() {
        Findings findings = new LostWrites(Duration.ofMillis(30)).judge(Stories.of(WRITES));

        assertThat(Stories.violations(findings)).containsExactly("ann 3: an acknowledged write was lost");
        assertThat(findings.figures()).containsEntry("lost", 2);
    }

    @Test
    void aBoundHoldsOnBothSidesOfEveryFault() {
        History history = Stories.of(WRITES + """
        ann  WRITE set 6 160 161
        ann  WRITE set 7 190 191
        node FAULT killed -1 200 300
        ann  WRITE set 8 220 221
        """);

        assertThat(Stories.violations(new LostWrites(Duration.ofMillis(30)).judge(history)))
                .containsExactly("ann 3: an acknowledged write was lost", "ann 6: an acknowledged write was lost");
    }

    @Test
    void anOutageLastsUntilAWriteThatBeganAfterTheFaultIsAcknowledged() {
        assertThat(new Outages().judge(Stories.of(WRITES)).figures()).containsEntry("longest_outage_ms", 11L);
    }

    @Test
    void aHistoryWithNoAcknowledgementProvesNothing() {
        assertThatThrownBy(() -> new LostWrites().judge(Stories.of("ann WRITE set 1 0 1 UNKNOWN")))
                .isInstanceOf(InconclusiveException.class);
    }
}
