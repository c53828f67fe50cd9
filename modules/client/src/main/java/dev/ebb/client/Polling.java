package dev.ebb.client;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** Waits for something that another process does and does not announce. */
public final class Polling {
    private static final Duration INTERVAL = Duration.ofMillis(20);

    /** Asking a server can fail, so a condition may throw. */
    public interface Condition<E extends Exception> {
        boolean holds() throws E;
    }

    private Polling() {}

    /** Says whether the condition came true in time. */
    public static <E extends Exception> boolean until(Condition<E> condition, Duration patience) throws E {
        long start = System.nanoTime();
        while (!condition.holds()) {
            if (System.nanoTime() - start > patience.toNanos()) {
                return false;
            }
            LockSupport.parkNanos(INTERVAL.toNanos());
        }
        return true;
    }
}
