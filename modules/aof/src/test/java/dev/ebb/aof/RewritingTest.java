package dev.ebb.aof;

import static dev.ebb.aof.TestServer.fileNames;
import static dev.ebb.aof.TestServer.recover;
import static dev.ebb.aof.TestServer.started;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.base.buffers.Purpose;
import dev.ebb.base.io.MemoryDisk;
import dev.ebb.keyspace.Database;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RewritingTest {
    private final MemoryDisk disk = new MemoryDisk();

    @Test
    void aRewriteLeavesOneBaseAndOneIncrement() throws IOException {
        try (TestServer server = started(disk)) {
            server.set("before", "1");
            server.aof.rewrite();
            assertThat(server.info("aof_rewrite_in_progress")).isEqualTo("1");
            server.turn();
            server.set("during", "2");
            server.settle();

            assertThat(fileNames(disk))
                    .containsExactly(
                            "appendonly.aof.2.base.rdb", "appendonly.aof.2.incr.aof", "appendonly.aof.manifest");
            assertThat(new String(disk.bytesOf(TestServer.MANIFEST), UTF_8))
                    .isEqualTo(
                            "file appendonly.aof.2.base.rdb seq 2 type b\nfile appendonly.aof.2.incr.aof seq 2 type i\n");
            byte[] increment = disk.bytesOf(TestServer.FOLDER.resolve("appendonly.aof.2.incr.aof"));
            assertThat(new String(increment, UTF_8))
                    .contains("SELECT", "during")
                    .doesNotContain("before");
            long baseBytes = disk.size(TestServer.FOLDER.resolve("appendonly.aof.2.base.rdb"));
            assertThat(server.info("aof_current_size")).isEqualTo(Long.toString(baseBytes + increment.length));
        }
        assertThat(recover(disk)).isEqualTo(Map.of("before", "1", "during", "2"));
    }

    @ParameterizedTest
    @CsvSource({"always, true", "always, false", "everysec, false", "no, false"})
    void aCrashAtAnyStepOfARewriteLosesNothingAcknowledged(String policy, boolean cutsPower) throws IOException {
        for (int steps = 0; steps < 16; steps++) {
            MemoryDisk files = new MemoryDisk();
            TestServer server = started(files, "appendfsync " + policy);
            int acknowledged = rewriteUnderLoad(server, steps, () -> false);
            if (steps == 15) {
                assertThat(files.exists(TestServer.INCREMENT))
                        .as("the rewrite has ended")
                        .isFalse();
                assertThat(acknowledged).isGreaterThan(10);
            }
            crashAndCheck(server, files, cutsPower, acknowledged);
        }
    }

    @ParameterizedTest
    @CsvSource({"true", "false"})
    void aCrashBetweenAnyTwoFileOperationsLosesNothingAcknowledged(boolean cutsPower) throws IOException {
        boolean died = true;
        for (int changes = 0; died; changes++) {
            MemoryDisk files = new MemoryDisk();
            FailingDisk failing = new FailingDisk(files);
            TestServer server = started(failing);
            failing.dieAfter(changes);
            int acknowledged = rewriteUnderLoad(server, 16, failing::isDead);
            died = failing.isDead();
            crashAndCheck(server, files, cutsPower, acknowledged);
        }
    }

    @ParameterizedTest
    @CsvSource({"true", "false"})
    void aCrashWhileSwitchingOnLeavesNoAofOrAWholeOne(boolean cutsPower) throws IOException {
        Set<Integer> sizes = new HashSet<>();
        for (int changes = 0; changes < 20; changes++) {
            MemoryDisk files = new MemoryDisk();
            FailingDisk failing = new FailingDisk(files);
            try (TestServer server = started(failing, "appendonly no")) {
                server.data.fill(0, "key", 100, Database.NO_DEADLINE);
                failing.dieAfter(changes);
                server.data.configure("appendonly yes");
                server.settle();
            }
            if (cutsPower) {
                files.cutPower();
            }
            try (TestServer next = new TestServer(files)) {
                sizes.add(next.aof.hasData() ? next.start().values().size() : -1);
            }
        }
        assertThat(sizes).containsExactlyInAnyOrder(-1, 100);
    }

    @Test
    void switchingOffAndOnAtAnyStepOfARewriteEndsWithAllTheData() throws IOException {
        for (int steps = 0; steps < 12; steps++) {
            MemoryDisk files = new MemoryDisk();
            try (TestServer server = started(files)) {
                rewriteUnderLoad(server, steps, () -> false);
                server.turn();
                server.data.configure("appendonly no");
                server.turn();
                server.set("while-off", "1");
                server.data.configure("appendonly yes");
                server.settle();
                server.set("afterwards", "1");
                server.settle();

                assertThat(fileNames(files)).hasSize(3);
                files.cutPower();
                assertThat(recover(files)).isEqualTo(server.values());
            }
        }
    }

    @Test
    void aRewriteThatFailsLeavesTheLogInForce() throws IOException {
        try (TestServer server = started(disk)) {
            server.data.fill(0, "key", 1000, Database.NO_DEADLINE);
            List<String> before = fileNames(disk);
            disk.leaveRoomFor(500);
            server.aof.rewrite();
            server.settle();

            assertThat(server.info("aof_last_bgrewrite_status")).isEqualTo("err");
            assertThat(server.aof.failure()).isNull();
            assertThat(fileNames(disk)).isEqualTo(before);
        }
    }

    @Test
    void aRewriteThatRunsOutOfMemoryKeepsTheOldFiles() throws IOException {
        try (TestServer server = started(disk)) {
            // It bypasses the log, which would leave the pool enough spare chunks for the snapshot.
            server.data.set("big", "x".repeat(4 << 20));
            server.set("earlier", "1");
            server.settle();
            List<String> before = fileNames(disk);
            server.aof.rewrite();
            server.snapshots.startNext();

            server.data.failAllocations(true);
            server.snapshots.run();
            server.data.failAllocations(false);
            server.background.runAll();
            server.set("big", "changed");
            server.set("later", "1");
            server.settle();

            assertThat(server.info("aof_last_bgrewrite_status")).isEqualTo("err");
            assertThat(server.aof.failure()).isNull();
            assertThat(fileNames(disk)).isEqualTo(before);
            assertThat(server.data.keyspace.buffers().usedBytes(Purpose.SNAPSHOT))
                    .isZero();
        }
        assertThat(recover(disk)).isEqualTo(Map.of("earlier", "1", "big", "changed", "later", "1"));
    }

    @Test
    void growthStartsARewriteOnlyPastTheMinimumAndThePercentage() throws IOException {
        try (TestServer server = started(disk, "auto-aof-rewrite-min-size 2000", "rdbcompression no")) {
            for (String[] step :
                    new String[][] {{"a", "1500", "1"}, {"b", "1500", "2"}, {"c", "2500", "2"}, {"d", "900", "3"}}) {
                server.set(step[0], "x".repeat(Integer.parseInt(step[1])));
                server.settle();
                assertThat(server.info("aof_rewrites")).as("after " + step[0]).isEqualTo(step[2]);
            }
        }
    }

    @Test
    void aRewriteWithTheAofOffWritesFilesAndLogsNothingAfterwards() throws IOException {
        try (TestServer server = started(disk, "appendonly no")) {
            server.set("a", "1");
            server.aof.rewrite();
            server.settle();
            server.set("b", "2");
            server.settle();
        }
        assertThat(recover(disk)).containsOnlyKeys("a");
    }

    @Test
    void afterAFullSyncARestartFindsTheOldDataOrTheNewButNoMixture() throws IOException {
        Set<Map<String, String>> found = new HashSet<>();
        for (int steps = 0; steps < 12; steps++) {
            MemoryDisk files = new MemoryDisk();
            try (TestServer server = started(files)) {
                server.set("old", "1");
                server.settle();
                server.data.keyspace.flushAll();
                server.data.set("synced", "1");
                server.aof.restart();
                server.set("streamed", "1");
                for (int i = 0; i < steps; i++) {
                    server.step();
                }
            }
            found.add(recover(files));
        }
        assertThat(found).containsExactlyInAnyOrder(Map.of("old", "1"), Map.of("synced", "1", "streamed", "1"));
    }

    @Test
    void noBaseIsMadeOfDataThatIsHalfLoaded() throws IOException {
        try (TestServer server = started(disk)) {
            server.set("whole", "1");
            server.aof.rewrite();
            server.data.keyspace.flushAll();
            server.loader.start(new FirstRewrite(), failure -> {});
            server.turn();
            server.loader.cancel();
            server.settle();
        }
        assertThat(recover(disk)).containsOnlyKeys("whole");
    }

    @Test
    void dataFromElsewhereIsInAnAofBeforeLoadingEnds() throws IOException {
        try (TestServer server = new TestServer(disk)) {
            server.data.set("from-rdb", "1");
            server.aof.start(failure -> disk.cutPower());
            assertThat(server.loader.isLoading()).isTrue();
            server.settle();
        }
        assertThat(recover(disk)).containsOnlyKeys("from-rdb");
    }

    @Test
    void aServerThatCannotCreateItsAofDoesNotStart() {
        disk.leaveRoomFor(0);
        assertThatThrownBy(() -> started(disk)).hasMessageContainingAll("cannot create the AOF", "No space left");
    }

    /** Writes key0, key1 and so on, one at each step, and returns how many were acknowledged. */
    private static int rewriteUnderLoad(TestServer server, int steps, BooleanSupplier isDead) {
        List<Long> positions = new ArrayList<>();
        int acknowledged = 0;
        for (int step = 0; step < steps && !isDead.getAsBoolean(); step++) {
            if (step == 2) {
                server.aof.rewrite();
            }
            positions.add(server.set("key" + step, "1"));
            server.turn();
            acknowledged = (int) positions.stream().filter(server::isReleased).count();
            server.background.runOne();
            server.syncer.runOne();
        }
        return acknowledged;
    }

    private static void crashAndCheck(TestServer server, MemoryDisk files, boolean cutsPower, int acknowledged)
            throws IOException {
        server.close();
        if (cutsPower) {
            files.cutPower();
        }
        Set<String> keys = recover(files).keySet();
        assertThat(keys).hasSizeGreaterThanOrEqualTo(acknowledged);
        assertThat(keys)
                .isEqualTo(
                        IntStream.range(0, keys.size()).mapToObj(i -> "key" + i).collect(Collectors.toSet()));
        assertThat(fileNames(files)).noneMatch(name -> name.startsWith("temp-"));
    }
}
