package dev.ebb.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.io.Disk;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.keyspace.effects.EffectStream;
import dev.ebb.keyspace.hashes.HashValue;
import dev.ebb.rdb.format.Lz4Frame;
import dev.ebb.replication.primary.BufferLimit;
import dev.ebb.replication.primary.Replica;
import dev.ebb.replication.primary.ReplicaCapabilities;
import dev.ebb.replication.primary.Replicas;
import dev.ebb.resp.Request;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PrimarySideTest {
    @AutoClose
    private final Network network = new Network();

    private final TestServer primary = network.start("repl-backlog-size 16kb");
    private final Replicas replicas = primary.replication.replicas();

    @Test
    void nothingIsEncodedBeforeTheFirstReplica() {
        primary.write("SET k v");

        assertThat(primary.data.keyspace.effects().offset()).isZero();
        assertThat(primary.info("repl_backlog_active")).isEqualTo("0");
    }

    @Test
    void onlyReplicasThatAcknowledgedAWriteHoldIt() {
        network.replicaOf(primary);
        network.replicaOf(primary);
        network.wires.get(1).allowance = 0;
        primary.write("SET k v");
        long written = primary.data.keyspace.effects().offset();
        network.settle();
        assertThat(replicas.countHolding(written)).isZero();

        replicas.requestAcks();
        network.settle();
        assertThat(replicas.countHolding(written)).isEqualTo(1);
    }

    @Test
    void aReplicaReportsAWriteAsSyncedOnlyOnceItsAofHasPassedIt() {

        TestServer replica = network.start();
        EffectStream theirEffects = replica.data.keyspace.effects();
        theirEffects.attachLog(piece -> {});
        replica.log.syncedOffset = 0;
        replica.follow(primary);
        network.replicaOf(primary);
        long[] written = new long[2];
        long[] logged = new long[2];
        for (int i = 0; i < 2; i++) {
            primary.write("SET k v");
            written[i] = primary.data.keyspace.effects().offset();
            replicas.requestAcks();
            // The test's replayer leaves no effects of its own.
            replica.write("SET k v");
            logged[i] = theirEffects.offset();
            network.settle();
        }
        assertThat(replicas.countHolding(written[1])).isEqualTo(2);
        assertThat(replicas.countSynced(written[0])).isZero();

        replica.log.syncedOffset = logged[0];
        network.settle();
        assertThat(replicas.countSynced(written[0])).isOne();
        assertThat(replicas.countSynced(written[1])).isZero();

        replica.log.syncedOffset = -1;
        network.passSeconds(1);
        assertThat(replicas.countSynced(written[0])).isZero();
    }

    @Test
    void writesNeedEnoughReplicasThatWereHeardFromLately() {
        assertThat(primary.info("min_slaves_good_slaves")).isNull();
        primary.data.configure("min-slaves-to-write 1");
        primary.data.configure("min-slaves-max-lag 3");
        assertThat(primary.replication.lacksReplicas()).isTrue();

        Replica replica = replicas.psync(new MemoryLink(), ReplicaCapabilities.from("node"), null);
        assertThat(primary.info("min_slaves_good_slaves")).isEqualTo("0");
        network.settle();
        network.passSeconds(3);
        assertThat(primary.replication.lacksReplicas()).isFalse();
        network.passSeconds(1);
        assertThat(primary.replication.lacksReplicas()).isTrue();

        replica.hear(Request.of("REPLCONF", "ACK", "0"));
        assertThat(primary.info("min_slaves_good_slaves")).isEqualTo("1");
        network.passSeconds(4);
        primary.data.configure("min-replicas-max-lag 0");
        assertThat(primary.replication.lacksReplicas()).isFalse();
    }

    @Test
    void aReplicaThatAcknowledgesMoreThanTheStreamHoldsIsDropped() {
        MemoryLink link = new MemoryLink();
        Replica replica = replicas.psync(link, ReplicaCapabilities.from("node"), null);
        network.settle();
        replica.hear(Request.of("REPLCONF", "ACK", "1000000"));
        primary.write("SET k v");
        network.settle();

        assertThat(replicas.countHolding(primary.data.keyspace.effects().offset()))
                .isZero();
        assertThat(link.closed).isTrue();
    }

    @Test
    void aReplicaCannotHaveSyncedMoreThanItHasApplied() {
        Replica replica = replicas.psync(new MemoryLink(), ReplicaCapabilities.from("node"), null);
        network.settle();
        primary.write("SET k v");
        replica.hear(Request.of("REPLCONF", "ACK", "0", "FACK", "1000000"));

        assertThat(replicas.countSynced(primary.data.keyspace.effects().offset()))
                .isZero();
    }

    @Test
    void aReplicaHoldsNothingUntilItHasLoadedItsSnapshot() {
        replicas.psync(new MemoryLink(), ReplicaCapabilities.from("node"), null);
        network.settle();

        assertThat(primary.info("slave0")).contains("state=online");
        assertThat(replicas.countHolding(0)).isZero();
    }

    @Test
    void eachReplicaGetsFieldDeadlinesInTheFormThatItsHandshakeCallsFor() {
        primary.data
                .keyspace
                .database(0)
                .create(Slice.of("h"), HashValue.TYPE, KeyEvent.QUIET)
                .put(Slice.of("f"), Slice.of("v"), HashValue.MAX_DEADLINE_MS);
        primary.data.endCommand();
        MemoryLink redis = new MemoryLink();
        MemoryLink valkey = new MemoryLink();
        replicas.psync(redis, ReplicaCapabilities.from("node"), null);
        replicas.psync(valkey, ReplicaCapabilities.from("node").with(Slice.of("version"), Slice.of("9.1.0")), null);
        network.settle();

        assertThat(redis.inFlight.view().toString()).contains("REDIS0012");
        assertThat(valkey.inFlight.view().toString()).contains("VALKEY080");
    }

    @Test
    void onlyAReplicaThatAsksForAFrameGetsOne() {
        primary.data.configure("rdbcompression lz4");
        MemoryLink redis = new MemoryLink();
        MemoryLink ebb = new MemoryLink();
        replicas.psync(redis, ReplicaCapabilities.from("node"), null);
        replicas.psync(
                ebb,
                ReplicaCapabilities.from("node")
                        .with(Slice.of("capa"), Slice.of("ebb-lz4"))
                        .with(Slice.of("version"), Slice.of("9.1.0")),
                null);
        network.settle();

        assertThat(redis.inFlight.view().toString()).containsPattern("\\$\\d+\r\nREDIS");
        assertThat(ebb.inFlight.view().toString()).containsPattern("\\$\\d+\r\n\u0004\"M\u0018");
    }

    @ParameterizedTest
    @CsvSource({"yes, false", "no, false", "lz4, true"})
    void theFileThatAReplicaKeepsIsFramedOnlyIfItsOwnSettingSaysSo(String compression, boolean framed)
            throws IOException {
        primary.write("SET k " + "tide".repeat(1000));
        TestServer replica = network.replicaOf(primary, "rdbcompression " + compression);

        assertThat(replica.disk.list(Disk.ROOT)).containsExactly(Path.of("dump.rdb"));
        assertThat(Lz4Frame.starts(replica.disk, Path.of("dump.rdb"))).isEqualTo(framed);
        assertThat(network.restart(replica).data.strings()).isEqualTo(primary.data.strings());
    }

    @Test
    void replicasThatComeWithinTheDelayShareASnapshotAndAreKeptAlive() {
        primary.data.configure("repl-diskless-sync-delay 5");
        TestServer first = network.replicaOf(primary, "repl-timeout 2");
        network.passSeconds(4);
        TestServer second = network.replicaOf(primary);
        assertThat(primary.info("slave0")).contains("state=wait_bgsave");
        network.passSeconds(1);

        first.assertMirrors(primary);
        second.assertMirrors(primary);
        assertThat(primary.syncs()).isEqualTo("2 full, 0 partial");
    }

    @Test
    void pingsKeepAnIdleLinkUpAndSilenceEndsItOnBothSides() {
        TestServer replica = network.replicaOf(primary);
        network.passSeconds(70);
        assertThat(primary.syncs()).isEqualTo("1 full, 0 partial");

        network.packetBytes = 0;
        network.advance(61_000);
        primary.turn();
        replica.turn();
        assertThat(primary.info("connected_slaves")).isEqualTo("0");
        assertThat(replica.info("master_link_status")).isEqualTo("down");
    }

    @Test
    void aStalledReplicaIsDroppedAtTheHardLimitAndItsBytesAreFreed() {
        network.replicaOf(primary);
        primary.bufferLimit = new BufferLimit(1_000_000, 0, 0);
        network.wires.get(0).allowance = 0;
        writeKilobytes(900);
        assertThat(primary.info("connected_slaves")).isEqualTo("1");

        writeKilobytes(300);
        assertThat(primary.info("connected_slaves")).isEqualTo("0");
        assertThat(primary.info("repl_backlog_histlen")).isEqualTo("16384");
    }

    @Test
    void atTheLimitOfAllBuffersOnlyTheSlowestReplicaIsDropped() {
        network.replicaOf(primary);
        TestServer fast = network.replicaOf(primary);
        primary.data.configure("maxmemory-buffers 4mb");
        network.wires.get(0).allowance = 0;

        for (int i = 0; i < 100; i++) {
            primary.write("SET k " + "x".repeat(50_000));
            network.turn();
            assertThat(primary.data.keyspace.buffers().isOverLimit()).isFalse();
        }
        network.settle();

        assertThat(primary.info("connected_slaves")).isEqualTo("1");
        assertThat(primary.info("client_output_buffer_limit_disconnections")).isEqualTo("1");
        assertThat(primary.syncs()).isEqualTo("2 full, 0 partial");
        fast.assertMirrors(primary);
    }

    @Test
    void aReplicaThatLeavesDuringItsSnapshotGivesBackItsBuffers() {
        primary.write("SET k v");
        Replica replica = replicas.psync(new MemoryLink(), ReplicaCapabilities.from("node"), null);
        while (!primary.info("slave0").contains("send_bulk")) {
            primary.turn();
        }
        assertThat(primary.info("mem_buffers_replication")).isNotEqualTo("0");

        replica.drop("the test says so");
        network.settle();

        assertThat(primary.info("mem_buffers_replication")).isEqualTo("0");
    }

    @Test
    void aStalledReplicaMayStayOverTheSoftLimitOnlyForItsSeconds() {
        network.replicaOf(primary);
        primary.bufferLimit = new BufferLimit(0, 100_000, 5);
        network.wires.get(0).allowance = 0;
        writeKilobytes(300);
        network.passSeconds(4);
        assertThat(primary.info("connected_slaves")).isEqualTo("1");

        network.advance(1000);
        primary.turn();
        assertThat(primary.info("connected_slaves")).isEqualTo("0");
    }

    @Test
    void aPrimaryWhoseWritesBypassTheBacklogStops() {
        network.replicaOf(primary);
        EffectStream effects = primary.data.keyspace.effects();
        effects.attachLog(piece -> {});
        effects.attachFeed(null);
        primary.write("SET k v");

        assertThatThrownBy(network::settle).hasMessageStartingWith("the backlog ends at");
    }

    @Test
    void aReplicaThatWouldExpireKeysByItselfStops() {
        network.replicaOf(primary).data.keyspace.rules().setReplica(false);

        assertThatThrownBy(network::settle).hasMessageContaining("disagree about this server's role");
    }

    @Test
    void droppingTheBacklogChangesTheId() {
        primary.data.configure("repl-backlog-ttl 10");
        network.replicaOf(primary).replication.promote();
        String id = primary.info("master_replid");
        network.passSeconds(10);
        assertThat(primary.info("master_replid")).isEqualTo(id);

        network.passSeconds(1);
        assertThat(primary.info("master_replid")).isNotEqualTo(id);
        assertThat(primary.info("repl_backlog_active")).isEqualTo("0");
    }

    @Test
    void aBackupToolGetsTheSnapshotAloneAndThenTheEnd() {
        MemoryLink link = new MemoryLink();
        replicas.sync(link, ReplicaCapabilities.from("node").with(Slice.of("rdb-only"), Slice.of("1")));
        primary.turn();
        primary.turn();
        primary.write("SET later 1");
        network.settle();

        String[] parts = link.take().split("\r\n", 2);
        assertThat(parts[0]).isEqualTo("$" + parts[1].length());
        assertThat(parts[1]).startsWith("REDIS").doesNotContain("later");
        assertThat(link.closed).isTrue();
    }

    @Test
    void aFullDiskFailsTheSyncAndTheNextTrySucceeds() {
        primary.write("SET k v");
        primary.disk.leaveRoomFor(10);
        TestServer replica = network.replicaOf(primary);
        assertThat(replica.info("master_link_status")).isEqualTo("down");

        primary.disk.leaveRoomFor(1_000_000);
        network.passSeconds(1);
        replica.assertMirrors(primary);
    }

    @Test
    void anAnnouncedAddressCannotForgeAFieldOfInfo() {
        assertThatThrownBy(
                        () -> ReplicaCapabilities.from("node").with(Slice.of("ip-address"), Slice.of("a,state=online")))
                .hasMessageContaining("not a host name");
    }

    private void writeKilobytes(int count) {
        for (int i = 0; i < count; i++) {
            primary.write("SET k " + "x".repeat(1000));
            primary.turn();
        }
    }
}
