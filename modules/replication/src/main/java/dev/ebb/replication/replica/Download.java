package dev.ebb.replication.replica;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ebb.base.buffers.ByteChain;
import dev.ebb.base.buffers.Purpose;
import dev.ebb.base.io.Worker;
import dev.ebb.base.io.WritableFile;
import dev.ebb.base.stats.Report;
import dev.ebb.rdb.GrowingFile;
import dev.ebb.replication.setup.SyncFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot on its way from the link to a file, in any of three framings:
 *
 * <pre>
 * $length CRLF      bytes
 * $EOF:mark CRLF    bytes mark     (the mark is 40 random bytes, and nothing follows until the replica acknowledges)
 * $? CRLF           chunks         (each is ;length CRLF bytes, and the last has length 0; blank lines may come between)
 * </pre>
 */
final class Download implements GrowingFile {
    private static final String MARK_PREFIX = "$EOF:";
    private static final int MARK_BYTES = 40;
    private static final Pattern CHUNK_LINE = Pattern.compile(";[0-9]{1,10}");

    private static final long UNKNOWN = -1;

    private final SyncFiles files;
    private final Path path;
    private final int maxQueuedBytes;
    private byte @Nullable [] mark;
    private long totalBytes = UNKNOWN;
    private long receivedBytes;
    private long queuedBytes;
    private long writtenBytes;
    private boolean isChunked;
    private long chunkEnd;
    private boolean arrived;
    private boolean stored;
    private boolean isWhole;
    private boolean isAbandoned;
    private @Nullable IOException failure;
    // Only the worker uses these two.
    private final byte[] transfer = new byte[SyncFiles.TRANSFER_BYTES];
    private @Nullable WritableFile file;

    Download(SyncFiles files, int maxQueuedBytes) {
        this.maxQueuedBytes = maxQueuedBytes;
        this.files = files;
        path = files.incoming();
        submit(() -> file = files.disk().create(path), () -> {});
    }

    @Override
    public Path path() {
        return path;
    }

    @Override
    public long size() {
        return writtenBytes;
    }

    @Override
    public long expectedSize() {
        return Math.max(totalBytes, writtenBytes);
    }

    /** It becomes true only in {@link #advance}, so no load ends before the link knows that the download has. */
    @Override
    public boolean isWhole() {
        return isWhole;
    }

    @Override
    public boolean isAbandoned() {
        return isAbandoned;
    }

    /** Takes the snapshot's bytes from the input, leaving any that follow. */
    void advance(ByteChain input) throws SyncException {
        if (failure != null) {
            throw new SyncException(
                    "its snapshot cannot be written to " + files.disk().describe(path) + ": " + failure);
        }
        if (!arrived && (mark != null || isChunked || totalBytes != UNKNOWN || readFraming(input))) {
            arrived = take(input);
            if (arrived) {
                submit(this::closeFile, () -> stored = true);
            }
        }
        isWhole = stored;
    }

    /** Whether the link should be read. While it should not, the download is waiting for the disk. */
    boolean wantsBytes() {
        return !arrived && queuedBytes < maxQueuedBytes;
    }

    void discard() {
        isAbandoned = true;
        files.close(this::closeFile);
        files.delete(path);
    }

    void report(Report report) {
        boolean known = totalBytes != UNKNOWN;
        report.field("master_sync_total_bytes", totalBytes)
                .field("master_sync_read_bytes", receivedBytes)
                .field("master_sync_left_bytes", known ? totalBytes - receivedBytes : UNKNOWN)
                .decimal("master_sync_perc", known ? 100.0 * receivedBytes / totalBytes : 0);
    }

    private boolean readFraming(ByteChain input) throws SyncException {
        String line = Lines.take(input);
        if (line == null) {
            return false;
        }
        if (line.startsWith(MARK_PREFIX) && line.length() == MARK_PREFIX.length() + MARK_BYTES) {
            mark = line.substring(MARK_PREFIX.length()).getBytes(ISO_8859_1);
        } else if (line.equals("$?")) {
            isChunked = true;
        } else if (line.matches("\\$[1-9][0-9]{0,17}")) {
            totalBytes = Long.parseLong(line.substring(1));
        } else {
            throw Lines.unexpected("the request for a snapshot", line);
        }
        return true;
    }

    /** Returns whether the snapshot's last byte has come. */
    private boolean take(ByteChain input) throws SyncException {
        if (mark != null) {
            return takeMarked(input, mark);
        }
        return isChunked ? takeChunks(input) : takeUpTo(totalBytes, input);
    }

    private boolean takeChunks(ByteChain input) throws SyncException {
        while (takeUpTo(chunkEnd, input)) {
            String line = Lines.take(input);
            if (line == null) {
                return false;
            }
            if (!CHUNK_LINE.matcher(line).matches()) {
                throw Lines.unexpected("the request for a snapshot", line);
            }
            chunkEnd += Long.parseLong(line.substring(1));
            if (chunkEnd == receivedBytes) {
                return true;
            }
        }
        return false;
    }

    private boolean takeUpTo(long end, ByteChain input) {
        write(input, (int) Math.min(input.size(), end - receivedBytes));
        return receivedBytes == end;
    }

    private boolean takeMarked(ByteChain input, byte[] end) {
        write(input, (int) input.size() - MARK_BYTES);
        if (!Arrays.equals(input.toBytes(), end)) {
            return false;
        }
        input.clear();
        return true;
    }

    private void write(ByteChain input, int count) {
        if (count > 0) {
            ByteChain queued = new ByteChain(files.buffers(), Purpose.REPLICATION);
            queued.reserve(count);
            input.forEachPiece(0, count, queued::append);
            input.removeFirst(count);
            receivedBytes += count;
            queuedBytes += queued.heldBytes();
            submit(() -> store(queued), () -> {
                writtenBytes += failure == null ? count : 0;
                queuedBytes -= queued.heldBytes();
                queued.clear();
            });
        }
    }

    private void store(ByteChain bytes) throws IOException {
        for (long done = 0; done < bytes.size(); done += transfer.length) {
            int count = (int) Math.min(transfer.length, bytes.size() - done);
            bytes.copyTo(done, transfer, 0, count);
            openFile().write(transfer, 0, count);
        }
    }

    private WritableFile openFile() throws IOException {
        if (file == null) {
            throw new IOException("it is not open");
        }
        return file;
    }

    private void closeFile() throws IOException {
        if (file != null) {
            file.close();
            file = null;
        }
    }

    private void submit(Worker.Task task, Runnable done) {
        files.worker().submit(task, problem -> {
            failure = failure == null ? problem : failure;
            done.run();
        });
    }
}
