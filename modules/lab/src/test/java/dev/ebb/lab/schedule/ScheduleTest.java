package dev.ebb.lab.schedule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.lab.cluster.ClusterPlan;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScheduleTest {
    private static final int CLIENTS = 2;
    private static final ClusterPlan PAIR = cluster(1, false, false, 0);

    @Test
    void aFileFromAnyEditorIsReadInTheOrderOfItsTimes() throws ScheduleException {
        String file = "\uFEFF# Faults\r\n\r\n1.5s\tKILL 2 client-1 # both\r\n500ms delay 200ms primary\r\n  0.1m heal";

        assertThat(ScheduleParser.parse(file, PAIR, CLIENTS))
                .hasToString("0.5s delay 200 primary\n1.5s kill node-2 client-1\n6s heal\n");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            2 kill primary           | expected a time such as 500ms
            -1s heal                 | expected a time such as 500ms
            9999m heal               | more than a day
            2s                       | expected one of kill, pause
            2s explode primary       | not 'explode'
            2s kill                  | kill needs a target
            2s kill leader           | not 'leader'
            2s kill 3                | the nodes count from 1 to 2
            2s pause client-0        | the clients count from 1 to 2
            2s kill sentinel-1       | without --sentinel
            2s kill shard-1-primary  | the last shard is shard-0
            2s promote client-1      | only a node can be promoted
            2s promote 1 2           | promote takes one target
            2s partition 1 2         | nothing on the other side
            2s partition proxy       | not 'proxy'
            2s delay primary         | delay needs a number
            2s delay 600001          | at most 600000 ms
            2s heal primary          | heal takes no target
            2s add-shard             | add-shard needs --shards
            """)
    void aBadLineIsNamed(String line, String reason) {
        assertThatThrownBy(() -> ScheduleParser.parse("# Faults\n\n3s heal\n" + line, PAIR, CLIENTS))
                .hasMessageStartingWith("line 4: ")
                .hasMessageContaining(reason);
    }

    @Test
    void theNodesOfAnAddedShardCanBeNamedOnlyAfterwards() throws ScheduleException {
        ClusterPlan twoShards = cluster(0, false, false, 2);

        assertThat(ScheduleParser.parse("2s kill 3\n1s add-shard", twoShards, CLIENTS)
                        .steps())
                .hasSize(2);
        assertThatThrownBy(() -> ScheduleParser.parse("1s kill 3\n2s add-shard", twoShards, CLIENTS))
                .hasMessageStartingWith("line 1: there is no node-3");
    }

    @ParameterizedTest
    @CsvSource({
        "0,false,false,0",
        "1,false,false,0",
        "2,true,false,0",
        "2,false,true,0",
        "0,false,false,1",
        "2,false,false,3"
    })
    void aScheduleFromASeedSuitsTheClusterAndIsReadBackAsPrinted(
            int replicas, boolean hasSentinels, boolean isConsensus, int shards) throws ScheduleException {
        ClusterPlan cluster = cluster(replicas, hasSentinels, isConsensus, shards);
        for (int seed = 0; seed < 30; seed++) {
            Duration run = RandomSchedule.SHORTEST_RUN.plusSeconds(seed * 2L);
            Schedule schedule = RandomSchedule.of(seed, run, cluster, CLIENTS);

            assertThat(schedule).isEqualTo(RandomSchedule.of(seed, run, cluster, CLIENTS));
            assertThat(ScheduleParser.parse(schedule.toString(), cluster, CLIENTS))
                    .isEqualTo(schedule);
            assertThat(schedule.steps().get(0).action()).endsWith("primary");
            assertThat(schedule.steps()).last().matches(ScheduleStep::isRepair);
            assertThat(schedule.lastTime().plus(Schedule.AFTERMATH)).isLessThanOrEqualTo(run);
            if (replicas != 1) {
                assertThat(schedule.toString()).doesNotContain("promote");
            }
        }
    }

    private static ClusterPlan cluster(int replicas, boolean hasSentinels, boolean isConsensus, int shards) {
        var programs = new ClusterPlan.Programs(
                List.of("server"), List.of("proxy"), hasSentinels ? Path.of("sentinel") : null);
        return new ClusterPlan(programs, 7000, replicas, isConsensus, shards, List.of());
    }
}
