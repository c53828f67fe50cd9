package dev.ebb.aof;

import static dev.ebb.aof.TestServer.INCREMENT;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.io.MemoryDisk;
import dev.ebb.base.io.WritableFile;
import dev.ebb.rdb.SavedPosition;
import java.io.IOException;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a restart learns from the AOF of its place in the replication stream. */
class SavedPositionTest {
    private final MemoryDisk disk = new MemoryDisk();
    private long lastOffset;

    @BeforeEach
    void writeThreeBatchesAndAPing() throws IOException {
        try (TestServer server = TestServer.started(disk)) {
            server.replicates = true;
            for (String key : List.of("a", "b", "c")) {
                server.set(key, "1");
                server.settle();
            }
            server.streamOnlyBytes = 14;
            server.settle();
            lastOffset = server.effects.offset() + 14;
        }
    }

    @Test
    void thePositionCountsBytesThatOnlyReplicasGot() throws IOException {
        assertThat(recoveredPosition()).isEqualTo(new SavedPosition("stream", lastOffset, 0));
    }

    @Test
    void aBatchTakenOutByHandVoidsIt() throws IOException {
        edit(log -> log.replaceFirst("#EBB [^#]*\r\nb\r\n[^#]*", ""));

        assertThat(TestServer.recover(disk)).containsOnlyKeys("a", "c");
        assertThat(recoveredPosition()).isNull();
    }

    @Test
    void aCommandAddedByHandVoidsIt() throws IOException {
        edit(log -> log + new String(TestServer.encode("SET d 1"), ISO_8859_1));

        assertThat(recoveredPosition()).isNull();
    }

    @Test
    void anEditFromBeforeTheStreamBeganVoidsIt() throws IOException {
        edit(log -> new String(TestServer.encode("SET d 1"), ISO_8859_1) + log);

        assertThat(recoveredPosition()).isNull();
    }

    @Test
    void theStreamsFirstBatchTakenOutVoidsIt() throws IOException {
        edit(log -> log.replaceFirst("#EBB [^#]*\r\na\r\n[^#]*", ""));

        assertThat(TestServer.recover(disk)).containsOnlyKeys("b", "c");
        assertThat(recoveredPosition()).isNull();
    }

    @Test
    void aRewriteOfAnEditedLogGivesOneAgain() throws IOException {
        edit(log -> log + new String(TestServer.encode("SET d 1"), ISO_8859_1));
        try (TestServer server = TestServer.started(disk)) {
            server.replicates = true;
            server.aof.rewrite();
            server.settle();
            server.set("e", "1");
            server.settle();
        }

        assertThat(recoveredPosition()).isNotNull();
    }

    private void edit(UnaryOperator<String> change) throws IOException {
        byte[] log =
                change.apply(new String(disk.bytesOf(INCREMENT), ISO_8859_1)).getBytes(ISO_8859_1);
        try (WritableFile file = disk.create(INCREMENT)) {
            file.write(log, 0, log.length);
        }
    }

    private SavedPosition recoveredPosition() throws IOException {
        try (TestServer server = TestServer.started(disk)) {
            return SavedPosition.read(server.header);
        }
    }
}
