package dev.ebb.cli.files;

import dev.ebb.tools.sources.Progress;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** Shows long work on standard error, a line every few seconds. Work that is soon done shows nothing. */
public final class ProgressLines implements Progress {
    private static final long PERIOD_NANOS = Duration.ofSeconds(2).toNanos();

    private final LongSupplier nanoTime;
    private final Consumer<String> lines;
    private long lastShownNanos;

    public ProgressLines() {
        this(System::nanoTime, System.err::println);
    }

    ProgressLines(LongSupplier nanoTime, Consumer<String> lines) {
        this.nanoTime = nanoTime;
        this.lines = lines;
        lastShownNanos = nanoTime.getAsLong();
    }

    @Override
    public void report(String step, long done, long total) {
        long nowNanos = nanoTime.getAsLong();
        if (nowNanos - lastShownNanos >= PERIOD_NANOS) {
            lastShownNanos = nowNanos;
            lines.accept(step + (total == 0 ? "..." : ": " + Math.min(100, 100 * done / total) + "%"));
        }
    }

    @Override
    public void warn(String message) {
        lines.accept("ebb: " + ForeignText.oneLine(message));
    }
}
