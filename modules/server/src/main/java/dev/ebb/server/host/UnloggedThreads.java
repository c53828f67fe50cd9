package dev.ebb.server.host;

/** Threads whose messages and failures stay out of the log. A thread that one of them starts is one of them too. */
public final class UnloggedThreads extends ThreadGroup {
    public UnloggedThreads() {
        super("unlogged");
    }

    static boolean includeCurrent() {
        return Thread.currentThread().getThreadGroup() instanceof UnloggedThreads;
    }

    @Override
    public void uncaughtException(Thread thread, Throwable failure) {}
}
