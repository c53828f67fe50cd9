package dev.ebb.cli.drill;

import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.ToIntFunction;
import picocli.CommandLine.ExitCode;

/**
 * Turns Ctrl-C or SIGTERM into a request to finish. Java answers both by running its shutdown hooks, so this one holds the
 * process until the work is done, and then ends it with the work's exit status instead of the signal's.
 */
final class GracefulInterrupt {
    private final CompletableFuture<Integer> status = new CompletableFuture<>();
    private volatile boolean isInterrupted;

    private GracefulInterrupt() {}

    /** @param work is given a way to ask whether it should finish, and returns the exit status */
    static int during(ToIntFunction<BooleanSupplier> work) {
        GracefulInterrupt interrupt = new GracefulInterrupt();
        Thread hook = new Thread(interrupt::finish);
        Runtime.getRuntime().addShutdownHook(hook);
        try {
            interrupt.status.complete(work.applyAsInt(() -> interrupt.isInterrupted));
            return interrupt.status.join();
        } finally {
            interrupt.status.complete(ExitCode.USAGE);
            try {
                Runtime.getRuntime().removeShutdownHook(hook);
            } catch (IllegalStateException e) {
                // The JVM is shutting down, and the hook is about to end it.
            }
        }
    }

    private void finish() {
        isInterrupted = true;
        Runtime.getRuntime().halt(status.join());
    }
}
