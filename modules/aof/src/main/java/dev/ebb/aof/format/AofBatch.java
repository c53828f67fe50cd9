package dev.ebb.aof.format;

import dev.ebb.base.bytes.ByteSink;
import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.effects.EffectSink;
import dev.ebb.rdb.SavedPosition;
import org.jspecify.annotations.Nullable;

/**
 * The commands of one turn. Room is kept before them for their line, so that both go out in one write.
 *
 * <pre>
 * | unused | line | commands ...
 * 0        start  MAX_BYTES
 * </pre>
 */
public final class AofBatch implements EffectSink {
    /** Takes a sealed batch. */
    public interface Writer {
        void accept(byte[] bytes, int from, int length);
    }

    private static final int COMMANDS = BatchLine.MAX_BYTES;

    private final ByteSink buffer = new ByteSink();
    private final ByteSink line = new ByteSink();
    private @Nullable SavedPosition sealedAt;

    @Override
    public void accept(Slice piece) {
        if (isEmpty()) {
            buffer.claim(COMMANDS);
        }
        buffer.append(piece);
    }

    public boolean isEmpty() {
        return buffer.isEmpty();
    }

    /** Notes where the files stand before the first batch. */
    public void startAt(@Nullable SavedPosition position) {
        sealedAt = position;
    }

    /**
     * Hands over the line and the commands in one piece, and starts afresh. With no commands it hands over the line
     * alone, if the position has moved.
     */
    public void seal(@Nullable SavedPosition position, long timeMs, Writer sink) {
        if (isEmpty()) {
            if (position == null || position.equals(sealedAt)) {
                return;
            }
            buffer.claim(COMMANDS);
        }
        int length = buffer.size() - COMMANDS;
        long crc = BatchLine.crcOf(buffer.array(), COMMANDS, length);
        new BatchLine(length, crc, timeMs, position, sealedAt == null ? 0 : sealedAt.offset()).writeTo(line);
        sealedAt = position;
        int start = COMMANDS - line.size();
        System.arraycopy(line.array(), 0, buffer.array(), start, line.size());
        sink.accept(buffer.array(), start, buffer.size() - start);
        buffer.clear();
    }
}
