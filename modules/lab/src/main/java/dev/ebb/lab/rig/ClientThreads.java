package dev.ebb.lab.rig;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Clients that each repeat a step, on threads of their own, until this is closed. */
public final class ClientThreads implements AutoCloseable {
    private final List<CompletableFuture<Void>> members = new ArrayList<>();
    private volatile boolean stopping;

    public void add(Runnable step) {
        Runnable life = () -> {
            while (!stopping) {
                step.run();
            }
        };
        members.add(CompletableFuture.runAsync(life, task -> new Thread(task, "ebb-drill-client").start()));
    }

    /** Waits for each to finish its step, and throws what any has thrown. */
    @Override
    public void close() {
        stopping = true;
        members.forEach(CompletableFuture::join);
    }
}
