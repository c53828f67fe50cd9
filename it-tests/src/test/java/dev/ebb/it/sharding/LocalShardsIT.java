package dev.ebb.it.sharding;

import static dev.ebb.it.harness.LocalCluster.assertFails;
import static dev.ebb.it.harness.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.slots.SlotSet;
import dev.ebb.it.harness.LocalCluster;
import dev.ebb.it.harness.Processes;
import dev.ebb.lab.cluster.Cluster;
import dev.ebb.lab.cluster.Loopback;
import dev.ebb.lab.shards.ShardAdmin;
import java.io.IOException;
import java.nio.file.Files;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.JedisCluster;

/** The procedures of docs/clusters.md and docs/sharding.md, on a local cluster with shards. */
@Tag("soak")
class LocalShardsIT {
    private static final int KEYS = 100;

    @RegisterExtension
    @Order(1)
    final Processes processes = new Processes();

    @RegisterExtension
    @Order(2)
    final LocalCluster cluster = new LocalCluster(processes);

    @Test
    void groupsOfOneGrowAreCutOffAndKeepTheirDataWhileDown() throws IOException {
        assertThat(cluster.run("up", "--shards", "2", "--replicas", "0")).contains("0-8191", "8192-16383");
        for (int node = 1; node <= 2; node++) {
            assertThat(cluster.call(node, "CLUSTER", "INFO").text()).contains("cluster_state:ok");
        }
        try (var client = clientOf(1)) {
            IntStream.range(0, KEYS).forEach(i -> client.set("key:" + i, "value " + i));
        }

        assertThat(cluster.run("add-shard")).containsPattern("2 +127.0.0.1:" + cluster.port(3) + " +1 of 1 +5,46");
        assertThat(cluster.run("status", "--json")).containsPattern("\"name\":\"node-3\"[^}]*\"shard\":2}");

        cluster.run("partition", "3");
        await("both sides to notice")
                .until(() -> cluster.info(1).says("shards_down", "1")
                        && cluster.info(3).says("shards_down", "2"));
        cluster.run("heal");
        cluster.run("kill", "1");
        assertThat(cluster.attempt("status").status()).isOne();
        cluster.run("restart", "1");
        ShardAdmin admin = new Cluster(cluster.folder(), line -> {}).shards();
        admin.run(admin.planMove(SlotSet.parse("0-99"), 2));
        cluster.down();

        assertFails(cluster.attempt("up"), "starts with --shards 3 --replicas 0 --port " + cluster.port(1));
        assertThat(cluster.run("up", "--shards", "2", "--replicas", "0")).contains("node-3", "0-99,");
        try (var client = clientOf(3)) {
            IntStream.range(0, KEYS)
                    .forEach(i -> assertThat(client.get("key:" + i)).isEqualTo("value " + i));
        }

        cluster.run("kill", "3");
        Files.move(
                cluster.folder().resolve("node-3/consensus"), cluster.folder().resolve("node-3/lost"));
        cluster.run("restart", "3");
        await("the shard to be missed").until(() -> cluster.info(1).says("shards_down", "1"));
        assertThat(cluster.attempt("status", "--json").out())
                .contains("\"healthy\":false")
                .containsPattern("\"name\":\"node-3\"[^}]*\"role\":\"primary\"");
        cluster.down();
    }

    private JedisCluster clientOf(int node) {
        return new JedisCluster(new HostAndPort(Loopback.HOST, cluster.port(node)));
    }
}
