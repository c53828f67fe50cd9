package dev.ebb.lab.custom;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.lab.schedule.ScheduleStep;
import dev.ebb.lab.schedule.Verb;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class StepRecordTest {
    @Test
    void aLateFaultStillLastsAsLongAsPlanned() {
        var pause =
                new StepRecord(step(4, Verb.PAUSE), List.of(), Duration.ofSeconds(20), Duration.ofSeconds(21), null);

        assertThat(pause.dueTimeOf(step(7, Verb.RESUME))).hasSeconds(24);
    }

    @Test
    void aRestartThatFitsItsGapPutsNothingOff() {
        var restart =
                new StepRecord(step(4, Verb.RESTART), List.of(), Duration.ofSeconds(4), Duration.ofSeconds(6), null);

        assertThat(restart.dueTimeOf(step(7, Verb.KILL))).hasSeconds(7);
    }

    @Test
    void aFaultIsDrawnUntilTheStepThatEndsIt() {
        List<StepRecord> steps = List.of(
                done(1, Verb.PARTITION, "node-1"),
                done(2, Verb.KILL, "node-1"),
                done(3, Verb.PARTITION, "client-1"),
                done(4, Verb.RESTART, "node-1"),
                done(5, Verb.PAUSE, "node-2"),
                done(6, Verb.HEAL));

        assertThat(FaultMarks.of(steps, 0, 9000))
                .map(mark -> mark.what() + " " + mark.actor() + " " + mark.startMs() + "-" + mark.endMs())
                .containsExactlyInAnyOrder(
                        "partition node-1 1000-3000",
                        "kill node-1 2000-4000",
                        "partition client-1 3000-6000",
                        "restart node-1 4000-4000",
                        "pause node-2 5000-9000");
    }

    private static StepRecord done(int second, Verb verb, String... targets) {
        ScheduleStep step = step(second, verb);
        return new StepRecord(step, List.of(targets), step.time(), step.time(), null);
    }

    private static ScheduleStep step(int second, Verb verb) {
        return new ScheduleStep(Duration.ofSeconds(second), verb, Duration.ZERO, List.of());
    }
}
