package dev.ebb.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.io.Disk;
import dev.ebb.keyspace.TestKeyspace;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ResyncTest {
    @AutoClose
    private final Network network = new Network();

    private final TestServer primary = network.start("repl-backlog-size 16kb");

    @Test
    void aFullSyncReplacesTheReplicasDataAndTheStreamFollowsIt() {
        primary.write(3, "SET before 1");
        TestServer replica = network.start();
        replica.write("SET own 1");
        List<Map<String, String>> replacements = new ArrayList<>();
        replica.log.onRestart = () -> replacements.add(replica.data.strings());
        replica.follow(primary);
        network.settle();
        primary.write(5, "SET after 2");
        network.settle();

        replica.assertMirrors(primary);
        assertThat(replica.data.strings()).containsOnlyKeys("3/before", "5/after");
        assertThat(replacements)
                .singleElement()
                .satisfies(data -> assertThat(data).containsOnlyKeys("3/before"));
        assertThat(primary.disk.list(Disk.ROOT)).isEmpty();
        assertThat(replica.disk.list(Disk.ROOT)).containsExactly(Path.of("dump.rdb"));
    }

    @Test
    void writesDuringAFullSyncArriveOnceThoughTheyOutgrowTheBacklog() {
        TestServer replica = network.start();
        replica.follow(primary);
        for (int i = 0; i < 30; i++) {
            primary.write("APPEND log " + "x".repeat(20_000));
            network.turn();
        }
        network.settle();

        replica.assertMirrors(primary);
        assertThat(primary.syncs()).isEqualTo("1 full, 0 partial");
    }

    @Test
    void aReplicaThatReconnectsGoesOnInTheStreamsDatabase() {
        TestServer replica = network.replicaOf(primary);
        primary.write(7, "APPEND log a");
        network.settle();
        network.cutAll();
        primary.write(7, "APPEND log b");
        assertThat(replica.info("master_link_status")).isEqualTo("down");
        network.passSeconds(1);

        replica.assertMirrors(primary);
        assertThat(primary.syncs()).isEqualTo("1 full, 1 partial");
    }

    @Test
    void aReplicaThatTheBacklogHasLeftBehindSyncsInFull() {
        TestServer replica = network.replicaOf(primary);
        network.cutAll();
        primary.write("SET big " + "x".repeat(17_000));
        network.passSeconds(1);

        replica.assertMirrors(primary);
        assertThat(primary.syncs()).isEqualTo("2 full, 0 partial");
        assertThat(primary.info("sync_partial_err")).isEqualTo("1");
    }

    @Test
    void aLinkCutAtAnyByteOfATransactionAppliesItWholeAndOnce() {
        TestServer replica = network.replicaOf(primary);
        for (int bytes = 0; bytes < 100; bytes++) {
            network.wires.get(0).allowance = bytes;
            primary.write("APPEND a x", "APPEND b x");
            network.settle();
            assertThat(replica.data.get("a")).isEqualTo(replica.data.get("b"));
            network.cutAll();
            network.passSeconds(1);
            replica.assertMirrors(primary);
        }
        assertThat(primary.syncs()).isEqualTo("1 full, 100 partial");
    }

    @Test
    void afterAPromotionTheSiblingAndTheOldPrimaryNeedNoSnapshot() {
        TestServer heir = network.replicaOf(primary);
        TestServer sibling = network.replicaOf(primary);
        primary.write(2, "SET a 1");
        network.settle();
        heir.replication.promote();
        heir.write(2, "SET b 2");
        sibling.follow(heir);
        primary.follow(heir);
        network.settle();

        sibling.assertMirrors(heir);
        primary.assertMirrors(heir);
        assertThat(heir.syncs()).isEqualTo("0 full, 2 partial");
    }

    @Test
    void anOldPrimaryThatWrotePastThePromotionSyncsInFull() {
        TestServer heir = network.replicaOf(primary);
        heir.replication.promote();
        primary.write("SET k old");
        heir.write("SET k new");
        primary.follow(heir);
        network.settle();

        primary.assertMirrors(heir);
        assertThat(heir.syncs()).isEqualTo("1 full, 0 partial");
    }

    @Test
    void aReplicaGoesOnFromItsRdbFile() {
        TestServer replica = network.replicaOf(primary);
        primary.write(4, "APPEND log a");
        network.settle();
        replica.save();
        primary.write(4, "APPEND log b");
        replica = network.restart(replica, "replicaof node " + primary.port);
        network.settle();

        replica.assertMirrors(primary);
        assertThat(primary.syncs()).isEqualTo("1 full, 1 partial");
    }

    @Test
    void aReplicaThatSavedAKeyWhichOnlyItWouldExpireSyncsInFullAfterARestart() {
        TestServer replica = network.replicaOf(primary);
        replica.data.set(0, "scratch", "1", TestKeyspace.START_MS + 60_000);
        assertThat(replica.replication.restartPosition()).isNull();
        replica.save();

        replica = network.restart(replica, "replicaof node " + primary.port);
        network.settle();

        replica.assertMirrors(primary);
        assertThat(primary.syncs()).isEqualTo("2 full, 0 partial");
    }

    @Test
    void aPrimaryThatSkipsAnExpiredKeyInItsRdbSendsItsDel() {
        TestServer replica = network.replicaOf(primary);
        primary.write("SET brief 1 PXAT " + (TestKeyspace.START_MS + 500), "SET lasting 1");
        network.settle();
        primary.save();
        network.advance(1000);
        TestServer restarted = network.restart(primary);
        assertThat(replica.data.get("brief")).isEqualTo("1");
        network.settle();

        replica.assertMirrors(restarted);
        assertThat(replica.data.strings()).containsOnlyKeys("0/lasting");
        assertThat(restarted.syncs()).isEqualTo("0 full, 1 partial");
    }

    @Test
    void aReplicaAheadOfItsRestartedPrimaryNeverGoesOnInTheForkedHistory() {
        TestServer replica = network.replicaOf(primary);
        primary.save();
        primary.write("SET k old");
        network.settle();
        TestServer restarted = network.restart(primary);
        restarted.write("SET k new");
        network.passSeconds(1);

        replica.assertMirrors(restarted);
        assertThat(restarted.syncs()).isEqualTo("1 full, 0 partial");
    }

    @Test
    void aChainedReplicaStartsInTheStreamsDatabaseAndSurvivesAPromotion() {
        TestServer middle = network.replicaOf(primary);
        primary.write(9, "SET a 1");
        network.settle();
        TestServer last = network.replicaOf(middle);
        primary.write(9, "SET b 2");
        network.passSeconds(11);
        last.assertMirrors(primary);

        middle.replication.promote();
        middle.write("SET c 3");
        network.passSeconds(1);
        last.assertMirrors(middle);
        assertThat(middle.syncs()).isEqualTo("1 full, 1 partial");
    }

    @Test
    void aFullSyncInTheMiddleOfAChainReachesItsEnd() {
        TestServer middle = network.replicaOf(primary);
        TestServer last = network.replicaOf(middle);
        TestServer other = network.start();
        other.write("SET other 1");
        middle.follow(other);
        network.passSeconds(2);

        last.assertMirrors(other);
    }

    @Test
    void replicasConvergeThroughRandomCutsRestartsAndPromotions() {
        for (long seed = 0; seed < 40; seed++) {
            try (Network group = new Network()) {
                converge(seed, group);
            }
        }
    }

    private static void converge(long seed, Network group) {
        SplittableRandom random = new SplittableRandom(seed);
        List<TestServer> chain = new ArrayList<>(List.of(group.start("repl-backlog-size 16kb")));
        for (int i = 0; i < 3; i++) {
            chain.add(group.replicaOf(chain.get(random.nextInt(chain.size())), "repl-backlog-size 16kb"));
        }
        for (int step = 0; step < 1000; step++) {
            disturb(group, chain, random);
            group.packetBytes = 1 << random.nextInt(16);
            group.advance(random.nextInt(100));
            group.turn();
        }
        group.packetBytes = Integer.MAX_VALUE;
        group.passSeconds(6);
        for (TestServer replica : chain.subList(1, chain.size())) {
            assertThat(replica).as("seed %d", seed).satisfies(server -> server.assertMirrors(chain.get(0)));
        }
    }

    /** The first of the chain is its primary, and each of the others follows one before it. */
    private static void disturb(Network group, List<TestServer> chain, SplittableRandom random) {
        String append = "APPEND k" + random.nextInt(8) + " "
                + Integer.toString(random.nextInt()).repeat(1 + random.nextInt(30));
        int dice = random.nextInt(200);
        int chosen = random.nextInt(chain.size());
        if (chain.stream().anyMatch(TestServer::isLoading)) {
            return;
        }
        if (dice < 2) {
            group.cutAll();
        } else if (dice < 4) {
            Collections.swap(chain, 0, chosen);
            chain.get(0).replication.promote();
            for (int i = 1; i < chain.size(); i++) {
                chain.get(i).follow(chain.get(random.nextInt(i)));
            }
        } else if (dice < 8) {
            chain.get(chosen).save();
        } else if (dice < 10 && chain.get(chosen).disk.exists(Path.of("dump.rdb"))) {
            chain.set(
                    chosen,
                    group.restart(
                            chain.get(chosen), "replicaof " + (chosen == 0 ? "no one" : "node " + chain.get(0).port)));
        } else if (dice < 40) {
            chain.get(0).write(random.nextInt(3), append, "DEL k" + random.nextInt(8));
        } else if (dice < 120) {
            chain.get(0).write(random.nextInt(3), append);
        }
    }
}
