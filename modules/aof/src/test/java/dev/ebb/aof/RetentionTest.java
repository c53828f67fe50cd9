package dev.ebb.aof;

import static dev.ebb.aof.TestServer.FOLDER;
import static dev.ebb.aof.TestServer.INCREMENT;
import static dev.ebb.aof.TestServer.fileNames;
import static dev.ebb.aof.TestServer.started;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.aof.format.AofFolder;
import dev.ebb.aof.format.HistoryFiles;
import dev.ebb.aof.format.KeptGeneration;
import dev.ebb.aof.format.Succession;
import dev.ebb.base.io.Disk;
import dev.ebb.base.io.MemoryDisk;
import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Syntax;
import dev.ebb.base.settings.Syntaxes;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RetentionTest {
    private static final String KEEP = "aof-keep-history 1m";

    private final MemoryDisk disk = new MemoryDisk();

    @Test
    void eachGenerationStaysForItsTimeAndThenGoesWithoutTraffic() throws IOException {
        try (TestServer server = started(disk, KEEP)) {
            rewrite(server);
            server.pass(30_000);
            rewrite(server);
            server.pass(29_999);

            assertThat(successors(disk)).containsExactly(2L, 3L);
            assertThat(new String(disk.bytesOf(TestServer.MANIFEST), UTF_8).lines())
                    .hasSize(2)
                    .allMatch(line -> line.contains("aof.3."));
            assertThat(Long.parseLong(server.info("aof_history_size")))
                    .isEqualTo(bytesInFolder()
                            - disk.size(TestServer.MANIFEST)
                            - Long.parseLong(server.info("aof_current_size")));
            server.pass(1);
            assertThat(successors(disk)).containsExactly(3L);
            server.pass(30_000);
            assertThat(fileNames(disk))
                    .containsExactly(
                            "appendonly.aof.3.base.rdb", "appendonly.aof.3.incr.aof", "appendonly.aof.manifest");
            assertThat(server.info("aof_history_size")).isEqualTo("0");
        }
    }

    @Test
    void theCutMarksWhereTheNextIncrementTakesOver() throws IOException {
        try (TestServer server = started(disk, KEEP, "appendfsync no")) {
            server.set("before", "1");
            server.aof.rewrite();
            server.turn();
            server.set("during", "2");
            server.settle();
        }
        disk.cutPower();

        long cutBytes = history(disk).all().get(0).succession().cutBytes();
        String log = new String(disk.bytesOf(INCREMENT), UTF_8);
        assertThat(log.substring(0, (int) cutBytes)).endsWith("before\r\n$1\r\n1\r\n");
        assertThat(log.substring((int) cutBytes)).startsWith("#EBB").contains("during");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aCrashAtAnyStepLeavesTheOldFilesEitherLiveOrKept(boolean cutsPower) throws IOException {
        boolean died = true;
        for (int changes = 0; died; changes++) {
            MemoryDisk files = new MemoryDisk();
            FailingDisk failing = new FailingDisk(files);
            try (TestServer server = started(failing, KEEP)) {
                failing.dieAfter(changes);
                rewrite(server);
            }
            died = failing.isDead();
            if (cutsPower) {
                files.cutPower();
            }
            try (TestServer server = started(files, KEEP)) {
                rewrite(server);
                List<KeptGeneration> kept = history(files).all();
                assertThat(kept.get(0).files()).contains(INCREMENT);
                assertThat(kept).allMatch(history(files)::isWhole);
                assertThat(kept.stream().flatMap(each -> each.files().stream())).doesNotHaveDuplicates();
                server.pass(60_000);
                assertThat(fileNames(files)).hasSize(3);
            }
        }
    }

    @Test
    void aRemovalThatWasCutShortIsFinishedAtTheNextStart() throws IOException {
        FailingDisk failing = new FailingDisk(disk);
        try (TestServer server = started(failing, KEEP)) {
            rewrite(server);
            failing.dieAfter(3);
            server.pass(60_000);
        }
        assertThat(fileNames(disk)).hasSize(5);

        started(disk, KEEP).close();

        assertThat(fileNames(disk)).hasSize(3);
    }

    @Test
    void aRestartGoesOnCountingByTheWallClock() throws IOException {
        try (TestServer server = started(disk, KEEP)) {
            rewrite(server);
        }
        try (TestServer server = new TestServer(disk, KEEP)) {
            server.data.advance(59_000);
            server.start();
            assertThat(successors(disk)).containsExactly(2L);
            server.pass(1000);
            assertThat(successors(disk)).isEmpty();
        }
    }

    @Test
    void aJumpOfTheWallClockRemovesNothingEarly() throws IOException {
        try (TestServer server = started(disk, KEEP)) {
            rewrite(server);
            server.data.stepWallClock(86_400_000);
            rewrite(server);
            server.pass(59_000);
            assertThat(successors(disk)).containsExactly(2L, 3L);
            server.data.stepWallClock(-2 * 86_400_000);
            server.pass(1000);
            assertThat(successors(disk)).isEmpty();
        }
    }

    @Test
    void aStartWithoutTheDirectiveKeepsTheHistoryUntilTheNextRewrite() throws IOException {
        try (TestServer server = started(disk, KEEP)) {
            rewrite(server);
        }
        try (TestServer server = started(disk)) {
            server.pass(120_000);
            assertThat(successors(disk)).containsExactly(2L);
            rewrite(server);
            assertThat(fileNames(disk)).hasSize(3);
        }
    }

    @Test
    void settingItToZeroMakesRoomOnAFullDisk() throws IOException {
        try (TestServer server = started(disk, KEEP)) {
            rewrite(server);
            disk.leaveRoomFor(0);
            server.set("refused", "1");
            server.pass(1000);
            assertThat(successors(disk)).containsExactly(2L);

            Directive<?> directive = server.data.directives.find("aof-keep-history");
            directive.assign("0");
            directive.listeners().forEach(Runnable::run);
            server.settle();

            assertThat(fileNames(disk)).hasSize(3);
        }
    }

    @Test
    void switchingTheAofOffAndOnLeavesAGapAndPruningGoesOnMeanwhile() throws IOException {
        try (TestServer server = started(disk, KEEP)) {
            rewrite(server);
            long stoppedMs = server.data.keyspace.clock().liveMs();
            server.data.configure("appendonly no");
            server.settle();
            server.pass(60_000);
            assertThat(successors(disk)).isEmpty();

            server.data.configure("appendonly yes");
            server.settle();

            assertThat(history(disk).all().get(0).succession())
                    .isEqualTo(new Succession(stoppedMs + 60_000, Succession.NONE, stoppedMs));
        }
    }

    @Test
    void aDamagedListingCostsOnlyItsGeneration() throws IOException {
        try (TestServer server = started(disk, KEEP)) {
            rewrite(server);
            rewrite(server);
        }
        disk.put(FOLDER.resolve("appendonly.aof.2.history"), "file ../../x".getBytes(UTF_8));

        try (TestServer server = started(disk, KEEP)) {
            rewrite(server);
        }

        assertThat(successors(disk)).containsExactly(3L, 4L);
        assertThat(fileNames(disk)).hasSize(9);
    }

    @Test
    void aListingThatWasCopiedOverTheManifestIsKeptWithItsNewCut() throws IOException {
        try (TestServer server = started(disk, KEEP)) {
            rewrite(server);
        }
        disk.put(TestServer.MANIFEST, disk.bytesOf(FOLDER.resolve("appendonly.aof.2.history")));

        try (TestServer server = started(disk, KEEP)) {
            rewrite(server);
        }

        assertThat(successors(disk)).containsExactly(3L);
        assertThat(history(disk).all().get(0).succession().cutBytes()).isEqualTo(disk.size(INCREMENT));
    }

    @Test
    void theTimeIsInSecondsUnlessItHasAUnit() {
        Syntax<Integer> syntax = Syntaxes.seconds();

        assertThat(Stream.of("90", "90s", "2m", "12H", "7d").map(text -> syntax.parse(List.of(text))))
                .containsExactly(90, 90, 120, 43_200, 604_800);
        for (String bad : List.of("", "-1", "1.5h", "1w", "999999999999999999d")) {
            assertThatThrownBy(() -> syntax.parse(List.of(bad))).isInstanceOf(IllegalArgumentException.class);
        }
    }

    private static void rewrite(TestServer server) {
        server.set("key", "value");
        server.aof.rewrite();
        server.settle();
    }

    private static HistoryFiles history(Disk files) {
        return new AofFolder(files, AofFolder.DEFAULT_FOLDER_NAME, AofFolder.DEFAULT_NAME).history();
    }

    private static List<Long> successors(Disk files) throws IOException {
        return history(files).all().stream().map(KeptGeneration::successor).toList();
    }

    private long bytesInFolder() {
        return disk.list(FOLDER).stream()
                .mapToLong(file -> disk.bytesOf(file).length)
                .sum();
    }
}
