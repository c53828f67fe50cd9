package dev.ebb.base.io;

import java.io.IOException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs slow tasks away from the keyspace's thread, one at a time and in order. Callers bound what they submit. */
public interface Worker {
    interface Task {
        void run() throws IOException;
    }

    /** @param done runs later, on the keyspace's thread, with the task's failure or null */
    void submit(Task task, Consumer<@Nullable IOException> done);

    /**
     * Blocks until every task submitted so far has run. No callback runs meanwhile, so a command may call it: they all
     * still come later. It stalls every client, and is only for a caller that would otherwise buffer without a bound.
     */
    void awaitTasks();
}
