package dev.ebb.consensus.storage;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.zip.CRC32C;
import org.apache.ratis.proto.RaftProtos.RaftConfigurationProto;
import org.apache.ratis.proto.RaftProtos.RaftPeerProto;

/**
 * A small file that records how far a member's log had committed, and a checksum of its list of members. It lets an
 * {@link Audit} find two kinds of damage that Ratis's own files cannot show: a lost last segment, and a corrupt list of
 * members, which Ratis stores without a checksum.
 *
 * <pre>
 * | committedIndex: 8 | listIndex: 8 | listChecksum: 4 | CRC-32C: 4 |
 * </pre>
 *
 * <p>It is written after the fact, and not synced. An old watermark is still true, and one that is missing or unreadable
 * claims nothing.
 *
 * @param committedIndex an entry that was on this disk and had committed, which Raft therefore never takes back
 * @param listIndex of the entry with the last list of members that was applied
 */
public record Watermark(long committedIndex, long listIndex, int listChecksum) {
    public static final Watermark NONE = new Watermark(-1, -1, 0);

    private static final int FIELD_BYTES = 2 * Long.BYTES + Integer.BYTES;

    static Watermark read(RaftFolder folder) throws IOException {
        byte[] stored = Files.exists(folder.watermark()) ? Files.readAllBytes(folder.watermark()) : new byte[0];
        if (stored.length < FIELD_BYTES) {
            return NONE;
        }
        ByteBuffer fields = ByteBuffer.wrap(stored);
        Watermark found = new Watermark(fields.getLong(), fields.getLong(), fields.getInt());
        return Arrays.equals(found.encode(), stored) ? found : NONE;
    }

    /**
     * Covers every field of every member, as one flipped bit can give a member a priority in elections. The order of the
     * members does not count, as a leader sends them in any.
     */
    static int checksumOf(RaftConfigurationProto list) {
        CRC32C checksum = new CRC32C();
        for (List<RaftPeerProto> peers : List.of(list.getPeersList(), list.getOldPeersList())) {
            checksum.update(peers.size());
            peers.stream()
                    .sorted(Comparator.comparing(peer -> peer.getId().toStringUtf8()))
                    .forEach(peer -> checksum.update(peer.toByteArray()));
        }
        return (int) checksum.getValue();
    }

    public Watermark withCommitted(long index) {
        return new Watermark(index, listIndex, listChecksum);
    }

    public Watermark withList(long index, RaftConfigurationProto list) {
        return new Watermark(committedIndex, index, checksumOf(list));
    }

    void write(RaftFolder folder) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(folder.watermark().toFile(), "rw")) {
            file.write(encode());
        }
    }

    private byte[] encode() {
        ByteBuffer bytes = ByteBuffer.allocate(FIELD_BYTES + Integer.BYTES)
                .putLong(committedIndex)
                .putLong(listIndex)
                .putInt(listChecksum);
        CRC32C checksum = new CRC32C();
        checksum.update(bytes.array(), 0, FIELD_BYTES);
        return bytes.putInt((int) checksum.getValue()).array();
    }
}
