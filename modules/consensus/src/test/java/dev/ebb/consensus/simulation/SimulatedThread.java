package dev.ebb.consensus.simulation;

import static dev.ebb.server.simulation.Timeline.MS;

import dev.ebb.server.simulation.Timeline;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;

/** Runs one process's events in order. While it is held up, those that come due wait. */
final class SimulatedThread {
    private final Deque<Runnable> backlog = new ArrayDeque<>();
    private final Timeline time;
    private final Consumer<Runnable> process;

    private long heldUntilNanos;
    private long lastQueuedNanos;

    /** @param process runs an event, unless it has ended */
    SimulatedThread(Timeline time, Consumer<Runnable> process) {
        this.time = time;
        this.process = process;
    }

    void after(long delayNanos, Runnable event) {
        time.after(delayNanos, () -> {
            backlog.add(event);
            work();
        });
    }

    /** Runs a task soon, and after all that were queued before it. */
    void queue(Runnable task) {
        lastQueuedNanos = Math.max(lastQueuedNanos, time.nanos() + time.upTo(MS));
        after(lastQueuedNanos - time.nanos(), task);
    }

    void holdFor(long nanos) {
        heldUntilNanos = Math.max(heldUntilNanos, time.nanos() + nanos);
        time.after(nanos, this::work);
    }

    boolean isHeld() {
        return time.nanos() < heldUntilNanos;
    }

    private void work() {
        while (!isHeld() && !backlog.isEmpty()) {
            process.accept(backlog.remove());
        }
    }
}
