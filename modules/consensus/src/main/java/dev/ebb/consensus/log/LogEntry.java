package dev.ebb.consensus.log;

import dev.ebb.base.buffers.ByteChain;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * A part of a batch of the effect stream. A batch holds whole transactions, and names its database afresh.
 *
 * <pre>
 * | format: 1 | hasMore: 1 | term: 8 | sequence: 8 | effects |
 * </pre>
 *
 * @param term in which its leader ran the commands
 * @param sequence counts that term's entries, from 1
 * @param hasMore whether the batch goes on in the next entry
 */
public record LogEntry(long term, long sequence, boolean hasMore, ByteBuffer effects) {
    /** Well under Ratis's limit for an entry, and small enough not to hold up heartbeats. */
    public static final int MAX_EFFECT_BYTES = 1 << 20;

    public static final int HEADER_BYTES = 2 + 2 * Long.BYTES;

    /** The newest format that this release can apply. */
    public static final int NEWEST_FORMAT = 1;

    private static final byte FORMAT = 1;

    /** How many entries a batch of this size takes. An empty batch has one too. */
    public static long countFor(long batchBytes, int maxBytes) {
        return Math.max(1, (batchBytes + maxBytes - 1) / maxBytes);
    }

    /** Takes the next entry off the front of what is left of a batch. */
    public static LogEntry takeFrom(ByteChain batch, int maxBytes, long term, long sequence) {
        byte[] effects = new byte[(int) Math.min(maxBytes, batch.size())];
        batch.copyTo(0, effects, 0, effects.length);
        batch.removeFirst(effects.length);
        return new LogEntry(term, sequence, !batch.isEmpty(), ByteBuffer.wrap(effects));
    }

    public static LogEntry decode(ByteBuffer bytes) throws IOException {
        if (bytes.remaining() < HEADER_BYTES || bytes.get() != FORMAT) {
            throw new IOException("the Raft log has an entry that this version of Ebb cannot read");
        }
        boolean hasMore = bytes.get() != 0;
        return new LogEntry(bytes.getLong(), bytes.getLong(), hasMore, bytes.slice());
    }

    public ByteBuffer encode() {
        return ByteBuffer.allocate(bytes())
                .put(FORMAT)
                .put((byte) (hasMore ? 1 : 0))
                .putLong(term)
                .putLong(sequence)
                .put(effects.duplicate())
                .flip();
    }

    public int bytes() {
        return HEADER_BYTES + effects.remaining();
    }
}
