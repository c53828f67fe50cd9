package dev.ebb.base.io;

import dev.ebb.base.bytes.ByteSink;
import java.io.InputStream;

/** Reads a file in memory as a real one is read: what is written after it was opened is seen too. */
public final class LiveInput extends InputStream {
    private final ByteSink bytes;
    private int position;

    public LiveInput(ByteSink bytes) {
        this.bytes = bytes;
    }

    @Override
    public int read() {
        return position < bytes.size() ? bytes.array()[position++] & 0xff : -1;
    }

    @Override
    public int read(byte[] target, int from, int length) {
        int count = Math.min(length, bytes.size() - position);
        if (count <= 0) {
            return length == 0 ? 0 : -1;
        }
        System.arraycopy(bytes.array(), position, target, from, count);
        position += count;
        return count;
    }
}
