package dev.ebb.aof;

import static dev.ebb.aof.TestServer.INCREMENT;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.io.MemoryDisk;
import dev.ebb.base.io.WritableFile;
import dev.ebb.rdb.Bookmark;
import java.io.IOException;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a restart learns from the AOF of its place in the replication stream. */
class BookmarkTest {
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
            lastOffset = server.effects.position() + 14;
        }
    }

    @Test
    void theBookmarkCountsBytesThatOnlyReplicasGot() throws IOException {
        assertThat(recoveredBookmark()).isEqualTo(new Bookmark("stream", lastOffset, 0));
    }

    @Test
    void aBatchTakenOutByHandVoidsIt() throws IOException {
        edit(log -> log.replaceFirst("#EBB [^#]*\r\nb\r\n[^#]*", ""));

        assertThat(TestServer.recover(disk)).containsOnlyKeys("a", "c");
        assertThat(recoveredBookmark()).isNull();
    }

    @Test
    void aCommandAddedByHandVoidsIt() throws IOException {
        edit(log -> log + new String(TestServer.encode("SET d 1"), ISO_8859_1));

        assertThat(recoveredBookmark()).isNull();
    }

    @Test
    void anEditFromBeforeTheStreamBeganVoidsIt() throws IOException {
        edit(log -> new String(TestServer.encode("SET d 1"), ISO_8859_1) + log);

        assertThat(recoveredBookmark()).isNull();
    }

    @Test
    void theStreamsFirstBatchTakenOutVoidsIt() throws IOException {
        edit(log -> log.replaceFirst("#EBB [^#]*\r\na\r\n[^#]*", ""));

        assertThat(TestServer.recover(disk)).containsOnlyKeys("b", "c");
        assertThat(recoveredBookmark()).isNull();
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

        assertThat(recoveredBookmark()).isNotNull();
    }

    private void edit(UnaryOperator<String> change) throws IOException {
        byte[] log =
                change.apply(new String(disk.bytesOf(INCREMENT), ISO_8859_1)).getBytes(ISO_8859_1);
        try (WritableFile file = disk.create(INCREMENT)) {
            file.write(log, 0, log.length);
        }
    }

    private Bookmark recoveredBookmark() throws IOException {
        try (TestServer server = TestServer.started(disk)) {
            return Bookmark.read(server.header);
        }
    }
}
