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
 *
 * <p>Commands are given out in two ways: one by one as requests, or as a {@link SetRun} that is decoded in the file's
 * buffer. Taking a run drops whatever the parser of requests has been fed, and the parser is then fed sparingly, since
 * another run is likely to follow.
 */
final class CommandReader implements Closeable {
    private static final int READ_BYTES = 128 * 1024;
    private static final int FIRST_FEED_BYTES = 256;

    /** A few SETs among other commands are better parsed with those, so that all their keys are prefetched together. */
    private static final int MIN_RUN = 8;

    private final RequestReader reader;
    private final Request[] parsed = new Request[Prefetcher.MAX_KEYS];
    private final Consumer<List<Request>> preview;
    private final SetRun run = new SetRun();
    private final FileCursor ahead;
    private final LogVerifier verifier;
    private final FileCursor source;
    private final ReplayProgress progress;

    /** Added to a position of the parser, it gives the position in the file. */
    private long parserOffset;

    private int feedBytes = READ_BYTES;
    private boolean followsRun;
    private boolean hasEnded;
    private long position;
    private int parsedCount;
    private int nextParsed;

    /** Where the batch, command or comment that was verified last starts. */
    private long itemStart;

    /** @param preview is shown the requests that are to come, unchecked, so that it can warm the cache for them */
    CommandReader(
            Disk disk,
            Path file,
            long start,
            long size,
            ChunkPool pool,
            ReplayProgress progress,
            Consumer<List<Request>> preview)
            throws IOException {
        this.preview = preview;
        Arrays.setAll(parsed, index -> new Request());
        reader = new RequestReader(new ByteChain(pool, Purpose.AOF));
        parserOffset = start;
        this.progress = progress;
        position = start;
        long end = endBeforeZeros(disk, file, start, size);
        ahead = new FileCursor(disk, file, start, end, READ_BYTES);
        verifier = new LogVerifier(ahead, progress);
        source = new FileCursor(disk, file, start, end, READ_BYTES);
    }

    /**
     * The next command, good until the next call, or null at the end.
     *
     * @throws IllegalArgumentException at damage
     */
    @Nullable
    Request next() throws IOException {
        while (verifyNext()) {
            boolean startsItem = position == itemStart;
            Request request = readRequest();
            if (!isComment(request)) {
                followsRun = false;
                return request;
            }
            if (!startsItem) {
                progress.passComment(
                        request.from(0).stream().map(Slice::toString).collect(Collectors.joining(" ", "", "\r\n")));
            }
        }
        return null;
    }

    /**
     * The next commands, if they make a run. They stay unread until they are {@linkplain #pass passed}.
     *
     * @throws IllegalArgumentException at damage
     */
    @Nullable
    SetRun peekRun() throws IOException {
        if (nextParsed < parsedCount || !verifyNext()) {
            return null;
        }
        source.decodeBuffered(position, verifier.soundEnd(), run);
        return run.size() >= (followsRun ? 1 : MIN_RUN) ? run : null;
    }

    /** Moves past the first so many commands of the run that was last given out. */
    void pass(int count) throws IOException {
        skipTo(position + run.bytesOfFirst(count));
        followsRun = true;
    }

    /** Where the last command that was given out or passed ends. */
    long position() {
        return position;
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

    /** Makes sure that the next bytes are sound, and returns false if there are no more such. */
    private boolean verifyNext() throws IOException {
        while (position == verifier.soundEnd() && !hasEnded) {
            itemStart = position;
            hasEnded = !verifier.advance();
            if (followsRun && !hasEnded && verifier.batchCommandsStart() > position) {
                skipTo(verifier.batchCommandsStart());
            }
        }
        return !hasEnded;
    }

    private void skipTo(long newPosition) throws IOException {
        reader.clear();
        position = newPosition;
        parserOffset = position - reader.position();
        source.moveTo(position);
        feedBytes = FIRST_FEED_BYTES;
    }

    private Request readRequest() throws IOException {
        if (nextParsed == parsedCount) {
            parseAhead();
        }
        Request request = parsed[nextParsed++];
        long end = parserOffset + request.endPosition();
        if (end > verifier.soundEnd() || request.size() == 0) {
            throw new IllegalArgumentException("a batch holds something other than whole commands");
        }
        reader.consume(request);
        position = end;
        return request;
    }

    /** Parses one request, and as many more as are at hand unless it follows a run. */
    private void parseAhead() throws IOException {
        parsedCount = 0;
        nextParsed = 0;
        try {
            while (!reader.next(parsed[0])) {
                if (!source.readInto(reader.input(), feedBytes)) {
                    throw new IllegalArgumentException("a batch ends inside a command");
                }
                feedBytes = Math.min(2 * feedBytes, READ_BYTES);
            }
            do {
                parsedCount++;
            } while (!followsRun && parsedCount < parsed.length && reader.next(parsed[parsedCount]));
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

    private static long endBeforeZeros(Disk disk, Path file, long start, long size) throws IOException {
        for (long end = size; end > start; end -= READ_BYTES) {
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
