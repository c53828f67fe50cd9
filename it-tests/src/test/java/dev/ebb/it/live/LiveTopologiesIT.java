package dev.ebb.it.live;

import static dev.ebb.it.harness.Patience.await;
import static dev.ebb.it.live.RunningDrill.awaitCalls;
import static dev.ebb.it.live.RunningDrill.awaitWrites;
import static dev.ebb.it.live.RunningDrill.keyEnding;
import static dev.ebb.it.live.RunningDrill.urlsOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.slots.SlotSet;
import dev.ebb.it.harness.Caller;
import dev.ebb.it.harness.Child;
import dev.ebb.it.harness.EmbeddedTool;
import dev.ebb.it.harness.Outcome;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Programs;
import dev.ebb.it.harness.Server;
import dev.ebb.it.harness.ShardedCluster;
import dev.ebb.it.harness.Trio;
import dev.ebb.lab.cluster.Loopback;
import dev.ebb.lab.live.LiveResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import redis.clients.jedis.params.MigrateParams;

/** Deployments that choose their own primaries. Each takes seconds to do so. */
@Tag("soak")
class LiveTopologiesIT {
    @RegisterExtension
    final Processes processes = new Processes();

    @Test
    void oneMemberLeadsToTheNextLeaderOfItsGroup() {
        Trio group = new Trio(processes).start();
        Server first = group.leader();
        try (var drill = new RunningDrill("write-loss", "plain", urlsOf(first))) {
            awaitWrites(first);
            group.kill(first);
            awaitWrites(group.leader());
            LiveResult result = drill.finish();

            assertThat(result.trials().get(0).verdict()).isEqualTo("no violation");
            assertThat(result.longestOutageMs()).isPositive();
        }
    }

    @Test
    void aSentinelWithoutAPasswordLeadsToNodesWithOne() throws IOException {
        Server primary = processes.embedded().start();
        Server replica =
                processes.embedded().start(Processes.replicaOf(primary)).awaitSyncWith(primary);
        for (Server node : List.of(primary, replica)) {
            node.client().aclSetUser("drill", "on", ">secret", "~drill:*", "+@all", "-@dangerous");
        }
        int port = processes.freePort();
        Path file = Files.write(
                processes.newFolder().resolve("sentinel.conf"),
                List.of(
                        "bind 127.0.0.1",
                        "port " + port,
                        "sentinel monitor shop 127.0.0.1 " + primary.port() + " 1",
                        "sentinel down-after-milliseconds shop 1000"));
        Child sentinel = processes.spawn(Programs.redisServer(file.toString(), "--sentinel"));
        await("the Sentinel to know the replica").until(() -> sentinel.out().contains("+slave"));
        try (var drill = new RunningDrill("write-loss", "plain,wait", "redis://drill:secret@127.0.0.1:" + port)) {
            awaitCalls(primary, "wait", 10);
            // Sentinel closes every connection to the node that it promotes, so the test connects only afterwards.
            replica.client().disconnect();
            primary.kill();
            drill.awaitMessage("to " + replica.address());
            awaitWrites(replica);
            LiveResult result = drill.finish();

            assertThat(result.failovers()).isEqualTo(1);
            assertThat(result.trials().get(1).violationCount()).isZero();
            assertThat(replica.client().dbSize()).isZero();
        }
    }

    @Test
    void onEbbsShardsAMoveIsToldFromAFailover() {
        ShardedCluster cluster = new ShardedCluster(processes, List.of(1, 3)).start();
        Server keeper = cluster.shard(0).leader();
        Server first = cluster.shard(1).leader();
        for (String name : List.of("stale-read", "lock-failover")) {
            Outcome outcome =
                    EmbeddedTool.run("drill", name, "--against", "" + first.port(), "--duration", "1", "--ttl", "200");
            assertThat(outcome.status()).as(outcome.toString()).isZero();
        }
        try (var drill = new RunningDrill("reshard", "plain", urlsOf(first))) {
            awaitCalls(keeper, "set", 30);
            cluster.move(SlotSet.range(0, 1023), 1);
            drill.awaitMessage("has moved to " + first.address());
            cluster.shard(1).kill(first);
            drill.awaitMessage("The primary has changed from " + first.address());
            awaitCalls(cluster.shard(1).leader(), "set", 30);
            LiveResult result = drill.finish();

            assertThat(result.trials().get(0).verdict()).isEqualTo("no violation");
            assertThat(result.moves()).isEqualTo(1);
            assertThat(result.failovers()).isPositive();
            assertThat(keeper.client().dbSize()
                            + cluster.shard(1).leader().client().dbSize())
                    .isZero();
        }
    }

    @Test
    void onRedisClusterClientsFollowAskAndAPromotion() {
        List<Server> nodes = Stream.generate(() -> processes
                        .redis("--cluster-enabled", "yes", "--cluster-port", "" + processes.freePort())
                        .start())
                .limit(3)
                .toList();
        Server source = nodes.get(0);
        Server target = nodes.get(1);
        Server replica = nodes.get(2);
        source.client().clusterAddSlotsRange(0, 8191);
        target.client().clusterAddSlotsRange(8192, 16383);
        String bus = source.client().configGet("cluster-port").get("cluster-port");
        for (Server node : List.of(target, replica)) {
            new Caller(node).call("CLUSTER", "MEET", Loopback.HOST, "" + source.port(), bus);
        }
        await("the cluster")
                .until(() -> nodes.stream()
                        .allMatch(node -> node.client().clusterInfo().contains("cluster_state:ok")));
        replica.client().clusterReplicate(target.client().clusterMyId());
        replica.awaitSyncWith(target);
        await("the replica to be known")
                .until(() -> target.client().clusterNodes().contains("slave"));
        String[] manualsUser =
                Programs.examples("live-drills.md", "redis").get(0).strip().split(" ");
        nodes.forEach(node -> new Caller(node).call(manualsUser));
        try (var drill = new RunningDrill("reshard", "plain", "redis://drill:secret@" + source.address())) {
            int slot = (int) source.client().clusterKeySlot(keyEnding(source, ""));
            target.client().clusterSetSlotImporting(slot, source.client().clusterMyId());
            source.client().clusterSetSlotMigrating(slot, target.client().clusterMyId());
            awaitCalls(target, "asking", 3);
            String[] keys = source.client().clusterGetKeysInSlot(slot, 10_000).toArray(String[]::new);
            source.client().migrate(Loopback.HOST, target.port(), 5000, new MigrateParams(), keys);
            for (Server node : List.of(target, source)) {
                node.client().clusterSetSlotNode(slot, target.client().clusterMyId());
            }
            drill.awaitMessage("Slot " + slot + " has moved");
            replica.client().clusterFailover();
            drill.awaitMessage("The primary has changed from " + target.address() + " to " + replica.address());
            awaitCalls(replica, "set", 30);
            LiveResult result = drill.finish();

            assertThat(result.trials().get(0).verdict()).isEqualTo("no violation");
            assertThat(nodes).allMatch(node -> node.client().aclLog().isEmpty());
            assertThat(source.client().dbSize() + replica.client().dbSize()).isZero();
        }
    }
}
