package dev.ebb.rdb.format;

import dev.ebb.base.bytes.Slice;
import java.io.InputStream;

/** A view of bytes as a stream, so that a large payload can be decoded without a copy of it. */
final class SliceInput extends InputStream {
    private final Slice bytes;
    private int position;

    SliceInput(Slice bytes) {
        this.bytes = bytes;
    }

    @Override
    public int read() {
        return position < bytes.length() ? bytes.unsignedAt(position++) : -1;
    }

    @Override
    public int read(byte[] target, int at, int wanted) {
        if (position == bytes.length()) {
            return -1;
        }
        int count = Math.min(wanted, bytes.length() - position);
        bytes.part(position, count).copyTo(target, at);
        position += count;
        return count;
    }
}
