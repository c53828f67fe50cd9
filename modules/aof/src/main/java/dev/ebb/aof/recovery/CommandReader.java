package dev.ebb.aof.recovery;

import dev.ebb.base.buffers.ByteChain;
import dev.ebb.base.buffers.ChunkPool;
import dev.ebb.base.buffers.Purpose;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.io.Disk;
import dev.ebb.keyspace.Prefetcher;
import dev.ebb.resp.ProtocolException;
import dev.ebb.resp.Request;
import dev.ebb.resp.RequestReader;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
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
    private final Request[] parsed = new Request[Prefetcher.MAX_KEYS];
    private final Consumer<List<Request>> preview;
    private final byte[] piece = new byte[READ_BYTES];
    private final FileCursor ahead;
    private final LogVerifier verifier;
    private final InputStream source;
    private final ReplayProgress progress;
    private final long start;
    private long position;
    private int parsedCount;
    private int nextParsed;

    /** Where the batch, command or comment that was verified last starts. */
    private long itemStart;

    /** @param preview is shown the requests that are to come, unchecked, so that it can warm the cache for them */
    CommandReader(
            Disk disk, Path file, long start, ChunkPool pool, ReplayProgress progress, Consumer<List<Request>> preview)
            throws IOException {
        this.preview = preview;
        Arrays.setAll(parsed, index -> new Request());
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
            Request request = readRequest();
            if (!isComment(request)) {
                return request;
            }
            if (!startsItem) {
                progress.passComment(
                        request.from(0).stream().map(Slice::toString).collect(Collectors.joining(" ", "", "\r\n")));
            }
        }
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

    private Request readRequest() throws IOException {
        if (nextParsed == parsedCount) {
            parseAhead();
        }
        Request request = parsed[nextParsed++];
        long end = start + request.endPosition();
        if (end > verifier.soundEnd() || request.size() == 0) {
            throw new IllegalArgumentException("a batch holds something other than whole commands");
        }
        reader.consume(request);
        position = end;
        return request;
    }

    /** Parses one request, and as many more as are at hand. */
    private void parseAhead() throws IOException {
        parsedCount = 0;
        nextParsed = 0;
        try {
            while (!reader.next(parsed[0])) {
                int count = source.read(piece);
                if (count < 0) {
                    throw new IllegalArgumentException("a batch ends inside a command");
                }
                reader.input().append(piece, 0, count);
            }
            do {
                parsedCount++;
            } while (parsedCount < parsed.length && reader.next(parsed[parsedCount]));
        } catch (ProtocolException e) {
            // Bad bytes further on may be a torn tail. The verifier judges them when it gets there.
            if (parsedCount == 0) {
                throw new IllegalArgumentException(e.getMessage(), e);
            }
        }
        preview.accept(Arrays.asList(parsed).subList(0, parsedCount));
    }

    private static boolean isComment(Request request) {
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
