package dev.ebb.server.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

/** Runs the simulation. docs/testing.md says what it models, and how to choose seeds. */
@ExtendWith(SilentLog.class)
class SimulationTest {
    /** About 15 seconds' worth. */
    private static final int USUAL_SEEDS = 80;

    /** What so many seeds have not come across, the simulation cannot reach. */
    private static final int SEEDS_THAT_SEE_ALL = 3000;

    private static final int EXTRA_SEEDS_AT_ONCE = 10;
    private static final int SOAK_SEEDS = 1000;

    private final SeedRunner<Simulation.Outcome> seeds = new SeedRunner<>(Simulation::new);

    @Test
    @Timeout(value = 2, unit = TimeUnit.HOURS) // For a run of many seeds.
    void faultsBreakNoPromise() {
        Coverage coverage = new Coverage();
        seeds.runChosen("The simulation", USUAL_SEEDS, SOAK_SEEDS, coverage::add)
                .ifPresent(range -> checkCoverage(range, coverage));
    }

    private void checkCoverage(SeedRunner.Range range, Coverage coverage) {
        int count = range.count();
        // A long range has to see everything. It may miss something by chance, so it goes on until it has not.
        while (count >= SOAK_SEEDS
                && count < SEEDS_THAT_SEE_ALL
                && !coverage.gaps().isEmpty()) {
            seeds.runAll(range.first() + count, EXTRA_SEEDS_AT_ONCE, coverage::add);
            count += EXTRA_SEEDS_AT_ONCE;
        }
        System.out.println("Of " + count + " seeds, so many saw: " + coverage);
        if (count >= SOAK_SEEDS) {
            assertThat(coverage.gaps())
                    .as("what no seed saw, and write commands that never changed data, for lack of words in Vocabulary")
                    .isEmpty();
        }
    }

    @Test
    void aSeedAlwaysTellsTheSameStory() {
        Set<Long> fingerprints = new HashSet<>();
        for (long seed = 1; seed <= 3; seed++) {
            List<String> story = new ArrayList<>();
            List<String> retold = new ArrayList<>();
            Simulation.Outcome untraced = seeds.run(seed);

            assertThat(seeds.trace(seed, story::add))
                    .isEqualTo(seeds.trace(seed, retold::add))
                    .isEqualTo(untraced);
            assertThat(retold).isEqualTo(story).anyMatch(line -> line.contains("log: Ready to accept"));
            fingerprints.add(untraced.fingerprint());
        }
        assertThat(fingerprints).hasSize(3);
    }
}
