package dev.ebb.lab.custom;

import dev.ebb.lab.history.Event;
import dev.ebb.lab.judge.Judgement.Mark;
import dev.ebb.lab.schedule.ScheduleStep;
import dev.ebb.lab.schedule.Verb;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Turns the steps that were done into the bars of a timeline. A fault's bar lasts until the step that ends it. */
final class FaultMarks {
    /** The lane for steps that name no node. */
    private static final String WHOLE_CLUSTER = "cluster";

    private final List<Mark> marks = new ArrayList<>();
    private final Map<OpenFault, Mark> open = new LinkedHashMap<>();

    private record OpenFault(Verb verb, String lane) {}

    private FaultMarks() {}

    /** @param startMs the start of the run, on the clients' clock */
    static List<Mark> of(List<StepRecord> steps, long startMs, long endMs) {
        var timeline = new FaultMarks();
        steps.stream().filter(step -> step.failure() == null).forEach(step -> timeline.add(step, startMs));
        timeline.close(fault -> true, endMs);
        return timeline.marks;
    }

    private void add(StepRecord done, long originMs) {
        long fromMs = originMs + done.start().toMillis();
        long nowMs = originMs + done.end().toMillis();
        Verb verb = done.step().verb();
        List<String> lanes = done.targets().isEmpty() ? List.of(WHOLE_CLUSTER) : done.targets();
        close(fault -> ends(verb, lanes, fault), verb == Verb.RESTART ? fromMs : nowMs);
        for (String lane : lanes) {
            if (verb == Verb.RESTART || verb == Verb.PROMOTE || verb == Verb.ADD_SHARD) {
                marks.add(new Mark(lane, Event.Kind.REPAIR, verb.word(), fromMs, nowMs));
            } else if (!done.step().isRepair()) {
                String what =
                        verb == Verb.DELAY ? "delay " + done.step().delay().toMillis() + " ms" : verb.word();
                open.put(new OpenFault(verb, lane), new Mark(lane, Event.Kind.FAULT, what, nowMs, nowMs));
            }
        }
    }

    private static boolean ends(Verb verb, List<String> lanes, OpenFault fault) {
        boolean isNamed = lanes.contains(fault.lane());
        return switch (verb) {
            case HEAL -> fault.verb().affectsLinks();
            case PARTITION -> fault.verb() == Verb.PARTITION;
            case DELAY ->
                fault.verb() == Verb.DELAY
                        && (isNamed || (lanes.contains(WHOLE_CLUSTER) && !ScheduleStep.isClient(fault.lane())));
            case KILL, PAUSE, RESUME, RESTART ->
                isNamed && !fault.verb().affectsLinks() && (fault.verb() != Verb.KILL || verb == Verb.RESTART);
            case PROMOTE, ADD_SHARD -> false;
        };
    }

    private void close(Predicate<OpenFault> which, long endMs) {
        open.forEach((fault, begun) -> {
            if (which.test(fault)) {
                marks.add(new Mark(
                        begun.actor(), begun.kind(), begun.what(), begun.startMs(), Math.max(begun.startMs(), endMs)));
            }
        });
        open.keySet().removeIf(which);
    }
}
