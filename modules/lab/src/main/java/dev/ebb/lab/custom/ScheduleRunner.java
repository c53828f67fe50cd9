package dev.ebb.lab.custom;

import dev.ebb.client.Polling;
import dev.ebb.lab.cluster.ClusterException;
import dev.ebb.lab.schedule.ScheduleStep;
import dev.ebb.lab.schedule.Verb;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Starts the clients, and takes the steps at their times. Steps run one after another, so a slow one, such as a restart,
 * holds up the next. See {@link StepRecord#dueTimeOf}.
 */
final class ScheduleRunner {
    private static final Duration READY_PATIENCE = Duration.ofMinutes(1);

    private final CustomPlan plan;
    private final ClientFleet clients;
    private final StepActions actions;
    private final BooleanSupplier isStopped;
    private final List<StepRecord> records = new ArrayList<>();
    private long originNanos;
    private long originMs;

    /** @param isStopped ends the run early */
    ScheduleRunner(CustomPlan plan, ClientFleet clients, StepActions actions, BooleanSupplier isStopped) {
        this.plan = plan;
        this.clients = clients;
        this.actions = actions;
        this.isStopped = isStopped;
    }

    /** Returns when the clients have ended. */
    void run(RunNotes notes, Consumer<String> progress) throws IOException {
        actions.startClients();
        BooleanSupplier mayBegin = () -> clients.areReady() || isStopped.getAsBoolean();
        if (plan.waitsForClients() && !Polling.until(mayBegin::getAsBoolean, READY_PATIENCE)) {
            notes.doubt("not every client had printed a line after " + READY_PATIENCE.toSeconds() + " seconds");
        }
        originNanos = System.nanoTime();
        originMs = System.currentTimeMillis();
        progress.accept("The clients are running");
        List<ScheduleStep> steps = plan.schedule().steps();
        while (records.size() < steps.size() && awaitTime(dueTime(steps.get(records.size())))) {
            StepRecord done = take(steps.get(records.size()));
            records.add(done);
            progress.accept(done.toString());
            if (done.failure() != null) {
                notes.doubt("the step '" + done.step() + "' failed");
            }
        }
        for (ScheduleStep skipped : remainingSteps()) {
            if (skipped.isRepair()) {
                notes.note("The clients had ended before the step '" + skipped + "'.");
            } else if (!clients.isFlooded()) {
                notes.doubt("the clients had ended before the step '" + skipped + "'");
                break;
            }
        }
        awaitTime(elapsed().plus(plan.duration().minus(plan.schedule().lastTime())));
        clients.finish();
    }

    List<StepRecord> records() {
        return List.copyOf(records);
    }

    /** The Unix time at which the schedule's clock started. */
    long originMs() {
        return originMs;
    }

    Duration elapsed() {
        return Duration.ofNanos(System.nanoTime() - originNanos);
    }

    private Duration dueTime(ScheduleStep step) {
        return records.isEmpty() ? step.time() : records.get(records.size() - 1).dueTimeOf(step);
    }

    /** Returns false as soon as there is no client left to see the faults. */
    private boolean awaitTime(Duration time) {
        return !Polling.until(this::areClientsDone, time.minus(elapsed()));
    }

    private boolean areClientsDone() {
        boolean willRestart = remainingSteps().stream()
                .anyMatch(step ->
                        step.verb() == Verb.RESTART && step.targets().stream().anyMatch(ScheduleStep::isClient));
        return isStopped.getAsBoolean() || clients.isClosed() || (!clients.isAnyRunning() && !willRestart);
    }

    private List<ScheduleStep> remainingSteps() {
        List<ScheduleStep> steps = plan.schedule().steps();
        return steps.subList(records.size(), steps.size());
    }

    private StepRecord take(ScheduleStep step) {
        Duration start = elapsed();
        List<String> names = List.of();
        try {
            names = actions.resolve(step);
            actions.apply(step, names);
            return new StepRecord(step, names, start, elapsed(), null);
        } catch (IOException | ClusterException e) {
            return new StepRecord(step, names, start, elapsed(), String.valueOf(e.getMessage()));
        }
    }
}
