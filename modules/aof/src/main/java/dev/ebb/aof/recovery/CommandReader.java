package dev.ebb.aof.recovery;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ebb.aof.format.BatchLine;
import dev.ebb.base.bytes.ByteSink;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import dev.ebb.base.io.Disk;
import dev.ebb.resp.ProtocolException;
import dev.ebb.resp.Request;
import dev.ebb.resp.RequestReader;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads the commands of one file, and gives out none of a batch until all of it has matched its checksum.
 *
 * <p>It ends before whatever is incomplete. Zeros at the file's end count as missing bytes: a power cut leaves them
 * where the size reached the disk and the data did not.
 */
final class CommandReader implements Closeable {
    private static final int READ_BYTES = 128 * 1024;

    private final RequestReader reader = new RequestReader();
    private final ByteSink buffer = reader.input();
    private final Request request = new Request();
    private final InputStream source;
    private final ReplayProgress progress;
    private final long start;
    private final long contentEnd;
    private long bufferStart;
    private long position;
    private long batchStart;
    private long batchEnd;

    CommandReader(Disk disk, Path file, long start, ReplayProgress progress) throws IOException {
        this.start = start;
        this.progress = progress;
        contentEnd = endBeforeZeros(disk, file, start);
        bufferStart = start;
        position = start;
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
        while (buffer(position + 1)) {
            byte first = buffer.array()[indexOf(position)];
            if (first != '*' && first != '#') {
                throw new IllegalArgumentException(
                        "no command starts with " + Words.quote(Slice.of(new byte[] {first})));
            }
            if (!readItem()) {
                return null;
            }
            long end = start + request.endPosition();
            if (first == '#' && !checkBatchAfter(end)) {
                return null;
            }
            reader.consume(request);
            // Buffering a batch sets the reader back to before its line.
            reader.rewind();
            position = end;
            if (first == '*') {
                if (request.size() == 0) {
                    throw new IllegalArgumentException("a command has no words");
                }
                if (position > batchEnd) {
                    progress.passCommandOutsideBatches();
                }
                return request;
            }
        }
        return null;
    }

    /** Shows the next requests that are at hand, unchecked, up to a limit. It ends the life of the last command. */
    void peek(int limit, Consumer<Request> visitor) {
        try {
            for (int i = 0; i < limit && reader.next(request); i++) {
                visitor.accept(request);
            }
        } catch (ProtocolException ignored) {
            // It is reported in its turn.
        }
        reader.rewind();
    }

    /** Where the file could be cut to keep what has been read: never inside a batch. */
    long boundary() {
        return position < batchEnd ? batchStart : position;
    }

    @Override
    public void close() throws IOException {
        source.close();
    }

    private boolean readItem() throws IOException {
        try {
            while (!reader.next(request)) {
                if (!buffer(bufferStart + buffer.size() + 1)) {
                    return false;
                }
            }
            return true;
        } catch (ProtocolException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }

    /** Takes the comment that was just read, and returns false if it announces more bytes than there are. */
    private boolean checkBatchAfter(long lineEnd) throws IOException {
        BatchLine line = BatchLine.parse(buffer.array(), indexOf(position), (int) (lineEnd - position));
        if (line == null) {
            progress.passComment(new String(buffer.array(), indexOf(position), (int) (lineEnd - position), ISO_8859_1));
            return true;
        }
        if (line.length() > contentEnd - lineEnd) {
            return false;
        }
        if (line.length() < 0 || line.length() > Integer.MAX_VALUE - 2 * READ_BYTES) {
            throw new IllegalArgumentException("no batch is " + line.length() + " bytes long");
        }
        // The line has its own checksum, so its time holds even if the commands are damaged.
        progress.passBatch(line);
        buffer(lineEnd + line.length());
        if (BatchLine.crcOf(buffer.array(), indexOf(lineEnd), (int) line.length()) != line.crc()) {
            throw new IllegalArgumentException("a batch does not match its checksum");
        }

        batchStart = position;
        batchEnd = lineEnd + line.length();
        return true;
    }

    /** Reads on until the buffer reaches the given offset, and returns false if the file doesn't. */
    private boolean buffer(long end) throws IOException {
        if (end > contentEnd) {
            return false;
        }
        while (bufferStart + buffer.size() < end) {
            // This drops what has been consumed.
            reader.input();
            bufferStart = start + reader.position();
            int count = (int) Math.min(READ_BYTES, contentEnd - bufferStart - buffer.size());
            int at = buffer.claim(count);
            if (source.readNBytes(buffer.array(), at, count) < count) {
                throw new IOException("the file shrank while it was being read");
            }
        }
        return true;
    }

    private int indexOf(long offset) {
        return (int) (offset - bufferStart);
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
