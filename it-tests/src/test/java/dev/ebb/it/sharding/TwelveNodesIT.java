package dev.ebb.it.sharding;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.it.harness.LocalCluster;
import dev.ebb.it.harness.Outcome;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Programs;
import dev.ebb.lab.cluster.Loopback;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Isolated;

/** The first example of docs/sharding.md. It runs alone, as its processes take all of a small machine. */
@Tag("soak")
@Isolated
class TwelveNodesIT {
    @RegisterExtension
    @Order(1)
    final Processes processes = new Processes();

    @RegisterExtension
    @Order(2)
    final LocalCluster cluster = new LocalCluster(processes, 12);

    @Test
    void threeShardsOfThreeLoseALeaderAndGainAShard() throws IOException {
        runWithUsualPorts("up", "--shards", "3");
        for (int node = 1; node <= 9; node++) {
            assertThat(cluster.call(node, "CLUSTER", "INFO").text()).contains("cluster_state:ok");
        }
        assertThat(clusterCli(1, "SET", "greeting", "hello")).isEqualTo("OK");

        cluster.run("kill", "node-1");
        assertThat(runWithUsualPorts("add-shard")).containsPattern("\n3 .* 3 of 3 +4,096 ");

        assertThat(clusterCli(2, "GET", "greeting")).isEqualTo("hello");
        assertThat(cluster.run("promote", "node-6")).isEqualTo("node-6 is the primary\n");
        cluster.down();
    }

    /** The proxy needs more ports than a test has of its own. */
    private String runWithUsualPorts(String subcommand, String... arguments) {
        List<String> command = new ArrayList<>(List.of("env", "-u", Loopback.PORTS_VARIABLE));
        command.addAll(cluster.command(subcommand, arguments));
        Outcome outcome = processes.run(command);
        assertThat(outcome.status()).as("%s%s", outcome.out(), outcome.err()).isZero();
        return outcome.out();
    }

    private String clusterCli(int node, String... words) {
        List<String> command = new ArrayList<>(Programs.ebb("cli", "-c", "-p", Integer.toString(cluster.port(node))));
        command.addAll(List.of(words));
        return processes.run(command).out().strip();
    }
}
