package dev.ebb.tools.recovery;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.aof.format.BatchLine;
import dev.ebb.aof.recovery.LostCommands;
import dev.ebb.resp.Request;
import dev.ebb.tools.sources.Progress;
import dev.ebb.tools.sources.Sources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RepairTest {
    @TempDir
    Path folder;

    @Test
    void aChangedValueLeavesEveryLostCommandCountable() throws IOException {
        LostCommands lost = lostIn(threeBatches().replace("second", "sekond"));

        assertThat(lost.count()).isEqualTo(3);
        assertThat(lost.isExact()).isTrue();
        assertThat(lost.firstTime()).isEqualTo(Instant.ofEpochMilli(2000));
        assertThat(lost.lastTime()).isEqualTo(Instant.ofEpochMilli(3500));
    }

    @Test
    void countingGoesOnBeyondBytesThatMakeNoSense() throws IOException {
        for (String damage : List.of("$9999\r\nsecond", "\0\0#\0second", "$6\r\nsec")) {
            LostCommands lost = lostIn(threeBatches().replace("$6\r\nsecond", damage));

            assertThat(lost.count()).isEqualTo(2);
            assertThat(lost.isExact()).isFalse();
            assertThat(lost.lastTime()).isEqualTo(Instant.ofEpochMilli(3500));
        }
    }

    @Test
    void aCommandThatIsMissingFromItsBatchMakesTheCountALowerBound() throws IOException {
        LostCommands lost = lostIn(threeBatches().replace(resp("SET b second"), ""));

        assertThat(lost.count()).isEqualTo(2);
        assertThat(lost.isExact()).isFalse();
    }

    @Test
    void redisStampsGiveTheTimesAndWithoutThemThereAreNone() throws IOException {
        String commands = resp("SET a 1") + "damage" + resp("SET b 1");

        LostCommands stamped = lostIn("#TS:10\r\n" + commands + "#TS:15\r\n" + resp("SET c 1"));

        assertThat(stamped.count()).isEqualTo(2);
        assertThat(stamped.firstTime()).isEqualTo(Instant.ofEpochSecond(10));
        assertThat(stamped.lastTime()).isEqualTo(Instant.ofEpochSecond(15));
        assertThat(lostIn(commands).lastTime()).isNull();
    }

    @Test
    void theTimeOfTheSnapshotIsNotTakenForThatOfTheCommandsAfterIt() throws IOException {
        String snapshot = "REDIS0011\u00fa\5ctime\00210\u00ff" + "\0".repeat(Long.BYTES);

        LostCommands lost = lostIn(snapshot + "damage" + resp("SET a 1"));

        assertThat(lost.count()).isOne();
        assertThat(lost.lastTime()).isNull();
    }

    private LostCommands lostIn(String log) throws IOException {
        Path own = Files.createTempDirectory(folder, "aof");
        Path file = Files.writeString(own.resolve("appendonly.aof"), log, ISO_8859_1);
        return Repair.of(Sources.onlyAofAt(file), own.resolve("copy"), Progress.UNSEEN)
                .lost();
    }

    private static String threeBatches() {
        return batch(1000, "SET a first")
                + batch(2000, "SET b second", "SELECT 1", "DEL a")
                + batch(3500, "MULTI", "INCR c", "EXEC");
    }

    private static String batch(long timeMs, String... commands) {
        String body = resp(commands);
        String line = "#EBB length=" + body.length() + " crc=" + crcOf(body) + " time=" + timeMs;
        return line + " check=" + crcOf(line) + "\r\n" + body;
    }

    private static long crcOf(String text) {
        return BatchLine.crcOf(text.getBytes(UTF_8), 0, text.length());
    }

    private static String resp(String... commands) {
        return Stream.of(commands)
                .map(command -> new String(Request.of(command.split(" ")).toBytes(), UTF_8))
                .collect(Collectors.joining());
    }
}
