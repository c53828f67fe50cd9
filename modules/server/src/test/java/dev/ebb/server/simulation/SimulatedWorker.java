package dev.ebb.server.simulation;

import dev.ebb.base.io.Worker;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A thread whose tasks each take a while, and whose news takes a while more to be heard. */
public final class SimulatedWorker implements Worker {
    /**
     * A real snapshot queues at most 16 MiB, which is about this many blocks. A seed that makes the blocks 16 bytes
     * queues thousands, and a disk's delay for each would outlast the time that a node is given to recover. So the tasks
     * beyond this many end together with the one before them.
     */
    private static final int LONGEST_REAL_QUEUE = 128;

    private final Timeline time;
    private final SimulatedProcess process;
    private final long slowestNanos;
    private final Deque<Submitted> pending = new ArrayDeque<>();
    private long freeNanos;
    private long heardNanos;
    private int unheard;

    public SimulatedWorker(Timeline time, SimulatedProcess process) {
        this.time = time;
        this.process = process;
        slowestNanos = time.oneOf(2, 30, 200) * Timeline.MS;
    }

    @Override
    public void submit(Task task, Consumer<@Nullable IOException> done) {
        long doneNanos = process.scheduleDiskTask(freeNanos, slowestNanos);
        if (pending.size() < LONGEST_REAL_QUEUE) {
            freeNanos = doneNanos;
        }
        Submitted submitted = new Submitted(task);
        pending.add(submitted);
        unheard++;
        process.after(freeNanos - time.nanos(), () -> {
            submitted.runOnce();
            pending.remove(submitted);
            heardNanos = Math.max(heardNanos, time.nanos() + time.upTo(5 * Timeline.MS));
            process.after(heardNanos - time.nanos(), () -> {
                unheard--;
                done.accept(submitted.failure);
            });
        });
    }

    public boolean isIdle() {
        return unheard == 0;
    }

    /** The tasks run now, and their news is still heard in its time. */
    @Override
    public void awaitTasks() {
        while (!pending.isEmpty()) {
            pending.remove().runOnce();
        }
    }

    private static final class Submitted {
        private final Task task;
        private boolean hasRun;
        private @Nullable IOException failure;

        Submitted(Task task) {
            this.task = task;
        }

        void runOnce() {
            if (!hasRun) {
                hasRun = true;
                try {
                    task.run();
                } catch (IOException e) {
                    failure = e;
                }
            }
        }
    }
}
