package dev.ebb.lab.schedule;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** The steps of a run, in the order of their times. */
public record Schedule(List<ScheduleStep> steps) {
    /** Unless the user says otherwise, a run goes on for this long after its last step, for its effects to show. */
    public static final Duration AFTERMATH = Duration.ofSeconds(5);

    public Duration lastTime() {
        return steps.isEmpty() ? Duration.ZERO : steps.get(steps.size() - 1).time();
    }

    /** The clients whose links a step cuts or delays. */
    public Set<String> clientsWithLinkFaults() {
        return steps.stream()
                .filter(step -> step.verb().affectsLinks())
                .flatMap(step -> step.targets().stream())
                .filter(ScheduleStep::isClient)
                .collect(Collectors.toSet());
    }

    public int addedShards() {
        return (int)
                steps.stream().filter(step -> step.verb() == Verb.ADD_SHARD).count();
    }

    /** The text of a file that {@link ScheduleParser} reads back. */
    @Override
    public String toString() {
        return steps.stream().map(step -> step + "\n").collect(Collectors.joining());
    }
}
