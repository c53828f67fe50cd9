package dev.ebb.server.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Runs the simulation. docs/testing.md says what it models, and how to choose seeds. */
class SimulationTest {
    /** About a minute's worth on a slow core. */
    private static final int DEFAULT_SEEDS = 600;

    private static final int MAX_FAILURES = 10;
    /** A shorter range may miss something by chance. */
    private static final int SEEDS_THAT_SEE_ALL = 200;

    private final Logger log = Logger.getLogger("dev.ebb");
    private final @Nullable Level usualLevel = log.getLevel();

    @BeforeEach
    void silenceTheLog() {
        log.setUseParentHandlers(false);
        log.setLevel(Level.OFF);
    }

    @AfterEach
    void restoreTheLog() {
        log.setUseParentHandlers(true);
        log.setLevel(usualLevel);
    }

    @Test
    @Timeout(value = 2, unit = TimeUnit.HOURS) // For a run of many seeds.
    void faultsBreakNoPromise() {
        Long replayed = Long.getLong("ebb.seed");
        if (replayed != null) {
            trace(replayed, System.out::println);
            return;
        }
        long first = Long.getLong("ebb.firstSeed", 1);
        int count = Integer.getInteger("ebb.seeds", DEFAULT_SEEDS);
        Map<Sighting, Integer> seedsThatSaw = new EnumMap<>(Sighting.class);
        List<AssertionError> failures = new ArrayList<>();
        for (long seed = first; seed < first + count && failures.size() < MAX_FAILURES; seed++) {
            try {
                run(seed).sightings().forEach(sighting -> seedsThatSaw.merge(sighting, 1, Integer::sum));
            } catch (AssertionError e) {
                System.out.println(e.getMessage());
                failures.add(e);
            }
        }
        if (!failures.isEmpty()) {
            throw failures.get(0);
        }
        System.out.println("Of " + count + " seeds, so many saw:");
        seedsThatSaw.forEach((sighting, seeds) -> System.out.printf("%7d %s%n", seeds, sighting));
        if (count >= SEEDS_THAT_SEE_ALL) {
            assertThat(seedsThatSaw).containsOnlyKeys(Sighting.values());
        }
    }

    @Test
    void aSeedAlwaysTellsTheSameStory() {
        Set<Long> fingerprints = new HashSet<>();
        for (long seed = 1; seed <= 5; seed++) {
            List<String> story = new ArrayList<>();
            List<String> retold = new ArrayList<>();
            Simulation.Outcome untraced = run(seed);

            assertThat(trace(seed, story::add))
                    .isEqualTo(trace(seed, retold::add))
                    .isEqualTo(untraced);
            assertThat(retold).isEqualTo(story).anyMatch(line -> line.contains("log: Ready to accept"));
            fingerprints.add(untraced.fingerprint());
        }
        assertThat(fingerprints).hasSize(5);
    }

    private static Simulation.Outcome run(long seed) {
        try {
            return new Simulation(seed, null).run();
        } catch (AssertionError | RuntimeException e) {
            throw new AssertionError("Seed " + seed + " fails, and -Debb.seed=" + seed + " replays it. " + e, e);
        }
    }

    private Simulation.Outcome trace(long seed, Consumer<String> lines) {
        Simulation simulation = new Simulation(seed, lines);
        Handler handler = new Handler() {
            @Override
            public void publish(LogRecord entry) {
                simulation.noteLogLine(entry.getMessage());
            }

            @Override
            public void flush() {}

            @Override
            public void close() {}
        };
        log.addHandler(handler);
        log.setLevel(Level.INFO);
        try {
            return simulation.run();
        } finally {
            log.setLevel(Level.OFF);
            log.removeHandler(handler);
        }
    }
}
