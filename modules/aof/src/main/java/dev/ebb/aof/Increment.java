package dev.ebb.aof;

import dev.ebb.aof.format.AofBatch;
import dev.ebb.base.buffers.ByteChain;
import dev.ebb.base.buffers.ChunkPool;
import dev.ebb.base.buffers.Purpose;
import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.io.WritableFile;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * A file that takes batches. After a failed write it is cut back to its last whole batch, and that batch and all later
 * ones are kept, to be tried again in order.
 *
 * <p>Expiry and a primary's stream go on while writes fail, so what is kept has a bound. Past it the batches are
 * dropped and the file has a <em>gap</em>: it takes nothing more, and only a rewrite can replace it.
 */
final class Increment {
    private static final Slice NO_LINE = new Slice();

    private final WritableFile file;
    private final ByteChain unwritten;
    private final int maxUnwrittenBytes;

    /** A file takes arrays. A line and its commands meet here, so that a usual batch needs one system call. */
    private final byte[] staging;

    private long sizeBytes;
    private @Nullable IOException failure;
    private boolean hasGap;

    Increment(WritableFile file, long sizeBytes, ChunkPool pool, AofSettings settings) {
        this.file = file;
        this.sizeBytes = sizeBytes;
        unwritten = new ByteChain(pool, Purpose.AOF);
        maxUnwrittenBytes = settings.maxUnwrittenBytes;
        staging = new byte[settings.writeBytes];
    }

    void append(AofBatch sealed) {
        if (failure == null) {
            write(sealed.line(), sealed.commands());
        }
        if (failure != null && !hasGap) {
            keep(sealed, failure);
        }
    }

    /** Notes that a batch will never reach this file. */
    void leaveGap(IOException cause) {
        failure = cause;
        hasGap = true;
        unwritten.clear();
    }

    void retry() {
        if (failure != null && !hasGap && cutBack()) {
            failure = null;
            write(NO_LINE, unwritten);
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

    boolean hasGap() {
        return hasGap;
    }

    long sizeBytes() {
        return sizeBytes;
    }

    long unwrittenBytes() {
        return unwritten.size();
    }

    /** Gives back the memory of what was never written, when the file is given up. */
    void dropUnwritten() {
        unwritten.clear();
    }

    /** For a worker to sync and close. */
    WritableFile file() {
        return file;
    }

    private void keep(AofBatch sealed, IOException cause) {
        if (unwritten.size() + sealed.line().length() + sealed.commands().size() > maxUnwrittenBytes) {
            leaveGap(cause);
            return;
        }
        try {
            unwritten.append(sealed.line());
            unwritten.append(sealed.commands());
        } catch (MemoryExhaustedException e) {
            leaveGap(cause);
        }
    }

    private void write(Slice line, ByteChain rest) {
        line.copyTo(staging, 0);
        int staged = line.length();
        long copied = 0;
        try {
            do {
                int count = (int) Math.min(staging.length - staged, rest.size() - copied);
                rest.copyTo(copied, staging, staged, count);
                file.write(staging, 0, staged + count);
                copied += count;
                staged = 0;
            } while (copied < rest.size());
            sizeBytes += line.length() + rest.size();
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
