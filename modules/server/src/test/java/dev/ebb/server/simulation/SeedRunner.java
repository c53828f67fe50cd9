package dev.ebb.server.simulation;

import dev.ebb.base.seeds.Seeds;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs the seeds of a simulation, each of which has an outcome of the type {@code T}. */
public final class SeedRunner<T> {
    /** One seed's run. */
    public interface Story<T> {
        T run();

        void noteLogLine(String line);
    }

    /** So many consecutive seeds. */
    public record Range(long first, int count) {}

    private static final int MAX_FAILURES = 20;
    private static final int SEEDS_PER_PROGRESS_LINE = 1000;

    private final BiFunction<Long, @Nullable Consumer<String>, Story<T>> stories;

    /** @param stories makes one from a seed, and from what takes the lines of its trace, if anything does */
    public SeedRunner(BiFunction<Long, @Nullable Consumer<String>, Story<T>> stories) {
        this.stories = stories;
    }

    /**
     * Runs the seeds that the options in docs/testing.md choose, and returns their range. If {@code -Debb.seed} names one
     * seed, this prints that seed's story instead, and returns no range.
     *
     * @param name the simulation's name, as the subject of a sentence
     */
    public Optional<Range> runChosen(String name, int usualCount, int soakCount, Consumer<T> outcomes) {
        Long replayed = Long.getLong("ebb.seed");
        if (replayed != null) {
            trace(replayed, System.out::println);
            return Optional.empty();
        }
        long first = Long.getLong("ebb.firstSeed", Seeds.ofRun());
        int count = Integer.getInteger("ebb.seeds", Boolean.getBoolean("ebb.soak") ? soakCount : usualCount);
        System.out.println(name + " runs seeds " + first + " to " + (first + count - 1) + ".");
        runAll(first, count, outcomes);
        return Optional.of(new Range(first, count));
    }

    /** Runs seeds on every core, and throws the failure of the lowest. */
    public void runAll(long first, int count, Consumer<T> outcomes) {
        AtomicLong next = new AtomicLong(first);
        AtomicInteger ended = new AtomicInteger();
        NavigableMap<Long, AssertionError> failures = new ConcurrentSkipListMap<>();
        IntStream.range(0, Runtime.getRuntime().availableProcessors())
                .parallel()
                .forEach(core -> {
                    while (failures.size() < MAX_FAILURES) {
                        long seed = next.getAndIncrement();
                        if (seed >= first + count) {
                            return;
                        }
                        try {
                            outcomes.accept(run(seed));
                        } catch (AssertionError e) {
                            System.out.println(e.getMessage());
                            failures.put(seed, e);
                        }
                        reportProgress(ended.incrementAndGet(), count, failures.size());
                    }
                });
        if (!failures.isEmpty()) {
            throw failures.firstEntry().getValue();
        }
    }

    public T run(long seed) {
        try {
            return stories.apply(seed, null).run();
        } catch (AssertionError | RuntimeException e) {
            throw new AssertionError("Seed " + seed + " fails, and -Debb.seed=" + seed + " replays it. " + e, e);
        }
    }

    /** Runs a seed, and tells all that happens in it. The log must be a {@link SilentLog}. */
    public T trace(long seed, Consumer<String> lines) {
        Logger log = Logger.getLogger("dev.ebb");
        Story<T> story = stories.apply(seed, lines);
        Handler handler = new Handler() {
            @Override
            public void publish(LogRecord entry) {
                story.noteLogLine(entry.getMessage());
                if (entry.getThrown() != null) {
                    Stream.concat(
                                    Stream.of(entry.getThrown()),
                                    Stream.of(entry.getThrown().getStackTrace()).limit(8))
                            .forEach(line -> story.noteLogLine("  " + line));
                }
            }

            @Override
            public void flush() {}

            @Override
            public void close() {}
        };
        log.addHandler(handler);
        log.setLevel(Level.INFO);
        try {
            return story.run();
        } finally {
            log.setLevel(Level.OFF);
            log.removeHandler(handler);
        }
    }

    private static void reportProgress(int ended, int count, int failed) {
        if (ended % SEEDS_PER_PROGRESS_LINE == 0) {
            System.out.println(ended + " of " + count + " seeds have run, and " + failed + " have failed.");
        }
    }
}
