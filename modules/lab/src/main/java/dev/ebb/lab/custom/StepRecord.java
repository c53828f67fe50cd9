package dev.ebb.lab.custom;

import dev.ebb.lab.schedule.ScheduleStep;
import dev.ebb.lab.schedule.TimeSpans;
import dev.ebb.lab.schedule.Verb;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a step went. Its times count from the start of the run.
 *
 * @param targets with a node's name for each role
 * @param failure why it could not be done, or null
 */
public record StepRecord(
        ScheduleStep step,
        List<String> targets,
        Duration start,
        Duration end,
        @Nullable String failure) {
    /**
     * When the step after this one is due. A late step puts the next off by as much. Catching up would cut a fault short,
     * and a run could then be called safe without having been tried.
     */
    Duration dueTimeOf(ScheduleStep next) {
        // A fault is in force from the end of its step. The time that other steps take counts towards the gap.
        boolean beginsFault = !step.isRepair() && step.verb() != Verb.PROMOTE && step.verb() != Verb.ADD_SHARD;
        return (beginsFault ? end : start).plus(next.time().minus(step.time()));
    }

    /** As in {@code 2s kill primary (node-1): done at 2.04s}. */
    @Override
    public String toString() {
        String resolved =
                targets.isEmpty() || targets.equals(step.targets()) ? "" : " (" + String.join(", ", targets) + ")";
        return step + resolved + (failure == null ? ": done at " + TimeSpans.format(end) : ": failed, " + failure);
    }
}
