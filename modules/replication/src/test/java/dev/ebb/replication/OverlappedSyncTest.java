package dev.ebb.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.io.Disk;
import dev.ebb.base.time.Chore;
import dev.ebb.replication.replica.LinkState;
import java.util.HexFormat;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Full syncs that are large enough for the writing, the sending and the loading to overlap. */
class OverlappedSyncTest {
    private static final int KEYS = 800;
    private static final int MIB = 1 << 20;

    @AutoClose
    private final Network network = new Network();

    private final SplittableRandom random = new SplittableRandom(1);
    private final TestServer primary = network.start();
    private final TestServer replica = network.start();

    @BeforeEach
    void fillPrimary() {
        for (int i = 0; i < KEYS; i++) {
            primary.write("SET k" + i + " " + noise(10_000));
        }
        network.packetBytes = MIB / 4;
    }

    @Test
    void anEmptyReplicaLoadsWhileThePrimaryIsStillWriting() {
        network.packetBytes = MIB;
        primary.write("SET late 1");
        replica.follow(primary);
        turnUntil(() -> downloadedBytes() > 0);
        assertThat(primary.data.keyspace.isGuarded()).isTrue();

        turnUntil(() -> replica.data.keyspace.size() > 0);
        assertThat(replica.replication.linkState()).isEqualTo(LinkState.DOWNLOADING);
        assertThat(replica.isLoading()).isTrue();

        primary.write("SET late 2");
        network.settle();
        replica.assertMirrors(primary);
        assertThat(primary.syncs()).isEqualTo("1 full, 0 partial");
    }

    @ParameterizedTest
    @CsvSource({
        "on-empty-db, true, true",
        "swapdb, true, true",
        "flushdb, true, false",
        "disabled, false, true",
        "on-empty-db, false, false"
    })
    void aBrokenTransferLeavesTheOldDataOrNoneAndTheNextOneWorks(String mode, boolean hasData, boolean waits) {
        replica.data.configure("repl-diskless-load " + mode);
        if (hasData) {
            replica.write("SET old 1");
        }
        replica.follow(primary);
        turnUntil(() -> downloadedBytes() > 5 * MIB);
        assertThat(replica.isLoading()).isEqualTo(!waits);

        network.cutAll();
        network.settle();
        assertThat(replica.isLoading()).isFalse();
        assertThat(replica.data.keyspace.size()).isEqualTo(hasData && waits ? 1 : 0);
        assertThat(replica.replication.hasLostData()).isEqualTo(!waits);
        assertThat(replica.replication.position()).isNull();
        assertThat(replica.disk.list(Disk.ROOT)).isEmpty();

        network.passSeconds(2);
        replica.assertMirrors(primary);
    }

    @Test
    void aLoadThatWaitsForTheEndOfTheDownloadGoesOnAtOnce() {
        replica.follow(primary);
        turnUntil(() -> replica.replication.linkState() == LinkState.LOADING);

        assertThat(replica.waitNanos()).isEqualTo(Chore.AT_ONCE);
    }

    @Test
    void aPromotionJustAfterTheLinkHasBrokenKeepsNoHalfLoadedKey() {
        replica.follow(primary);
        turnUntil(() -> replica.data.keyspace.size() > 0);
        network.cutAll();
        assertThat(replica.replication.isLoadingEarly()).isTrue();

        replica.replication.promote();

        assertThat(replica.isLoading()).isFalse();
        assertThat(replica.data.strings()).isEmpty();
        assertThat(replica.replication.origin()).isNotEqualTo(primary.replication.origin());
        replica.write("SET own 1");
        network.settle();
        assertThat(replica.data.keyspace.size()).isOne();
        assertThat(replica.disk.list(Disk.ROOT)).isEmpty();
    }

    @Test
    void aDiskThatFillsUpDuringTheLoadLeavesNoKeys() {
        replica.disk.leaveRoomFor(5 * MIB);
        replica.follow(primary);
        turnUntil(replica::isLoading);
        network.settle();

        assertThat(replica.isLoading()).isFalse();
        assertThat(replica.data.strings()).isEmpty();
        assertThat(replica.disk.list(Disk.ROOT)).isEmpty();
    }

    @Test
    void valuesThatRunIntoTheEndOfTheDownloadAreReadAgain() {
        for (int i = 0; i < 3; i++) {
            primary.write("SET huge" + i + " " + noise(4 * MIB));
        }
        replica.follow(primary);
        turnUntil(() -> replica.replication.linkState() == LinkState.UP);

        replica.assertMirrors(primary);
        assertThat(primary.syncs()).isEqualTo("1 full, 0 partial");
    }

    @Test
    void aStalledReplicaHoldsUpNeitherTheSnapshotNorAReplicaThatJoinsIt() {
        replica.follow(primary);
        turnUntil(() -> downloadedBytes() > 0);
        network.wires.get(0).allowance = 0;
        TestServer other = network.replicaOf(primary);

        other.assertMirrors(primary);
        assertThat(primary.data.keyspace.isGuarded()).isFalse();

        network.wires.get(0).allowance = Integer.MAX_VALUE;
        network.settle();
        replica.assertMirrors(primary);
    }

    private long downloadedBytes() {
        String bytes = replica.info("master_sync_read_bytes");
        return bytes == null ? 0 : Long.parseLong(bytes);
    }

    private void turnUntil(BooleanSupplier condition) {
        for (int turns = 0; !condition.getAsBoolean(); turns++) {
            assertThat(turns).isLessThan(1000);
            network.turn();
        }
    }

    private String noise(int length) {
        byte[] bytes = new byte[length / 2];
        random.nextBytes(bytes);
        return HexFormat.of().formatHex(bytes);
    }
}
