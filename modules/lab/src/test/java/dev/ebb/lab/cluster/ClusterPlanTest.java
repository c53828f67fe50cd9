package dev.ebb.lab.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.lab.links.Route;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClusterPlanTest {
    private static final ClusterFolder FOLDER = new ClusterFolder(Path.of("/d"));

    @Test
    void theUsersDirectivesComeLastSoThatTheyWin() {
        Roster roster = plan(7000, 2, "--appendonly no").roster(FOLDER);

        assertThat(String.join(" ", roster.member("3").command()))
                .isEqualTo("server --port 7002 --dir /d/node-3 --replica-announce-port " + roster.linkPort("node-3")
                        + " --appendonly yes --repl-diskless-sync-delay 0 --appendonly no");
    }

    @Test
    void theNodesTakeConsecutivePortsForMetrics() {
        Roster roster =
                plan(7000, 2, "--metrics-port 1 --Metrics-Port 9100 --hz 10").roster(FOLDER);

        assertThat(roster.nodes()).map(node -> node.metricsPort().orElseThrow()).containsExactly(9100, 9101, 9102);
        assertThat(plan(7000, 2, "--metrics-port 0").roster(FOLDER).nodes())
                .allMatch(node -> node.metricsPort().isEmpty());
    }

    @ParameterizedTest
    @CsvSource({
        "6998, itself listens on 7000",
        "7002, itself listens on 7002",
        "65534, the highest port is 65535",
        "-1, must be a port number"
    })
    void metricsPortsThatClashOrDoNotExistAreRefused(String port, String reason) {
        assertThatThrownBy(() -> plan(7000, 2, "--metrics-port " + port)).hasMessageContaining(reason);
    }

    @Test
    void anAddedShardTakesTheNextPortsForMetricsUnlessTheNodesNeedThem() {
        var programs = new ClusterPlan.Programs(List.of("server"), List.of("proxy"), null);
        var plan = new ClusterPlan(programs, 7000, 0, false, 2, List.of("--metrics-port", "7003"));
        ShardLayout layout = ShardLayout.NONE.startedBy(plan);
        Roster two = plan.shardedRoster(FOLDER, layout);

        Roster three = ShardWiring.grow(two, two.member("1"), layout, 1, FOLDER);

        assertThat(three.nodes()).map(node -> node.metricsPort().orElseThrow()).containsExactly(7003, 7004, 7005);
        assertThatThrownBy(() -> ShardWiring.grow(three, three.member("1"), layout, 1, FOLDER))
                .hasMessageContaining("itself listens on 7003");
    }

    @Test
    void everyNodeButThePrimaryFollowsItsLinkPort() {
        Roster roster = plan(7000, 1, "--hz 10").roster(FOLDER);

        assertThat(roster.command(roster.member("1"), "node-2"))
                .endsWith("--replicaof", "127.0.0.1", Integer.toString(roster.linkPort("node-2")));
        assertThat(roster.command(roster.member("2"), "node-2")).doesNotContain("--replicaof");
    }

    @Test
    void replicasAreGivenThePasswordThatThePrimaryRequires() {
        Roster roster = plan(7000, 1, "--requirepass old --RequirePass new").roster(FOLDER);

        assertThat(roster.member("2").command()).containsSequence("--masterauth", "new");
    }

    @Test
    void aRosterIsReadBackAsItWasSaved(@TempDir Path path) throws IOException {
        var folder = new ClusterFolder(path);
        var programs = new ClusterPlan.Programs(List.of("server"), List.of("proxy"), Path.of("sentinel"));
        Roster planned = new ClusterPlan(programs, 7000, 1, false, List.of("--save", "", "--requirepass", " a=\\é\n"))
                .roster(folder);
        var roster = new Roster(
                planned.members(), List.of(Route.to("node-1", 7000, 9000), new Route(9001, "node-1", 7100, "node-2")));

        folder.roster().write(roster);

        assertThat(folder.roster().read()).isEqualTo(roster);
    }

    @Test
    void aShardedClusterStartsAgainWithTheRaftPortsThatItsLogsName(@TempDir Path path) throws IOException {
        var folder = new ClusterFolder(path);
        var programs = new ClusterPlan.Programs(List.of("server"), List.of("proxy"), null);
        var plan = new ClusterPlan(programs, 7000, 2, false, 2, List.of());
        ShardLayout layout = ShardLayout.NONE.startedBy(plan);
        Roster first = plan.shardedRoster(folder, layout);
        folder.shardLayout().write(layout.covering(first));

        Roster second = plan.shardedRoster(folder, folder.shardLayout().read().startedBy(plan));

        List<Integer> raftPorts = ShardWiring.raftPorts(first);
        assertThat(second.member("5").command())
                .containsSequence(
                        "--consensus-peers",
                        "127.0.0.1:7003:%d,127.0.0.1:7004:%d,127.0.0.1:7005:%d"
                                .formatted(raftPorts.get(3), raftPorts.get(4), raftPorts.get(5)));
        assertThat(second.routes())
                .extracting(Route::port)
                .doesNotHaveDuplicates()
                .doesNotContainAnyElementsOf(raftPorts);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            7000  | -1 | --hz 10           | --replicas must be from 0 to 32, not -1
            7000  | 33 | --hz 10           | --replicas must be from 0 to 32, not 33
            0     | 2  | --hz 10           | --port must be from 1 to 65533, not 0
            65534 | 2  | --hz 10           | --port must be from 1 to 65533, not 65534
            7000  | 2  | redis.conf        | expected a directive
            7000  | 2  | --ReplicaOf a 1   | --ReplicaOf cannot be given
            """)
    void aPlanThatCannotWorkIsRefused(int port, int replicas, String directives, String message) {
        assertThatThrownBy(() -> plan(port, replicas, directives))
                .isInstanceOf(ClusterException.class)
                .hasMessageStartingWith(message);
    }

    private static ClusterPlan plan(int port, int replicas, String directives) {
        return new ClusterPlan(
                new ClusterPlan.Programs(List.of("server"), List.of("proxy"), null),
                port,
                replicas,
                false,
                List.of(directives.split(" ")));
    }
}
