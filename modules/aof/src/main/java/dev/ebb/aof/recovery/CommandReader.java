package dev.ebb.aof.recovery;

import dev.ebb.base.buffers.ByteChain;
import dev.ebb.base.buffers.ChunkPool;
import dev.ebb.base.buffers.Purpose;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.io.Disk;
import dev.ebb.resp.ProtocolException;
import dev.ebb.resp.Request;
import dev.ebb.resp.RequestReader;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Reads the commands of one file, and gives out only those that the {@link LogVerifier} has found sound. That reads the
 * file separately, so a batch of any size is checked without being held.
 *
 * <p>It ends before a torn tail. Zeros at the file's end count as missing bytes: a power cut leaves them where the size
 * reached the disk and the data did not.
 */
final class CommandReader implements Closeable {
    private static final int READ_BYTES = 128 * 1024;

    private final RequestReader reader;
    private final Request request = new Request();
    private final byte[] piece = new byte[READ_BYTES];
    private final FileCursor ahead;
    private final LogVerifier verifier;
    private final InputStream source;
    private final ReplayProgress progress;
    private final long start;
    private long position;

    /** Where the batch, command or comment that was verified last starts. */
    private long itemStart;

    CommandReader(Disk disk, Path file, long start, ChunkPool pool, ReplayProgress progress) throws IOException {
        reader = new RequestReader(new ByteChain(pool, Purpose.AOF));
        this.start = start;
        this.progress = progress;
        position = start;
        ahead = new FileCursor(disk, file, start, endBeforeZeros(disk, file, start), READ_BYTES);
        verifier = new LogVerifier(ahead, progress);
        source = disk.read(file);
        source.skipNBytes(start);
    }

    /**
     * The next command, good until the next call, or null at the end.
     *
     * @throws IllegalArgumentException at damage
     */
    @Nullable
    Request next() throws IOException {
        while (true) {
            boolean startsItem = position == verifier.soundEnd();
            if (startsItem) {
                itemStart = position;
                if (!verifier.advance()) {
                    return null;
                }
            }
            readRequest();
            if (!isComment()) {
                return request;
            }
            if (!startsItem) {
                progress.passComment(
                        request.from(0).stream().map(Slice::toString).collect(Collectors.joining(" ", "", "\r\n")));
            }
        }
    }

    /** Shows the next requests that are at hand, unchecked, up to a limit. It ends the life of the last command. */
    void peek(int limit, Consumer<Request> visitor) {
        try {
            for (int i = 0; i < limit && reader.next(request); i++) {
                visitor.accept(request);
            }
        } catch (ProtocolException ignored) {
            // The verifier reports it when it gets there.
        }
        reader.rewind();
    }

    /** Where the file could be cut to keep what has been read: never inside a batch. */
    long boundary() {
        return position < verifier.soundEnd() ? itemStart : position;
    }

    @Override
    public void close() throws IOException {
        reader.clear();
        try (ahead) {
            source.close();
        }
    }

    private void readRequest() throws IOException {
        try {
            while (!reader.next(request)) {
                int count = source.read(piece);
                if (count < 0) {
                    throw new IllegalArgumentException("a batch ends inside a command");
                }
                reader.input().append(piece, 0, count);
            }
        } catch (ProtocolException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
        long end = start + request.endPosition();
        if (end > verifier.soundEnd() || request.size() == 0) {
            throw new IllegalArgumentException("a batch holds something other than whole commands");
        }
        reader.consume(request);
        position = end;
    }

    private boolean isComment() {
        return !request.get(0).isEmpty() && request.get(0).byteAt(0) == '#';
    }

    private static long endBeforeZeros(Disk disk, Path file, long start) throws IOException {
        for (long end = disk.size(file); end > start; end -= READ_BYTES) {
            long from = Math.max(start, end - READ_BYTES);
            try (InputStream tail = disk.read(file)) {
                tail.skipNBytes(from);
                byte[] bytes = tail.readNBytes((int) (end - from));
                for (int count = bytes.length; count > 0; count--) {
                    if (bytes[count - 1] != 0) {
                        return from + count;
                    }
                }
            }
        }
        return start;
    }
}
