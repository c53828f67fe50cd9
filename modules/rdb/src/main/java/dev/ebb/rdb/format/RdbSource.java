package dev.ebb.rdb.format;

import dev.ebb.base.buffers.ChunkPool;
import dev.ebb.base.io.Disk;
import dev.ebb.base.time.Budget;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;

/** An RDB file that is open for decoding, whether it is plain or in an LZ4 frame. */
public final class RdbSource implements Closeable {
    private static final int SKIP_BYTES = 64 * 1024;

    private final InputStream content;
    private final RdbInput input;

    public RdbSource(Disk disk, Path file, ChunkPool pool) throws IOException {
        this(disk, file, pool, false);
    }

    /** @param isGrowing whether the file is still being written, so that its present size rules out no length */
    public RdbSource(Disk disk, Path file, ChunkPool pool, boolean isGrowing) throws IOException {
        boolean framed = Lz4Frame.starts(disk, file);
        long mostBytes = isGrowing ? Long.MAX_VALUE : disk.size(file) * (framed ? Lz4Input.MAX_RATIO : 1);
        content = framed ? new Lz4Input(disk.read(file)) : disk.read(file);
        input = new RdbInput(content, mostBytes, pool);
    }

    public RdbInput input() {
        return input;
    }

    /** How far into the file, as it is stored, the decoding has come. */
    public long position() {
        return content instanceof Lz4Input frame ? frame.position() : input.position();
    }

    /** Passes over bytes, which still count towards the checksum, and returns whether the input is at that position. */
    public boolean skipTo(long inputPosition, Budget budget) throws IOException {
        while (input.position() < inputPosition) {
            input.bytes((int) Math.min(SKIP_BYTES, inputPosition - input.position()));
            if (budget.isSpent()) {
                break;
            }
        }
        return input.position() >= inputPosition;
    }

    /** After the RDB's last byte: a frame must end there, and be sound to its end. */
    public void finish() throws IOException {
        if (content instanceof Lz4Input && !input.isAtEnd()) {
            throw new RdbFormatException("the LZ4 frame holds more than an RDB file; unpack it with `lz4 -d`");
        }
    }

    @Override
    public void close() throws IOException {
        input.release();
        content.close();
    }
}
