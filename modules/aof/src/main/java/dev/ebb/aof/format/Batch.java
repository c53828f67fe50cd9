package dev.ebb.aof.format;

import dev.ebb.keyspace.effects.EffectSink;
import dev.ebb.resp.ByteSink;

/**
 * The commands of one turn. Room is kept before them for their line, so that both go out in one write.
 *
 * <pre>
 * | unused | line | commands ...
 * 0        start  MAX_BYTES
 * </pre>
 */
public final class Batch implements EffectSink {
    private static final int COMMANDS = BatchLine.MAX_BYTES;

    private final ByteSink buffer = new ByteSink();
    private final ByteSink line = new ByteSink();

    @Override
    public void accept(byte[] bytes, int from, int length) {
        if (isEmpty()) {
            buffer.claim(COMMANDS);
        }
        buffer.append(bytes, from, length);
    }

    public boolean isEmpty() {
        return buffer.isEmpty();
    }

    /** Hands over the line and the commands in one piece, and starts afresh. */
    public void seal(long offset, long timeMs, EffectSink sink) {
        int length = buffer.size() - COMMANDS;
        new BatchLine(length, BatchLine.crcOf(buffer.array(), COMMANDS, length), offset, timeMs).writeTo(line);
        int start = COMMANDS - line.size();
        System.arraycopy(line.array(), 0, buffer.array(), start, line.size());
        sink.accept(buffer.array(), start, buffer.size() - start);
        buffer.clear();
    }
}
