package dev.ebb.sharding.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.server.simulation.SeedRunner;
import dev.ebb.server.simulation.SilentLog;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

/** Runs the simulation of a sharded cluster. docs/testing.md says what it models, and how to choose seeds. */
@ExtendWith(SilentLog.class)
class ClusterSimulationTest {
    /** About 5 seconds' worth. */
    private static final int USUAL_SEEDS = 20;

    /** So many spring every ambush, and come across every sighting. */
    private static final int SOAK_SEEDS = 1000;

    private static final int MAX_EXTRA_ROUNDS = 3;

    private final SeedRunner<ClusterSimulation.Outcome> seeds = new SeedRunner<>(ClusterSimulation::new);
    private final Map<ClusterSighting, Integer> seedsThatSaw = new ConcurrentSkipListMap<>();
    private final Map<Ambushes.Ambush, Integer> seedsThatSprang = new ConcurrentHashMap<>();

    @Test
    @Timeout(value = 2, unit = TimeUnit.HOURS) // For a run of many seeds.
    void faultsBreakNoPromise() {
        seeds.runChosen("The simulation of a cluster", USUAL_SEEDS, SOAK_SEEDS, this::tally)
                .ifPresent(this::checkCoverage);
    }

    private void tally(ClusterSimulation.Outcome outcome) {
        outcome.sightings().forEach(sighting -> seedsThatSaw.merge(sighting, 1, Integer::sum));
        outcome.ambushes().forEach(ambush -> seedsThatSprang.merge(ambush, 1, Integer::sum));
    }

    private void checkCoverage(SeedRunner.Range range) {
        int count = range.count();
        // An ambush can miss in each of the few seeds that aim it, so a long run gives them all some more rounds.
        int round = Ambushes.ALL.size();
        for (int i = 0; count >= SOAK_SEEDS && seedsThatSprang.size() < round && i < MAX_EXTRA_ROUNDS; i++) {
            seeds.runAll(range.first() + count + i * round, round, this::tally);
        }

        System.out.println("Of " + count + " seeds, so many saw: " + seedsThatSaw);
        System.out.println(seedsThatSprang.size() + " of " + Ambushes.ALL.size()
                + " ambushes have sprung, the rarest in "
                + seedsThatSprang.values().stream().min(Integer::compare).orElse(0) + " seeds.");
        if (count >= SOAK_SEEDS) {
            assertThat(seedsThatSaw).containsKeys(ClusterSighting.values());
            assertThat(seedsThatSprang.keySet()).containsAll(Ambushes.ALL);
        }
    }

    @Test
    void aSeedAlwaysTellsTheSameStory() {
        for (long seed = 1; seed <= 2; seed++) {
            List<String> story = new ArrayList<>();
            List<String> retold = new ArrayList<>();

            ClusterSimulation.Outcome untraced = seeds.run(seed);

            assertThat(seeds.trace(seed, story::add))
                    .isEqualTo(seeds.trace(seed, retold::add))
                    .isEqualTo(untraced);
            assertThat(retold).isEqualTo(story).anyMatch(line -> line.contains("log: Exporting slots"));
        }
    }
}
