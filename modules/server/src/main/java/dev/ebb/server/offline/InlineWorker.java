package dev.ebb.server.offline;

import dev.ebb.base.io.Worker;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A worker for a tool that has one thread. A task runs as it is submitted, and its callback waits to be called for. */
final class InlineWorker implements Worker {
    private final Queue<Runnable> callbacks = new ArrayDeque<>();

    @Override
    public void submit(Task task, Consumer<@Nullable IOException> done) {
        try {
            task.run();
            callbacks.add(() -> done.accept(null));
        } catch (IOException e) {
            callbacks.add(() -> done.accept(e));
        }
    }

    @Override
    public void awaitTasks() {
        // Every task has run already.
    }

    void runCallbacks() {
        while (!callbacks.isEmpty()) {
            callbacks.remove().run();
        }
    }
}
