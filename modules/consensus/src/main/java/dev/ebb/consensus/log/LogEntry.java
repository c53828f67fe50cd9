package dev.ebb.consensus.log;

import dev.ebb.base.buffers.ByteChain;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * A part of a batch. A batch holds whole transactions of the effect stream, and names its database afresh. If it also
 * changes the {@link GroupState}, the entries with those changes come first.
 *
 * <pre>
 * | format 1: 1 | hasMore: 1 | term: 8 | sequence: 8 | effects       |
 * | format 2: 1 | hasMore: 1 | term: 8 | sequence: 8 | state changes |
 * </pre>
 *
 * @param term in which its leader ran the commands
 * @param sequence counts that term's entries, from 1
 * @param hasMore whether the batch goes on in the next entry
 * @param stateChanges a piece of the text of {@link StateChange}s. An entry that has any has no effects.
 */
public record LogEntry(long term, long sequence, boolean hasMore, ByteBuffer effects, ByteBuffer stateChanges) {
    /** Well under Ratis's limit for an entry, and small enough not to hold up heartbeats. */
    public static final int MAX_EFFECT_BYTES = 1 << 20;

    public static final int HEADER_BYTES = 2 + 2 * Long.BYTES;

    /** Release 0.1.0 stops at an entry of this format. */
    public static final int STATE_FORMAT = 2;

    /** The newest format that this release can apply. */
    public static final int NEWEST_FORMAT = STATE_FORMAT;

    private static final int EFFECTS_FORMAT = 1;

    public LogEntry {
        if (effects.hasRemaining() && stateChanges.hasRemaining()) {
            throw new IllegalArgumentException("an entry holds effects or state changes, never both");
        }
    }

    public LogEntry(long term, long sequence, boolean hasMore, ByteBuffer effects) {
        this(term, sequence, hasMore, effects, ByteBuffer.allocate(0));
    }

    /** A batch ends with its effects, even if it has none, so such an entry is never the last. */
    public static LogEntry ofStateChanges(long term, long sequence, ByteBuffer changes) {
        return new LogEntry(term, sequence, true, ByteBuffer.allocate(0), changes);
    }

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
        int format = bytes.remaining() < HEADER_BYTES ? 0 : bytes.get();
        if (format != EFFECTS_FORMAT && format != STATE_FORMAT) {
            throw new IOException("the Raft log has an entry that this version of Ebb cannot read");
        }
        boolean hasMore = bytes.get() != 0;
        long term = bytes.getLong();
        long sequence = bytes.getLong();
        return format == EFFECTS_FORMAT
                ? new LogEntry(term, sequence, hasMore, bytes.slice())
                : new LogEntry(term, sequence, hasMore, ByteBuffer.allocate(0), bytes.slice());
    }

    public ByteBuffer encode() {
        return ByteBuffer.allocate(bytes())
                .put((byte) (stateChanges.hasRemaining() ? STATE_FORMAT : EFFECTS_FORMAT))
                .put((byte) (hasMore ? 1 : 0))
                .putLong(term)
                .putLong(sequence)
                .put(stateChanges.hasRemaining() ? stateChanges.duplicate() : effects.duplicate())
                .flip();
    }

    public int bytes() {
        return HEADER_BYTES + effects.remaining() + stateChanges.remaining();
    }
}
