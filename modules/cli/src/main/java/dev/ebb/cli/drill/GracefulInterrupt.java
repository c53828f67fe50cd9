package dev.ebb.cli.drill;

import dev.ebb.client.ShutdownHook;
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
        ShutdownHook hook = ShutdownHook.add(interrupt::finish);
        try {
            interrupt.status.complete(work.applyAsInt(() -> interrupt.isInterrupted));
            return interrupt.status.join();
        } finally {
            interrupt.status.complete(ExitCode.USAGE);
            hook.remove();
        }
    }

    private void finish() {
        isInterrupted = true;
        Runtime.getRuntime().halt(status.join());
    }
}
