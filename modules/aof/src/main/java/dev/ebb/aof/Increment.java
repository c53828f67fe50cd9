package dev.ebb.aof;

import dev.ebb.base.bytes.ByteSink;
import dev.ebb.base.io.WritableFile;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A file that takes batches. What a failed write did not store is kept, to be tried again in order. */
final class Increment {
    /** Expiry and a primary's stream go on while writes fail. Past this, only a rewrite can make up for the file. */
    private final int maxUnwrittenBytes;

    private final WritableFile file;
    private final ByteSink unwritten = new ByteSink();
    private long sizeBytes;
    private @Nullable IOException failure;
    private boolean overflowed;

    Increment(WritableFile file, long sizeBytes, int maxUnwrittenBytes) {
        this.maxUnwrittenBytes = maxUnwrittenBytes;
        this.file = file;
        this.sizeBytes = sizeBytes;
    }

    void append(byte[] bytes, int from, int length) {
        if (failure == null) {
            write(bytes, from, length);
        }
        if (failure != null) {
            overflowed |= length > maxUnwrittenBytes - unwritten.size();
            if (overflowed) {
                unwritten.clear();
            } else {
                unwritten.append(bytes, from, length);
            }
        }
    }

    void retry() {
        if (failure != null && !overflowed && cutBack()) {
            failure = null;
            write(unwritten.array(), 0, unwritten.size());
            if (failure == null) {
                unwritten.clear();
            }
        }
    }

    /** Why the file lacks some of what was appended, or null. */
    @Nullable
    IOException failure() {
        return failure;
    }

    boolean hasOverflowed() {
        return overflowed;
    }

    long sizeBytes() {
        return sizeBytes;
    }

    int unwrittenBytes() {
        return unwritten.size();
    }

    /** For a worker to sync and close. */
    WritableFile file() {
        return file;
    }

    private void write(byte[] bytes, int from, int length) {
        try {
            file.write(bytes, from, length);
            sizeBytes += length;
        } catch (IOException e) {
            failure = e;
            cutBack();
        }
    }

    /** Removes what a failed write left of a batch. */
    private boolean cutBack() {
        try {
            file.truncate(sizeBytes);
            return true;
        } catch (IOException e) {
            failure = e;
            return false;
        }
    }
}
