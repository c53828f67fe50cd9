package dev.ebb.client;

/** An action that runs if Ctrl-C or SIGTERM ends the JVM before the hook is removed. */
public final class ShutdownHook {
    private final Thread thread;

    private ShutdownHook(Thread thread) {
        this.thread = thread;
    }

    public static ShutdownHook add(Runnable action) {
        Thread thread = new Thread(action, "ebb-shutdown");
        Runtime.getRuntime().addShutdownHook(thread);
        return new ShutdownHook(thread);
    }

    public void remove() {
        try {
            Runtime.getRuntime().removeShutdownHook(thread);
        } catch (IllegalStateException e) {
            // The JVM is shutting down already, so the action runs after all.
        }
    }
}
