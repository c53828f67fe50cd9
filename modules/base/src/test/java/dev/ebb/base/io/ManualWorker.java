package dev.ebb.base.io;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;

/** A worker whose tasks run only when the test says so. */
public final class ManualWorker implements Worker {
    private record Submitted(Task task, Consumer<IOException> done) {}

    private final Deque<Submitted> queue = new ArrayDeque<>();

    @Override
    public void submit(Task task, Consumer<IOException> done) {
        queue.add(new Submitted(task, done));
    }

    /** Returns false if there was nothing to run. */
    public boolean runOne() {
        Submitted next = queue.poll();
        if (next == null) {
            return false;
        }
        IOException failure = null;
        try {
            next.task.run();
        } catch (IOException e) {
            failure = e;
        }
        next.done.accept(failure);
        return true;
    }

    public void runAll() {
        while (!queue.isEmpty()) {
            runOne();
        }
    }
}
