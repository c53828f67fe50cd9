package dev.ebb.consensus.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.server.simulation.SeedRunner;
import dev.ebb.server.simulation.SilentLog;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

/** Runs the simulation of a group. docs/testing.md says what it models, and how to choose seeds. */
@ExtendWith(SilentLog.class)
class GroupSimulationTest {
    /** About 10 seconds' worth. */
    private static final int USUAL_SEEDS = 60;

    /** So many come across every sighting. */
    private static final int SOAK_SEEDS = 2000;

    private final SeedRunner<GroupSimulation.Outcome> seeds = new SeedRunner<>(GroupSimulation::new);

    @Test
    @Timeout(value = 2, unit = TimeUnit.HOURS) // For a run of many seeds.
    void faultsBreakNoPromise() {
        Map<GroupSighting, Integer> seedsThatSaw = new ConcurrentSkipListMap<>();
        Consumer<GroupSimulation.Outcome> tally =
                outcome -> outcome.sightings().forEach(sighting -> seedsThatSaw.merge(sighting, 1, Integer::sum));
        seeds.runChosen("The simulation of a group", USUAL_SEEDS, SOAK_SEEDS, tally)
                .ifPresent(range -> checkCoverage(range.count(), seedsThatSaw));
    }

    private static void checkCoverage(int count, Map<GroupSighting, Integer> seedsThatSaw) {
        System.out.println("Of " + count + " seeds, so many saw: " + seedsThatSaw);
        if (count >= SOAK_SEEDS) {
            assertThat(seedsThatSaw).containsKeys(GroupSighting.values());
        }
    }

    @Test
    void aSeedAlwaysTellsTheSameStory() {
        Set<Long> fingerprints = new HashSet<>();
        for (long seed = 1; seed <= 3; seed++) {
            List<String> story = new ArrayList<>();
            List<String> retold = new ArrayList<>();
            GroupSimulation.Outcome untraced = seeds.run(seed);
            assertThat(seeds.trace(seed, story::add))
                    .isEqualTo(seeds.trace(seed, retold::add))
                    .isEqualTo(untraced);
            assertThat(retold).isEqualTo(story).anyMatch(line -> line.contains("log: Leading in term"));
            fingerprints.add(untraced.fingerprint());
        }
        assertThat(fingerprints).hasSize(3);
    }
}
