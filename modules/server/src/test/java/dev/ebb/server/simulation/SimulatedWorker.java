package dev.ebb.server.simulation;

import dev.ebb.base.io.Worker;
import java.io.IOException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A thread whose tasks each take a while, and whose news takes a while more to be heard. */
final class SimulatedWorker implements Worker {
    private final Timeline time;
    private final Life life;
    private final long slowestNanos;
    private final Runnable onSubmit;
    private long freeNanos;
    private long heardNanos;

    SimulatedWorker(Timeline time, Life life, Runnable onSubmit) {
        this.time = time;
        this.life = life;
        this.onSubmit = onSubmit;
        slowestNanos = time.oneOf(2, 30, 200) * Timeline.MS;
    }

    @Override
    public void submit(Task task, Consumer<@Nullable IOException> done) {
        onSubmit.run();
        freeNanos = Math.max(freeNanos, time.nanos()) + time.upTo(slowestNanos);
        life.after(freeNanos - time.nanos(), () -> {
            IOException failure = run(task);
            heardNanos = Math.max(heardNanos, time.nanos() + time.upTo(5 * Timeline.MS));
            life.after(heardNanos - time.nanos(), () -> done.accept(failure));
        });
    }

    private static @Nullable IOException run(Task task) {
        try {
            task.run();
            return null;
        } catch (IOException e) {
            return e;
        }
    }
}
