package dev.ebb.consensus.storage;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.zip.CRC32C;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.thirdparty.com.google.protobuf.CodedInputStream;
import org.apache.ratis.thirdparty.com.google.protobuf.InvalidProtocolBufferException;
import org.apache.ratis.thirdparty.com.google.protobuf.WireFormat;
import org.jspecify.annotations.Nullable;

/**
 * Reads the entries of one segment, and tells a torn end from damage.
 *
 * <pre>
 * | RaftLog1 | entry | entry | ... | zeros |
 *
 * entry: | length: varint | term | index | kind | length of the content: varint | content | CRC-32C: 4 |
 *                         |&lt;---------------------- a Protobuf message ---------------------&gt;|
 * </pre>
 *
 * <p>Ratis fills a file with zeros before it writes entries over them. So a write that a crash has cut short leaves the
 * start of a true entry, and only zeros after it. A damaged length can look like that too, by making one entry reach over
 * the later ones into the zeros. But an entry states its length twice, outside the message and inside, and in a torn
 * entry the two agree.
 */
final class SegmentReader {
    /** What follows the last whole entry. */
    enum Ending {
        NOTHING,
        ZEROS,
        TORN_WRITE
    }

    private static final byte[] HEADER = "RaftLog1".getBytes(US_ASCII);
    private static final int CHECKSUM_BYTES = Integer.BYTES;
    private static final int MAX_VARINT_BYTES = 5;

    /** Ratis grows a file in multiples of this, and a power cut can undo the last growth. */
    private static final int GROWTH_BYTES = 1 << 20;

    private final SegmentFile segment;
    private final byte[] bytes;

    /** Where the zeros at the file's end begin. */
    private final int zerosStart;

    private int position;
    private long lastIndex;
    private Ending ending = Ending.NOTHING;

    SegmentReader(SegmentFile segment) throws IOException {
        this.segment = segment;
        bytes = Files.readAllBytes(segment.path());
        int end = bytes.length;
        while (end > 0 && bytes[end - 1] == 0) {
            end--;
        }
        zerosStart = end;
        lastIndex = segment.firstIndex() - 1;
    }

    /** Returns null after the last whole entry, or after the last that the file's name promises. */
    @Nullable
    LogEntryProto next() throws DamageException {
        if ((position == 0 && !readHeader()) || lastIndex == segment.lastIndex()) {
            return null;
        }
        if (position >= zerosStart) {
            ending = position < bytes.length ? Ending.ZEROS : Ending.NOTHING;
            return null;
        }
        return readEntry();
    }

    /** The index of the last entry that was read. */
    long lastIndex() {
        return lastIndex;
    }

    /** Where the last entry that was read ends. */
    int position() {
        return position;
    }

    /** Known once {@link #next} has returned null. */
    Ending ending() {
        return ending;
    }

    private boolean readHeader() throws DamageException {
        int length = Math.min(zerosStart, HEADER.length);
        if (!Arrays.equals(bytes, 0, length, HEADER, 0, length)) {
            throw damage("it does not begin as a segment does");
        }
        if (length < HEADER.length) {
            ending = Ending.TORN_WRITE;
            return false;
        }
        position = length;
        return true;
    }

    private @Nullable LogEntryProto readEntry() throws DamageException {
        int start = position;
        long length = 0;
        for (boolean hasMore = true; hasMore && start < bytes.length; start++) {
            if (start - position == MAX_VARINT_BYTES) {
                throw damage("an entry has no length");
            }
            length |= (bytes[start] & 0x7fL) << (7 * (start - position));
            hasMore = bytes[start] < 0;
        }
        if (length == 0 && start < zerosStart) {
            throw damage("there are zeros before the log's end");
        }
        long end = start + length;
        if (end + CHECKSUM_BYTES <= bytes.length && checksumAgrees((int) end, CHECKSUM_BYTES)) {
            return take(start, (int) end);
        }
        requireTorn(start, end);
        ending = Ending.TORN_WRITE;
        return null;
    }

    /** Accepts a bad entry, whose message lies between these offsets, only if it is the start of a true one. */
    private void requireTorn(int start, long end) throws DamageException {
        if (end + CHECKSUM_BYTES > bytes.length && bytes.length % GROWTH_BYTES != 0) {
            throw damage("an entry reaches beyond the file's end");
        }
        // If the write got as far as the checksum, then the message is whole, and that part of the checksum is right.
        long checksumBytesWritten = zerosStart - end;
        if (checksumBytesWritten >= CHECKSUM_BYTES
                || (checksumBytesWritten > 0 && !checksumAgrees((int) end, (int) checksumBytesWritten))) {
            throw damage("an entry fails its checksum");
        }
        if (!lengthsAgree(start, end - start)) {
            throw damage("an entry has a wrong length");
        }
    }

    private LogEntryProto take(int start, int end) throws DamageException {
        LogEntryProto entry;
        try {
            entry = LogEntryProto.parser().parseFrom(bytes, start, end - start);
        } catch (InvalidProtocolBufferException e) {
            throw damage("an entry cannot be parsed");
        }
        if (entry.getIndex() != lastIndex + 1) {
            throw damage("entry " + entry.getIndex() + " stands where entry " + (lastIndex + 1) + " belongs");
        }
        position = end + CHECKSUM_BYTES;
        lastIndex++;
        return entry;
    }

    /** Compares the first bytes of the checksum after the entry that is being read. */
    private boolean checksumAgrees(int end, int count) {
        CRC32C checksum = new CRC32C();
        checksum.update(bytes, position, end - position);
        byte[] expected = ByteBuffer.allocate(CHECKSUM_BYTES)
                .putInt((int) checksum.getValue())
                .array();
        return Arrays.equals(bytes, end, end + count, expected, 0, count);
    }

    /** A message that stops before it has stated its content's length has no room to hide an entry, and so passes. */
    private boolean lengthsAgree(int start, long length) {
        if (start >= zerosStart) {
            return true;
        }
        CodedInputStream message = CodedInputStream.newInstance(bytes, start, zerosStart - start);
        try {
            int tag = message.readTag();
            for (int field : new int[] {LogEntryProto.TERM_FIELD_NUMBER, LogEntryProto.INDEX_FIELD_NUMBER}) {
                if (WireFormat.getTagFieldNumber(tag) == field
                        && WireFormat.getTagWireType(tag) == WireFormat.WIRETYPE_VARINT) {
                    message.readRawVarint64();
                    tag = message.readTag();
                }
            }
            if (message.isAtEnd()) {
                return true;
            }
            long contentLength = message.readRawVarint64();
            return WireFormat.getTagWireType(tag) == WireFormat.WIRETYPE_LENGTH_DELIMITED
                    && message.getTotalBytesRead() + contentLength == length;
        } catch (IOException e) {
            return message.getTotalBytesRead() == zerosStart - start;
        }
    }

    private DamageException damage(String problem) {
        return new DamageException(segment.path(), "is damaged at byte " + position + ": " + problem);
    }
}
