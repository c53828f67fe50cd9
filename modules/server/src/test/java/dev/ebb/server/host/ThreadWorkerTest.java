package dev.ebb.server.host;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.io.Worker;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ThreadWorkerTest {
    private final List<Runnable> loop = new java.util.concurrent.CopyOnWriteArrayList<>();
    private final List<String> outcomes = new ArrayList<>();
    private final ThreadWorker worker = new ThreadWorker("test-worker", loop::add);

    @Test
    void closingFinishesTheTasksInOrderAndEachOutcomeGoesThroughTheLoop() {
        submit(() -> {
            throw new IOException(Thread.currentThread().getName());
        });
        submit(() -> {
            throw new IllegalStateException("bug");
        });
        submit(() -> {});
        worker.close();
        submit(() -> {});

        assertThat(outcomes).isEmpty();
        loop.forEach(Runnable::run);
        assertThat(outcomes)
                .containsExactly(
                        "test-worker", "java.lang.IllegalStateException: bug", "done", "the server is shutting down");
    }

    private void submit(Worker.Task task) {
        worker.submit(task, failure -> outcomes.add(failure == null ? "done" : failure.getMessage()));
    }
}
