package dev.ebb.lab.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.seeds.Seeds;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LinearizabilityTest {
    @Test
    void aReadDuringAWriteMaySeeEitherValue() {
        assertThat(judge("""
    bob READ  r -1  0  1
    ann WRITE r  1  2  3
    ann WRITE r  2 10 50
    bob READ  r  1 20 21
    bob READ  r  2 30 31
    """)).isEmpty();
    }

    @Test
    void aReadAfterTheNextWriteHasEndedIsStale() {
        assertThat(judge("ann WRITE r 1 0 1\nann WRITE r 2 2 3\nbob READ r 1 4 5"))
                .singleElement()
                .asString()
                .startsWith("bob 1: a read was stale");
    }

    @Test
    void aWriteWithNoAnswerMayTakeEffectLateButNotBeUndone() {
        String late = "ann WRITE r 1 0 1\nann WRITE r 2 2 3 UNKNOWN\nbob READ r 1 10 11\nbob READ r 2 20 21\n";

        assertThat(judge(late)).isEmpty();
        assertThat(judge(late + "cat READ r 1 30 31"))
                .singleElement()
                .asString()
                .startsWith("cat 1:");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ann WRITE r 2 2 3 REFUSED", "ann WRITE r 2 8 9"})
    void aRefusedOrFutureValueMustNotBeRead(String write) {
        assertThat(judge("ann WRITE r 1 0 1\nbob READ r 2 4 5\n" + write))
                .containsExactly("bob 2: a read returned what nobody had written");
    }

    @Test
    void itAgreesWithASearchOfAllOrders() {
        Random random = new Random(Seeds.ofRun());
        Set<Boolean> verdicts = new HashSet<>();
        for (int i = 0; i < 3000; i++) {
            List<Event> events = new ArrayList<>();
            for (int n = 0; n < 6; n++) {
                int start = random.nextInt(12);
                events.add(new Event(
                        "any",
                        n < 3 ? Event.Kind.WRITE : Event.Kind.READ,
                        "r",
                        n < 3 ? n : random.nextInt(4) - 1,
                        start,
                        start + random.nextInt(8),
                        n == 0 && random.nextBoolean() ? Event.Outcome.UNKNOWN : Event.Outcome.OK));
            }
            boolean linearizable = hasOrder(events, Event.NONE);
            verdicts.add(linearizable);
            assertThat(new Linearizability()
                            .judge(new History(events))
                            .violations()
                            .isEmpty())
                    .as("%s", events)
                    .isEqualTo(linearizable);
        }
        assertThat(verdicts).hasSize(2);
    }

    private static boolean hasOrder(List<Event> left, long value) {
        return left.isEmpty()
                || left.stream()
                        .filter(next ->
                                left.stream().noneMatch(other -> other.isOk() && other.endUs() < next.startUs()))
                        .filter(next -> next.kind() == Event.Kind.WRITE || next.value() == value)
                        .anyMatch(next -> hasOrder(
                                left.stream().filter(other -> other != next).toList(), next.value()));
    }

    private static List<String> judge(String description) {
        return Stories.violations(new Linearizability().judge(Stories.of(description)));
    }
}
