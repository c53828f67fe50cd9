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
 * | format 3: 1 | hasMore: 1 | term: 8 | sequence: 8 | effects, in a batch that needs an extension |
 * </pre>
 *
 * @param term in which its leader ran the commands
 * @param sequence counts that term's entries, from 1
 * @param hasMore whether the batch goes on in the next entry
 * @param stateChanges a piece of the text of {@link StateChange}s. An entry that has any has no effects.
 * @param isExtended whether the data held or took on an extension during its batch
 */
public record LogEntry(
        long term, long sequence, boolean hasMore, ByteBuffer effects, ByteBuffer stateChanges, boolean isExtended) {
    /** Well under Ratis's limit for an entry, and small enough not to hold up heartbeats. */
    public static final int MAX_EFFECT_BYTES = 1 << 20;

    public static final int HEADER_BYTES = 2 + 2 * Long.BYTES;

    /** Release 0.1.0 stops at an entry of this format. */
    public static final int STATE_FORMAT = 2;

    /**
     * Effects that need an extension. Release 0.1.0 stops at this format too, which is its purpose: in an entry of
     * format 1, that release would skip the commands that it lacks and diverge.
     */
    public static final int EXTENDED_FORMAT = 3;

    /** The newest format that this release can apply. */
    public static final int NEWEST_FORMAT = EXTENDED_FORMAT;

    private static final int EFFECTS_FORMAT = 1;

    public LogEntry {
        if (effects.hasRemaining() && stateChanges.hasRemaining()) {
            throw new IllegalArgumentException("an entry holds effects or state changes, never both");
        }
    }

    public LogEntry(long term, long sequence, boolean hasMore, ByteBuffer effects) {
        this(term, sequence, hasMore, effects, ByteBuffer.allocate(0), false);
    }

    /** A batch ends with its effects, even if it has none, so such an entry is never the last. */
    public static LogEntry ofStateChanges(long term, long sequence, ByteBuffer changes) {
        return new LogEntry(term, sequence, true, ByteBuffer.allocate(0), changes, false);
    }

    /** How many entries a batch of this size takes. An empty batch has one too. */
    public static long countFor(long batchBytes, int maxBytes) {
        return Math.max(1, (batchBytes + maxBytes - 1) / maxBytes);
    }

    /** Takes the next entry off the front of what is left of a batch. */
    public static LogEntry takeFrom(ByteChain batch, int maxBytes, long term, long sequence, boolean isExtended) {
        byte[] effects = new byte[(int) Math.min(maxBytes, batch.size())];
        batch.copyTo(0, effects, 0, effects.length);
        batch.removeFirst(effects.length);
        return new LogEntry(
                term, sequence, !batch.isEmpty(), ByteBuffer.wrap(effects), ByteBuffer.allocate(0), isExtended);
    }

    public static LogEntry decode(ByteBuffer bytes) throws IOException {
        int format = bytes.remaining() < HEADER_BYTES ? 0 : bytes.get();
        if (format < EFFECTS_FORMAT || format > NEWEST_FORMAT) {
            throw new IOException("the Raft log has an entry that this version of Ebb cannot read");
        }
        boolean hasMore = bytes.get() != 0;
        long term = bytes.getLong();
        long sequence = bytes.getLong();
        return format == STATE_FORMAT
                ? new LogEntry(term, sequence, hasMore, ByteBuffer.allocate(0), bytes.slice(), false)
                : new LogEntry(
                        term, sequence, hasMore, bytes.slice(), ByteBuffer.allocate(0), format == EXTENDED_FORMAT);
    }

    public int format() {
        if (stateChanges.hasRemaining()) {
            return STATE_FORMAT;
        }
        return isExtended ? EXTENDED_FORMAT : EFFECTS_FORMAT;
    }

    public ByteBuffer encode() {
        return ByteBuffer.allocate(bytes())
                .put((byte) format())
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
