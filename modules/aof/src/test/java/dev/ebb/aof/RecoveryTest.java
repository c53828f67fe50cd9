package dev.ebb.aof;

import static dev.ebb.aof.TestServer.FOLDER;
import static dev.ebb.aof.TestServer.INCREMENT;
import static dev.ebb.aof.TestServer.MANIFEST;
import static dev.ebb.aof.TestServer.encode;
import static dev.ebb.aof.TestServer.fileNames;
import static dev.ebb.aof.TestServer.recover;
import static dev.ebb.aof.TestServer.started;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.aof.format.BatchLine;
import dev.ebb.aof.recovery.BrokenAofException;
import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.io.MemoryDisk;
import dev.ebb.base.io.WritableFile;
import dev.ebb.base.time.Clock;
import dev.ebb.keyspace.TestKeyspace;
import dev.ebb.rdb.format.UnsupportedDataException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RecoveryTest {
    private static final Path SIDE_FILE = FOLDER.resolve("appendonly.aof.1.incr.aof.torn-1");

    private final MemoryDisk disk = new MemoryDisk();

    /** The data at each offset where the log may be cut. */
    private final NavigableMap<Integer, Map<String, String>> history = new TreeMap<>(Map.of(0, Map.of()));

    @ParameterizedTest
    @CsvSource({"true, false", "true, true", "false, false", "false, true"})
    void aLogCutAtAnyByteKeepsWhatIsWholeAndTakesNewWrites(boolean hasBatchLines, boolean endsInZeros)
            throws IOException {
        byte[] log = hasBatchLines ? ebbLog() : redisLog();
        for (int cut = 0; cut <= log.length; cut++) {
            byte[] torn = Arrays.copyOf(Arrays.copyOf(log, cut), endsInZeros ? log.length : cut);
            MemoryDisk files = withIncrement(torn);
            int whole = history.floorKey(cut);
            Map<String, String> expected = new TreeMap<>(history.get(whole));
            try (TestServer server = started(files)) {
                assertThat(server.values()).as("cut at " + cut).isEqualTo(expected);
                assertThat(files.exists(SIDE_FILE) ? files.bytesOf(SIDE_FILE) : new byte[0])
                        .isEqualTo(Arrays.copyOfRange(torn, whole, torn.length));
                server.set("later", "1");
                server.settle();
            }
            files.cutPower();
            expected.put("later", "1");
            assertThat(recover(files)).isEqualTo(expected);
        }
    }

    @Test
    void anyChangedByteIsDamageAndNothingIsTouched() throws IOException {
        byte[] log = ebbLog();
        for (int at = 0; at < log.length; at++) {
            byte[] damaged = log.clone();
            damaged[at] ^= 1;
            MemoryDisk files = withIncrement(damaged);

            assertThatThrownBy(() -> recover(files), "byte %d", at)
                    .hasMessageContaining(INCREMENT + " is damaged at byte " + history.floorKey(at) + ":");
            assertThat(files.bytesOf(INCREMENT)).isEqualTo(damaged);
            assertThat(fileNames(files)).hasSize(2);
        }
    }

    @Test
    void zerosBeforeTheLastBatchAreDamage() throws IOException {
        byte[] log = ebbLog();
        int end = history.higherKey(0);
        Arrays.fill(log, end - 5, end, (byte) 0);
        assertThatThrownBy(() -> recover(withIncrement(log))).hasMessageContaining("damaged at byte 0");
    }

    @Test
    void aTornTailIsRefusedOnRequestAndWhereFilesFollowIt() throws IOException {
        byte[] log = ebbLog();
        MemoryDisk files = withIncrement(Arrays.copyOf(log, log.length - 1));
        assertThatThrownBy(() -> started(files, "aof-load-truncated no"))
                .hasMessageContaining("aof-load-truncated yes");

        files.put(FOLDER.resolve("next"), encode("SET z 1"));
        files.put(MANIFEST, bytes("file appendonly.aof.1.incr.aof seq 1 type i\nfile next seq 2 type i\n"));
        assertThatThrownBy(() -> recover(files)).hasMessageContaining("later files depend");
        assertThat(files.size(INCREMENT)).isEqualTo(log.length - 1);
    }

    @Test
    void aBatchLineMayHoldFieldsOfALaterVersion() throws IOException {
        byte[] commands = encode("SET a 1");
        String fields = "#EBB length=27 crc=" + BatchLine.crcOf(commands, 0, 27) + " time=6 later=abc";
        String line = fields + " check=" + BatchLine.crcOf(bytes(fields), 0, fields.length()) + "\r\n";
        assertThat(recover(withIncrement(join(bytes(line), commands)))).containsOnlyKeys("a");
    }

    @Test
    void aLargeLogLoadsInSlices() throws IOException {
        Map<String, String> expected;
        try (TestServer server = started(disk)) {
            server.set("big", "x".repeat(400_000));
            for (int i = 0; i < 10_000; i++) {
                server.set("key" + i, "value" + i);
                if (i % 7 == 0) {
                    server.turn();
                }
            }
            server.settle();
            expected = server.values();
        }
        try (TestServer server = new TestServer(disk)) {
            server.data.chargePerClockReading(Clock.NANOS_PER_MILLI);
            assertThat(server.start().values()).isEqualTo(expected);
        }
    }

    @Test
    void redisFolderLoadsWithAPlainBaseAndSeveralIncrements() throws IOException {
        disk.put(MANIFEST, bytes("""
                # a comment
                file gone.rdb seq 1 type h
                file "my base" seq 2 type b\r
                file appendonly.aof.3.incr.aof seq 3 type i startoffset 0 endoffset 9

                file appendonly.aof.4.incr.aof seq 4 type i startoffset 9
                """));
        disk.put(FOLDER.resolve("my base"), encode("SELECT 2", "SET a 1"));
        disk.put(FOLDER.resolve("appendonly.aof.3.incr.aof"), join(bytes("#TS:1700000000\r\n"), encode("SET b 2")));
        disk.put(FOLDER.resolve("appendonly.aof.4.incr.aof"), encode("SET b 3"));

        assertThat(recover(disk)).isEqualTo(Map.of("2/a", "1", "b", "3"));
    }

    @Test
    void anOldSingleFileWithASnapshotFirstBecomesAFolder() throws IOException {
        MemoryDisk other = new MemoryDisk();
        try (TestServer server = new TestServer(other)) {
            server.data.set(0, "expired", "1", TestKeyspace.START_MS - 1);
            server.start();
        }
        Path single = Path.of("appendonly.aof");
        disk.put(single, join(other.bytesOf(FOLDER.resolve("appendonly.aof.1.base.rdb")), encode("SET tail 2")));

        assertThat(recover(disk)).containsOnlyKeys("expired", "tail");
        disk.delete(single);
        assertThat(recover(disk)).containsOnlyKeys("expired", "tail");
    }

    @Test
    void aCommandThatEbbLacksIsUnsupportedAndNoReasonToRepair() {
        MemoryDisk files = withIncrement(encode("SET a 1", "BF.ADD filter x"));
        assertThatThrownBy(() -> recover(files))
                .isInstanceOf(UnsupportedDataException.class)
                .hasMessageContainingAll(INCREMENT + " is unsupported", "byte 27", "bf.add")
                .hasMessageNotContaining("repair");
    }

    @ParameterizedTest
    @CsvSource({"true, 1", "true, 50", "false, 1", "false, 50"})
    void mangledLineEndsAreDamage(boolean hasBatchLines, int copies) throws IOException {
        String log = new String(hasBatchLines ? ebbLog() : encode("SET k 1"), UTF_8).repeat(copies);
        for (String lineEnd : List.of("\n", "\r", "\r\r\n", "\n\n", " ", "")) {
            assertDamagedAt(0, bytes(log.replace("\r\n", lineEnd)));
        }
        assertDamagedAt(0, bytes("\uFEFF" + log));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "garbage",
                "\n",
                "*x",
                "*-1",
                "*0\r\n",
                "*03",
                "*3x",
                "*3\rx",
                "*3\r\n+",
                "*3\r\n$-",
                "*3\r\n$3x",
                "*3\r\n$999\r\n",
                "*3\r\n$3\r\nS\1",
                "*3\r\n$3\r\nSETx",
                "*2\r\n$3\r\nDEL\r\n$99999999999",
                "#garbage",
                "#TS:x",
                "#EBB \1"
            })
    void aTailThatStartsNoValidCommandIsDamage(String tail) {
        assertDamagedAt(27, join(encode("SET a 1"), bytes(tail)));
    }

    @Test
    void aLengthThatSwallowsTheRestOfTheFileIsDamage() {
        String log = new String(encode("SET a 1", "SET b value", "SET c " + "x".repeat(300_000), "SET d 4"), UTF_8);
        assertDamagedAt(27, bytes(log.replace("$5\r\n", "$500000\r\n")));
    }

    @Test
    void aTornValueMayHoldCommands() throws IOException {
        byte[] value = encode("SET x 1", "SET y 2");
        byte[] log = join(encode("SET a 1"), join(bytes("*3\r\n$3\r\nSET\r\n$1\r\nb\r\n$99\r\n"), value));
        assertThat(recover(withIncrement(Arrays.copyOf(log, log.length - 5)))).containsOnlyKeys("a");
    }

    @Test
    void aBatchThatLostBytesInItsMiddleIsDamage() throws IOException {
        String log = new String(ebbLog(), UTF_8);
        assertDamagedAt(history.lowerKey(log.length()), bytes(log.replace("$1\r\nc\r\n", "$1\r\n")));
    }

    @Test
    void aTransactionThatLostItsExecIsDamage() {
        MemoryDisk files = withIncrement(encode("SET a 1", "MULTI", "SET b 2", "MULTI", "SET c 3", "EXEC"));
        assertThatThrownBy(() -> recover(files)).hasMessageContainingAll("after byte 27", "lacks its EXEC");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                          | it lists no file
            file x seq 1                | line 1: it has no `type`
            file x seq 1 type           | not pairs
            file x seq 1 type q         | the type must be
            file ../x seq 1 type i      | can't be a path
            file absent seq 1 type i    | absent is missing
            """)
    void aBadManifestIsNamedWithItsFault(String manifest, String complaint) {
        disk.put(MANIFEST, bytes(manifest));
        assertThatThrownBy(() -> recover(disk)).hasMessageContainingAll("manifest", complaint);
    }

    @Test
    void aManifestMayStartWithAByteOrderMark() {
        disk.put(MANIFEST, "\uFEFFfile absent seq 1 type i\r\n".getBytes(UTF_8));
        assertThatThrownBy(() -> recover(disk)).hasMessageContaining("absent is missing");
    }

    @Test
    void anIncrementThatHasLostItsLineIsNotPassedOver() {
        MemoryDisk files = withIncrement(encode("SET a 1"));
        files.put(MANIFEST, bytes("file appendonly.aof.1.base.rdb seq 1 type b\n"));
        assertThatThrownBy(() -> recover(files)).hasMessageContaining("though appendonly.aof.1.incr.aof is there");
    }

    @Test
    void aBaseThatHasLostItsContentIsNotTakenForNoData() throws IOException {
        ebbLog();
        disk.put(FOLDER.resolve("appendonly.aof.1.base.rdb"), new byte[0]);
        assertThatThrownBy(() -> recover(disk)).hasMessageContaining("base.rdb, at byte 0: the data ends too early");
    }

    @Test
    void filesThatHaveLostTheirManifestAreNotPassedOver() throws IOException {
        ebbLog();
        disk.delete(MANIFEST);
        assertThatThrownBy(() -> recover(disk)).hasMessageContaining(MANIFEST + " is missing");
    }

    private static void assertDamagedAt(int offset, byte[] log) {
        MemoryDisk files = withIncrement(log);
        assertThatThrownBy(() -> recover(files))
                .hasMessageContaining(INCREMENT + " is damaged at byte " + offset + ":");
        assertThat(files.bytesOf(INCREMENT)).isEqualTo(log);
    }

    private byte[] ebbLog() throws IOException {
        try (TestServer server = started(disk)) {
            for (String[] unit : new String[][] {{"a", "1"}, {"a", "2", "b", "3"}, {"c", "4"}}) {
                server.set(unit);
                server.settle();
                history.put((int) disk.size(INCREMENT), server.values());
            }
        }
        return disk.bytesOf(INCREMENT);
    }

    private byte[] redisLog() {
        byte[] first = encode("SET a 1");
        byte[] second = join(first, encode("MULTI", "SET a 2", "SET b 3", "EXEC"));
        history.put(first.length, Map.of("a", "1"));
        history.put(second.length, Map.of("a", "2", "b", "3"));
        return second;
    }

    private static MemoryDisk withIncrement(byte[] log) {
        MemoryDisk files = new MemoryDisk();
        files.put(MANIFEST, bytes("file appendonly.aof.1.incr.aof seq 1 type i\n"));
        files.put(INCREMENT, log);
        return files;
    }

    private static byte[] join(byte[] first, byte[] second) {
        return ByteBuffer.allocate(first.length + second.length)
                .put(first)
                .put(second)
                .array();
    }

    private static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }

    @Test
    void aShortageOfMemoryIsNotDamage() throws IOException {
        MemoryDisk sound = new MemoryDisk();
        byte[] log = TestServer.encode("SET a 1", "HUGE b");
        try (WritableFile file = sound.create(Path.of("appendonly.aof"))) {
            file.write(log, 0, log.length);
        }

        assertThatThrownBy(() -> TestServer.recover(sound))
                .isNotInstanceOf(BrokenAofException.class)
                .hasMessageContaining("does not fit in memory")
                .hasCauseInstanceOf(MemoryExhaustedException.class);
    }
}
