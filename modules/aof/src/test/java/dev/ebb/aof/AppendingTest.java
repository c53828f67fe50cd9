package dev.ebb.aof;

import static dev.ebb.aof.TestServer.INCREMENT;
import static dev.ebb.aof.TestServer.recover;
import static dev.ebb.aof.TestServer.started;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.buffers.Purpose;
import dev.ebb.base.io.MemoryDisk;
import dev.ebb.resp.Request;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class AppendingTest {
    private final MemoryDisk disk = new MemoryDisk();

    @Test
    void aTurnIsOneBatchUnderOneLine() throws IOException {
        try (TestServer server = started(disk)) {
            server.set("a", "1");
            server.set("b", "2");
            server.turn();

            String commands = new String(TestServer.encode("SELECT 0", "SET a 1", "SET b 2"), US_ASCII);
            String[] parts = new String(disk.bytesOf(INCREMENT), US_ASCII).split("\r\n", 2);
            assertThat(parts[0]).matches("#EBB length=77 crc=\\d+ time=1800000000000 check=\\d+");
            assertThat(parts[1]).isEqualTo(commands);
        }
    }

    @Test
    void underAlwaysWritesDuringAnFsyncShareTheNext() throws IOException {
        try (TestServer server = started(disk)) {
            long first = server.set("a", "1");
            server.turn();
            long second = server.set("b", "2");
            server.turn();
            long third = server.set("c", "3");
            server.turn();
            assertThat(server.isReleased(first)).isFalse();

            server.syncer.runAll();
            server.turn();
            assertThat(server.isReleased(first)).isTrue();
            assertThat(server.isReleased(second)).isFalse();

            server.syncer.runOne();
            server.turn();
            assertThat(server.isReleased(third)).isTrue();
            assertThat(server.syncer.runOne()).isFalse();
        }
        disk.cutPower();
        assertThat(recover(disk)).containsOnlyKeys("a", "b", "c");
    }

    @Test
    void underAlwaysAWriteInMidTurnIsSyncedBeforeItReturns() throws IOException {
        try (TestServer server = started(disk)) {
            server.set("a", "1");
            server.turn();
            server.set("b", "2");

            assertThat(server.aof.writeNow()).isTrue();
        }
        disk.cutPower();
        assertThat(recover(disk)).containsOnlyKeys("a", "b");
    }

    @Test
    void aWriteInMidTurnIsNotSafeIfAnEarlierFsyncHasFailedUnnoticed() throws IOException {
        try (TestServer server = started(disk)) {
            server.set("a", "1");
            server.turn();
            disk.failSyncs(true);
            server.syncer.awaitTasks();
            disk.failSyncs(false);

            assertThat(server.aof.writeNow()).isFalse();
        }
    }

    @Test
    void aMessageForReplicasWaitsForNoFsync() throws IOException {
        try (TestServer server = started(disk)) {
            server.effects.attachFeed(piece -> {});
            server.effects.addMessage(Request.of("PING"));
            server.turn();

            assertThat(server.aof.releasedOffset()).isPositive().isEqualTo(server.effects.offset());
            assertThat(disk.bytesOf(INCREMENT)).isEmpty();
        }
    }

    @Test
    void everysecRepliesAtOnceAndSyncsEachSecond() throws IOException {
        try (TestServer server = started(disk, "appendfsync everysec")) {
            long position = server.set("old", "1");
            server.turn();
            assertThat(server.isReleased(position)).isTrue();
            server.pass(1000);
            server.set("new", "1");
            server.pass(999);
        }
        disk.cutPower();
        assertThat(recover(disk)).containsOnlyKeys("old");
    }

    @Test
    void underNoOnlyAFlushSyncs() throws IOException {
        try (TestServer server = started(disk, "appendfsync no")) {
            List<IOException> outcome = new ArrayList<>();
            server.set("flushed", "1");
            server.aof.flush(outcome::add);
            server.turn();
            assertThat(outcome).isEmpty();
            server.settle();
            assertThat(outcome).singleElement().isNull();
            server.set("cached", "1");
            server.pass(60_000);
        }
        disk.cutPower();
        assertThat(recover(disk)).containsOnlyKeys("flushed");
    }

    @Test
    void sparingSnapshotsPutsOffEverysecButNotAlways() throws IOException {
        try (TestServer server = started(disk, "appendfsync everysec", "no-appendfsync-on-rewrite yes")) {
            server.aof.rewrite();
            server.set("a", "1");
            server.data.advance(2000);
            server.turn();
            assertThat(server.info("aof_pending_bio_fsync")).isEqualTo("0");

            server.data.configure("appendfsync always");
            server.turn();
            assertThat(server.info("aof_pending_bio_fsync")).isEqualTo("1");
        }
    }

    @Test
    void aFullDiskLeavesTheFileWholeAndWritingResumesWhenThereIsRoom() throws IOException {
        try (TestServer server = started(disk)) {
            server.set("a", "1");
            server.settle();
            byte[] whole = disk.bytesOf(INCREMENT);
            disk.leaveRoomFor(10);
            long position = server.set("b", "2");
            server.settle();
            server.set("c", "3");
            server.pass(1000);

            assertThat(server.timesRepliesWereLost).isOne();
            assertThat(server.aof.failure()).hasMessage("No space left on device");
            assertThat(server.info("aof_last_write_status")).isEqualTo("err");
            assertThat(server.isReleased(position)).as("reads go on").isTrue();
            assertThat(disk.bytesOf(INCREMENT)).isEqualTo(whole);

            disk.leaveRoomFor(Long.MAX_VALUE);
            server.pass(100);
            assertThat(server.aof.failure()).isNull();
        }
        disk.cutPower();
        assertThat(recover(disk)).containsOnlyKeys("a", "b", "c");
    }

    @Test
    void tooMuchThatCannotBeWrittenIsDroppedAndARewriteMakesUpForIt() throws IOException {
        try (TestServer server = started(disk)) {
            disk.leaveRoomFor(0);
            for (int i = 0; i < 33; i++) {
                server.set("big", "x".repeat(1 << 20));
                server.turn();
            }
            server.set("big", "small");
            server.settle();
            assertThat(server.info("aof_buffer_length")).isEqualTo("0");
            assertThat(server.aof.failure()).isNotNull();

            disk.leaveRoomFor(Long.MAX_VALUE);
            server.pass(1000);
            assertThat(server.aof.failure()).isNull();
        }
        assertThat(recover(disk)).isEqualTo(Map.of("big", "small"));
    }

    @Test
    void aLongBatchThatFailsMidwayIsCutBackAndRetriedWhole() throws IOException {
        String value = "x".repeat(1 << 20);
        try (TestServer server = started(disk)) {
            disk.leaveRoomFor(600_000);
            server.set("big", value);
            server.turn();
            assertThat(disk.bytesOf(INCREMENT)).isEmpty();
            assertThat(server.data.keyspace.buffers().usedBytes(Purpose.AOF)).isGreaterThan(value.length());

            disk.leaveRoomFor(Long.MAX_VALUE);
            server.pass(100);
            assertThat(server.aof.failure()).isNull();
            assertThat(server.data.keyspace.buffers().usedBytes(Purpose.AOF)).isZero();
        }
        assertThat(value.equals(recover(disk).get("big"))).isTrue();
    }

    @Test
    void aChangeThatFindsNoMemoryInTheBatchIsNotAcknowledgedAndARewriteSavesIt() throws IOException {
        try (TestServer server = started(disk)) {
            server.set("big", "x".repeat(1 << 20));
            server.data.failAllocations(true);
            server.effects.drain();
            server.data.failAllocations(false);
            server.turn();
            assertThat(server.timesRepliesWereLost).isOne();
            assertThat(server.aof.failure()).hasMessageContaining("no memory to log a change");

            server.settle();
            assertThat(server.aof.failure()).isNull();
        }
        assertThat(recover(disk)).containsOnlyKeys("big");
    }

    @Test
    void afterAFailedFsyncOnlyARewriteLetsWritesResume() throws IOException {
        try (TestServer server = started(disk)) {
            disk.failSyncs(true);
            server.set("a", "1");
            server.settle();
            assertThat(server.timesRepliesWereLost).isOne();
            assertThat(server.aof.failure()).hasMessage("Input/output error");
            assertThat(server.info("aof_last_bgrewrite_status")).isEqualTo("err");

            disk.failSyncs(false);
            server.pass(999);
            assertThat(server.aof.failure()).isNotNull();
            server.pass(1);
            assertThat(server.aof.failure()).isNull();
            assertThat(disk.exists(INCREMENT)).isFalse();
        }
        disk.cutPower();
        assertThat(recover(disk)).containsOnlyKeys("a");
    }

    @Test
    void aFlushThatCannotBeDoneSaysSo() throws IOException {
        try (TestServer server = started(disk, "appendfsync no")) {
            List<IOException> outcome = new ArrayList<>();
            server.set("a", "1");
            disk.failSyncs(true);
            server.aof.flush(outcome::add);
            server.settle();
            assertThat(outcome).singleElement().isInstanceOf(IOException.class);
        }
    }

    @Test
    void aFullDiskDoesNotHoldUpTheFlushOfWhatWasAcknowledged() throws IOException {
        try (TestServer server = started(disk, "appendfsync no")) {
            List<IOException> outcome = new ArrayList<>();
            server.set("acknowledged", "1");
            server.turn();
            disk.leaveRoomFor(0);
            server.set("unanswered", "1");
            server.aof.flush(outcome::add);
            server.settle();
            assertThat(outcome).singleElement().isNull();
        }
        disk.cutPower();
        assertThat(recover(disk)).containsOnlyKeys("acknowledged");
    }

    @Test
    void switchingOffSyncsBeforeTheWaitingRepliesLeave() throws IOException {
        try (TestServer server = started(disk)) {
            long position = server.set("kept", "1");
            server.data.configure("appendonly no");
            server.turn();
            assertThat(server.isReleased(position)).isFalse();
            server.settle();

            position = server.set("unlogged", "1");
            server.turn();
            assertThat(server.isReleased(position)).isTrue();
            assertThat(server.effects.hasConsumer()).isFalse();
        }
        disk.cutPower();
        assertThat(recover(disk)).containsOnlyKeys("kept");
    }

    @Test
    void infoSaysHowFarBackAPowerCutCouldReach() throws IOException {
        try (TestServer idle = TestServer.started(new MemoryDisk(), "appendfsync everysec")) {
            idle.set("k", "v");
            idle.settle();
            idle.pass(300);
            assertThat(idle.info("aof_unsynced_age_ms")).isEqualTo("300");

            idle.pass(700);
            idle.pass(5000);
            assertThat(idle.info("aof_unsynced_age_ms")).isEqualTo("0");
            assertThat(idle.info("aof_last_fsync_age_ms")).isEqualTo("5000");
        }
    }
}
