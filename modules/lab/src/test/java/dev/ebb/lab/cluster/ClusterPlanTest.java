package dev.ebb.lab.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClusterPlanTest {
    @Test
    void theUsersDirectivesComeLastSoThatTheyWin() {
        ClusterPlan plan = plan(7000, 2, "--appendonly no");

        assertThat(String.join(" ", plan.command(2, Path.of("/d"))))
                .isEqualTo("server --port 7002 --dir /d --appendonly yes --replicaof 127.0.0.1 7000 --appendonly no");
    }

    @Test
    void replicasAreGivenThePasswordThatThePrimaryRequires() {
        ClusterPlan plan = plan(7000, 1, "--requirepass old --RequirePass new");

        assertThat(plan.command(1, Path.of("/d"))).containsSequence("--masterauth", "new");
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
        return new ClusterPlan(List.of("server"), port, replicas, List.of(directives.split(" ")));
    }
}
