package dev.ebb.tools.migrate;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** Waits for a server to reach a state, by asking it again and again. */
final class Waiting {
    private static final Duration POLL_PERIOD = Duration.ofMillis(10);

    interface Condition {
        boolean holds() throws IOException;
    }

    private Waiting() {}

    /** Returns whether the condition came to hold in time. */
    static boolean upTo(Duration limit, Condition condition) throws IOException {
        long startNanos = System.nanoTime();
        while (!condition.holds()) {
            if (System.nanoTime() - startNanos > limit.toNanos()) {
                return false;
            }
            LockSupport.parkNanos(POLL_PERIOD.toNanos());
        }
        return true;
    }
}
