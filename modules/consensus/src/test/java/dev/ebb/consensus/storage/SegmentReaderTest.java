package dev.ebb.consensus.storage;

import static dev.ebb.consensus.storage.WrittenFolder.flip;
import static dev.ebb.consensus.storage.WrittenFolder.resize;
import static dev.ebb.consensus.storage.WrittenFolder.zero;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.StateMachineLogEntryProto;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SegmentReaderTest {
    private static final int HEADER_BYTES = 8;

    private Path file;
    private byte[] whole;

    /** Where each entry ends. */
    private final List<Integer> ends = new ArrayList<>();

    @BeforeEach
    void writeSegment(@TempDir Path dir) throws IOException {
        file = new WrittenFolder(dir).open(0, 3);
        whole = Files.readAllBytes(file);
        SegmentReader reader = reader();
        while (reader.next() != null) {
            ends.add(reader.position());
        }
        assertThat(ends).hasSize(4);
    }

    @Test
    void aWriteThatStopsAtAnyByteLeavesTheEntriesBeforeIt() throws IOException {
        for (int stop = 0; stop < ends.get(3); stop++) {
            Files.write(file, whole);
            zero(file, stop, Integer.MAX_VALUE);
            int written = stop;

            assertThat(readAll().lastIndex() + 1)
                    .as("written up to byte %d", stop)
                    .isEqualTo(ends.stream().filter(end -> end <= written).count());
        }
    }

    @Test
    void aFlippedBitIsDamageWhereverItIs() throws IOException {
        for (int bit = 0; bit < ends.get(3) * Byte.SIZE; bit++) {
            flip(file, bit);
            assertThatIOException().as("bit %d", bit).isThrownBy(this::readAll).isInstanceOf(DamageException.class);
            flip(file, bit);
        }
    }

    @Test
    void aLengthThatReachesIntoTheZerosIsDamage() throws IOException {
        for (int start : ends.subList(0, 3)) {
            byte[] bytes = whole.clone();
            bytes[start + 1] += 8;
            Files.write(file, bytes);

            assertThatIOException()
                    .isThrownBy(this::readAll)
                    .withMessageContaining("at byte " + start + ": an entry has a wrong length");
        }
    }

    @Test
    void zerosBeforeTheEndAreDamage() throws IOException {
        for (int from = 0; from < ends.get(2); from++) {
            Files.write(file, whole);
            zero(file, from, ends.get(2));

            assertThatIOException().as("from byte %d", from).isThrownBy(this::readAll);
        }
    }

    @Test
    void aFileThatEndsWithinAnEntryIsDamaged() throws IOException {
        for (int size = ends.get(3) - 1; size > HEADER_BYTES; size--) {
            resize(file, size);
            if (!ends.contains(size)) {
                assertThatIOException().as("%d bytes", size).isThrownBy(this::readAll);
            }
        }
    }

    @Test
    void aPowerCutMayUndoTheGrowthOfAFileInTheMiddleOfAnEntry() throws IOException {
        LogEntryProto big = WrittenFolder.entry(4).toBuilder()
                .setStateMachineLogEntry(
                        StateMachineLogEntryProto.newBuilder().setLogData(ByteString.copyFromUtf8("v".repeat(1 << 20))))
                .build();
        try (OutputStream out = Files.newOutputStream(resize(file, ends.get(3)), StandardOpenOption.APPEND)) {
            big.writeDelimitedTo(out);
        }
        resize(file, 1 << 20);

        SegmentReader reader = readAll();

        assertThat(reader.ending()).isEqualTo(SegmentReader.Ending.TORN_WRITE);
        assertThat(reader.lastIndex()).isEqualTo(3);
    }

    private SegmentReader reader() throws IOException {
        return new SegmentReader(SegmentFile.named(file).orElseThrow());
    }

    private SegmentReader readAll() throws IOException {
        SegmentReader reader = reader();
        for (LogEntryProto entry = reader.next(); entry != null; entry = reader.next()) {
            assertThat(entry).isEqualTo(WrittenFolder.entry(reader.lastIndex()));
        }
        return reader;
    }
}
