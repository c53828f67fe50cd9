package dev.ebb.rdb;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.rdb.format.Lz4Frame;
import dev.ebb.rdb.format.Lz4Input;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class Lz4Test {
    private final TestStore source = new TestStore();
    private final TestStore node = new TestStore();

    @AfterEach
    void close() {
        source.close();
        node.close();
    }

    @Test
    void theFrameHoldsTheFileThatNoCompressionWrites() throws IOException {
        byte[] noise = new byte[700_000];
        new Random(1).nextBytes(noise);
        source.data.set("noise", new String(noise, ISO_8859_1));
        source.data.set("tide", "ebb and flow ".repeat(100_000));
        byte[] plain = saved("no");
        byte[] framed = saved("lz4");

        assertThat(framed.length).isLessThan(plain.length - 1_000_000);
        assertThat(new Lz4Input(new ByteArrayInputStream(framed)).readAllBytes())
                .isEqualTo(plain);
        node.load(framed);
        assertThat(node.data.strings()).isEqualTo(source.data.strings());
    }

    @Test
    void aHastyFrameTakesUpCompressingAgainAfterDataThatWouldNotShrink() throws IOException {
        int blockBytes = 256 * 1024;
        byte[] noise = new byte[blockBytes];
        new Random(1).nextBytes(noise);
        byte[] content = Arrays.copyOf(noise, 80 * blockBytes);
        ByteArrayOutputStream file = new ByteArrayOutputStream();

        try (OutputStream frame = Lz4Frame.hastilyAround(file)) {
            frame.write(content);
        }

        assertThat(file.size() / blockBytes).isEqualTo(64);
        assertThat(new Lz4Input(new ByteArrayInputStream(file.toByteArray()))).hasBinaryContent(content);
    }

    @Test
    void aFrameCutShortAnywhereIsRefused() throws IOException {
        byte[] file = sample("lz4");
        for (int length = Integer.BYTES; length < file.length; length++) {
            byte[] cut = Arrays.copyOf(file, length);
            assertThatThrownBy(() -> node.load(cut))
                    .hasMessage("dump.rdb, at byte " + length + ": the LZ4 frame ends too early");
        }
    }

    @Test
    void aFrameWithAnyBitFlippedIsRefused() throws IOException {
        byte[] file = sample("lz4");
        // No checksum covers the mark of a stored block, so there it is the RDB's reader that objects.
        int storedMark = 87;
        for (int bit = Integer.SIZE; bit < file.length * 8; bit++) {
            byte[] damaged = file.clone();
            damaged[bit / 8] ^= (byte) (1 << (bit % 8));
            assertThatThrownBy(() -> node.load(damaged))
                    .as("bit %d", bit)
                    .hasMessageMatching("dump.rdb, at byte \\d+: "
                            + (bit == storedMark ? "it starts with .*" : "the LZ4 frame .*"));
        }
    }

    @Test
    void commandsAfterTheSnapshotInsideAFrameAreNotSilentlyDropped() throws IOException {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        try (OutputStream frame = Lz4Frame.around(file)) {
            frame.write(sample("no"));
            frame.write("*1\r\n$8\r\nFLUSHALL\r\n".getBytes(ISO_8859_1));
        }
        assertThatThrownBy(() -> node.load(file.toByteArray())).hasMessageContaining("holds more than an RDB file");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
    4040c0                                          | has linked blocks
    6440a7 01000100                                 | a block is larger than its header allows
    6440a7 03000000 0f0100                          | a block cannot be decompressed
    6440a7 0a000080 524544495330303033ff 0000000000000000 | its content's checksum is wrong
    """)
    void whatIsWrongWithAFrameIsNamed(String hex, String complaint) {
        byte[] file = HexFormat.of().parseHex("04224d18" + hex.replace(" ", ""));
        assertThatThrownBy(() -> node.load(file)).hasMessageContaining(complaint);
    }

    private byte[] sample(String compression) throws IOException {
        source.data.set("long", "ebb and flow ".repeat(20));
        return saved(compression);
    }

    private byte[] saved(String compression) throws IOException {
        source.data.configure("rdbcompression " + compression);
        source.save();
        return source.disk.bytesOf(TestStore.FILE);
    }
}
