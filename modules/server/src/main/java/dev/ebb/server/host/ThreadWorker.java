package dev.ebb.server.host;

import dev.ebb.base.io.Worker;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A worker with a daemon thread of its own, which starts with the first task. */
public final class ThreadWorker implements Worker, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ThreadWorker.class);

    private final ExecutorService thread;
    private final Executor loop;

    /** @param loop runs each task's callback on the keyspace's thread */
    public ThreadWorker(String threadName, Executor loop) {
        this.loop = loop;
        thread = Executors.newSingleThreadExecutor(work -> {
            Thread started = new Thread(work, threadName);
            started.setDaemon(true);
            return started;
        });
    }

    /** After {@link #close}, the task fails without running. */
    @Override
    public void submit(Task task, Consumer<@Nullable IOException> done) {
        try {
            thread.execute(() -> {
                report(done, failureOf(task));
                letOthersRun();
            });
        } catch (RejectedExecutionException e) {
            report(done, new IOException("the server is shutting down", e));
        }
    }

    @Override
    public void awaitTasks() {
        if (!thread.isShutdown()) {
            CompletableFuture.runAsync(() -> {}, thread).join();
        }
    }

    /** Waits for the tasks submitted so far, even if interrupted. */
    @Override
    public void close() {
        if (!thread.isShutdown()) {
            CompletableFuture<Void> drained = CompletableFuture.runAsync(() -> {}, thread);
            thread.shutdown();
            drained.join();
        }
    }

    /**
     * On a core that it shares with the keyspace's thread, the OS would let the worker run until the next scheduler tick,
     * often 4 ms away, while clients wait. With a core to itself this costs nothing.
     */
    @SuppressWarnings("ThreadPriorityCheck") // Only latency depends on it.
    private static void letOthersRun() {
        Thread.yield();
    }

    private void report(Consumer<@Nullable IOException> done, @Nullable IOException failure) {
        try {
            loop.execute(() -> done.accept(failure));
        } catch (RejectedExecutionException e) {
            LOG.debug("A background task ended after the event loop", e);
        }
    }

    private static @Nullable IOException failureOf(Task task) {
        try {
            task.run();
            return null;
        } catch (IOException e) {
            return e;
        } catch (UncheckedIOException e) {
            return e.getCause();
        } catch (RuntimeException | Error e) {
            LOG.error("A background task failed unexpectedly", e);
            return new IOException(e);
        }
    }
}
