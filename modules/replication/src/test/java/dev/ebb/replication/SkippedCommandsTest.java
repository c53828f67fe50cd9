package dev.ebb.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.replication.link.Address;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The primary writes commands that its replicas lack. */
class SkippedCommandsTest {
    @AutoClose
    private final Network network = new Network();

    private final TestServer primary = network.start();
    private final TestServer replica = network.replicaOf(primary);

    @Test
    void infoNamesEachOnceAndTellsSentinelNotToPromoteTheReplica() {
        assertThat(replica.info("replica_data_incomplete")).isEqualTo("0");

        skip("JSON.SET", "BF.ADD", "JSON.SET");

        assertThat(replica.info("replica_data_incomplete")).isEqualTo("1");
        assertThat(replica.info("replica_skipped_commands")).isEqualTo("json.set,bf.add");
        assertThat(replica.info("slave_priority")).isEqualTo("0");
        assertThat(replica.log.header).containsEntry("ebb-skipped", "json.set,bf.add");
    }

    @Test
    void theNamesAreBoundedAndCannotBreakALineOfInfo() {
        skip("a\r\nrole:master,b");
        skip(IntStream.range(0, 150).mapToObj(i -> "command" + i).toArray(String[]::new));

        assertThat(replica.info("replica_skipped_commands").split(","))
                .hasSize(101)
                .startsWith("a??role?master?b", "command0")
                .endsWith("command98", "...");
    }

    @Test
    void thePrimaryGivesUpAFailoverToItEvenAForcedOne() {
        skip("JSON.SET");

        primary.failover.begin(new Failover.Plan(new Address("node", replica.port), 1, true));
        network.passSeconds(1);

        assertThat(primary.clients.events).containsExactly("paused", "resumed");
        assertThat(replica.info("role")).isEqualTo("slave");
    }

    @Test
    void aFailoverWithNoTargetPassesItOver() {
        skip("JSON.SET");
        TestServer complete = network.replicaOf(primary);

        primary.failover.begin(new Failover.Plan(null, 0, false));
        network.passSeconds(2);

        primary.assertMirrors(complete);
    }

    @Test
    void itRefusesToTakeOverFromAPrimaryThatDoesNotKnow() {
        skip("JSON.SET");

        primary.replication.handOverTo(new Address("node", replica.port));
        network.settle();

        assertThat(primary.replication.lastLinkFailure()).contains("incomplete", "json.set");
        assertThat(replica.info("role")).isEqualTo("slave");
    }

    @Test
    void theMarkOutlastsARestartAndAPartialSync() {
        skip("JSON.SET");
        replica.save();

        TestServer restarted = network.restart(replica, "replicaof node " + primary.port);
        network.settle();

        assertThat(primary.syncs()).isEqualTo("1 full, 1 partial");
        assertThat(restarted.info("replica_skipped_commands")).isEqualTo("json.set");
    }

    @Test
    void theMarkPassesToAReplicaThatCopiesTheData() {
        skip("JSON.SET");

        assertThat(network.replicaOf(replica).info("replica_skipped_commands")).isEqualTo("json.set");
    }

    @Test
    void aFullSyncClearsTheMark() {
        skip("JSON.SET");
        primary.data.configure("repl-backlog-size 16384");
        network.cutAll();
        primary.write("SET filler " + "x".repeat(20_000));

        network.passSeconds(2);

        replica.assertMirrors(primary);
        assertThat(replica.info("replica_data_incomplete")).isEqualTo("0");
        assertThat(replica.log.header).doesNotContainKey("ebb-skipped");
    }

    @Test
    void afterAPromotionByHandNoServerWithCompleteDataResumesFromIt() {
        skip("JSON.SET");

        replica.replication.promote();
        primary.follow(replica);
        network.passSeconds(1);

        assertThat(replica.syncs()).isEqualTo("1 full, 0 partial");
    }

    @Test
    void aWriteThatRunsOutOfMemoryHalfwayMarksTheDataAndItsFilesUntilTheFullSync() {
        // The first write takes the SELECT out of the way.
        primary.write("SET early v");
        network.settle();
        replica.replayer.runsOutAfterApplying = true;
        primary.write("SET k v");
        awaitLossOfLink();

        assertThat(replica.info("replica_skipped_commands")).isEqualTo("out-of-memory");
        assertThat(replica.info("slave_priority")).isEqualTo("0");
        assertThat(replica.log.header).containsEntry("ebb-skipped", "out-of-memory");

        replica.replayer.runsOutAfterApplying = false;
        network.passSeconds(2);

        replica.assertMirrors(primary);
        assertThat(replica.info("replica_data_incomplete")).isEqualTo("0");
    }

    @Test
    void aWriteThatFindsNoMemoryAtAllLeavesAReplicaThatIsOnlyBehind() {
        replica.replayer.lacksMemory = true;
        primary.write("SET k v");
        awaitLossOfLink();

        assertThat(replica.info("replica_data_incomplete")).isEqualTo("0");
    }

    private void awaitLossOfLink() {
        for (int turn = 0; turn < 100 && !replica.replication.isCutOff(); turn++) {
            network.turn();
        }
        assertThat(replica.replication.lastLinkFailure()).contains("no memory");
    }

    private void skip(String... names) {
        for (String name : names) {
            primary.write(name + " key");
        }
        network.settle();
    }
}
