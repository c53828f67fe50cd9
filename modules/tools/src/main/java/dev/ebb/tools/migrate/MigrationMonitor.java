package dev.ebb.tools.migrate;

import dev.ebb.tools.sources.Progress;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** A migration's link to the operator: it says what happens, and hears the request to stop. */
public final class MigrationMonitor implements Progress {
    private static final Duration POLL_PERIOD = Duration.ofMillis(10);

    private final Consumer<String> lines;
    private final Progress progress;
    private volatile boolean isStopRequested;

    /** Something that is asked of a server again and again. */
    interface Condition {
        boolean holds() throws IOException;
    }

    public MigrationMonitor(Consumer<String> lines, Progress progress) {
        this.lines = lines;
        this.progress = progress;
    }

    /** Any thread may call this. The run then fails at its next report of progress, which a failover never makes. */
    public void requestStop() {
        isStopRequested = true;
    }

    /** @throws UncheckedIOException if the run is to stop */
    @Override
    public void report(String step, long done, long total) {
        stopIfRequested();
        progress.report(step, done, total);
    }

    @Override
    public void warn(String message) {
        say("Warning: " + message);
    }

    void stopIfRequested() {
        if (isStopRequested) {
            throw new UncheckedIOException(new InterruptedIOException("interrupted"));
        }
    }

    /** The line may quote a server, so control characters are replaced. */
    void say(String line) {
        lines.accept(line.replaceAll("\\p{Cc}", "?"));
    }

    /** Returns whether the condition came to hold in time. */
    static boolean await(Duration limit, Condition condition) throws IOException {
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
