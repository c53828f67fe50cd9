package dev.ebb.tools.migrate;

import dev.ebb.tools.sources.Progress;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.util.function.Consumer;

/** A migration's link to the operator: it says what happens, and hears the request to stop. */
public final class MigrationMonitor implements Progress {
    private final Consumer<String> lines;
    private final Progress progress;
    private volatile boolean isStopRequested;

    /** @param lines takes what is said, which may quote a server and so hold control characters */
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

    void say(String line) {
        lines.accept(line);
    }
}
