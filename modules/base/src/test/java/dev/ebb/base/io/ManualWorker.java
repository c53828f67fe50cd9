package dev.ebb.base.io;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;

/** A worker whose tasks run only when the test says so. */
public final class ManualWorker implements Worker {
    private final Deque<Submitted> queue = new ArrayDeque<>();

    @Override
    public void submit(Task task, Consumer<IOException> done) {
        queue.add(new Submitted(task, done));
    }

    @Override
    public void awaitTasks() {
        queue.forEach(Submitted::runOnce);
    }

    /** Runs the next task, unless it was awaited, and its callback. Returns false if there was none. */
    public boolean runOne() {
        Submitted next = queue.poll();
        if (next == null) {
            return false;
        }
        next.runOnce();
        next.done.accept(next.failure);
        return true;
    }

    public void runAll() {
        while (!queue.isEmpty()) {
            runOne();
        }
    }

    private static final class Submitted {
        private final Task task;
        private final Consumer<IOException> done;
        private boolean hasRun;
        private IOException failure;

        Submitted(Task task, Consumer<IOException> done) {
            this.task = task;
            this.done = done;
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
