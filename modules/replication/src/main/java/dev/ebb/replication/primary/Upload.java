package dev.ebb.replication.primary;

import dev.ebb.base.buffers.ByteChain;
import dev.ebb.base.buffers.Purpose;
import dev.ebb.replication.link.Link;
import dev.ebb.replication.setup.SyncFiles;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * One replica's pass through a snapshot file. The worker reads a piece only when the link has room for it, so an upload
 * holds one piece, however slow its replica is. The snapshot's writer never waits for it.
 *
 * <p>An upload that starts while the file is still growing cannot announce its size. It sends each piece as a chunk,
 * {@code ;length CRLF bytes CRLF}, and ends with {@code ;0 CRLF}, as RESP3 does with a streamed string.
 */
public final class Upload {
    private final SyncFiles files;
    private final InputStream source;
    private final int pieceBytes;

    /** It belongs to the worker while a read is under way. Its chunks are reserved first, on the keyspace's thread. */
    private final ByteChain piece;

    private final boolean isChunked;
    private long fileBytes;
    private long sentBytes;
    private boolean isGrowing;
    private boolean isDone;
    private boolean isPieceInUse;
    private boolean isClosed;
    private @Nullable IOException failure;

    /** Starts on a file that is whole. */
    public Upload(SyncFiles files, Path file, int pieceBytes) throws IOException {
        this(files, file, pieceBytes, files.disk().size(file), false);
    }

    Upload(SyncFiles files, Path file, int pieceBytes, long fileBytes, boolean isGrowing) throws IOException {
        this.files = files;
        this.pieceBytes = pieceBytes;
        this.fileBytes = fileBytes;
        this.isGrowing = isGrowing;
        isChunked = isGrowing;
        piece = new ByteChain(files.buffers(), Purpose.REPLICATION);
        source = files.disk().read(file);
    }

    /** The line that goes before the first piece. */
    public String opening() {
        return "$" + (isChunked ? "?" : fileBytes) + "\r\n";
    }

    public boolean isDone() {
        return isDone;
    }

    boolean isGrowing() {
        return isGrowing;
    }

    void grewTo(long bytes, boolean growsOn) {
        fileBytes = bytes;
        isGrowing = growsOn;
    }

    /**
     * Sends the piece that has been read, if any, and asks for the next. Returns how many bytes it sent.
     *
     * @throws dev.ebb.base.bytes.MemoryExhaustedException if there is no memory for the next piece
     */
    public long advance(Link link) throws IOException {
        if (failure != null) {
            throw failure;
        }
        if (isPieceInUse || !link.hasRoom()) {
            return 0;
        }
        long sent = piece.size();
        // A send that finds the socket broken closes this upload, which must not free the piece under the loop.
        isPieceInUse = true;
        try {
            send(link);
        } finally {
            isPieceInUse = false;
            piece.clear();
        }
        sentBytes += sent;
        if (sentBytes < fileBytes && !isClosed) {
            read((int) Math.min(pieceBytes, fileBytes - sentBytes));
        } else if (sentBytes == fileBytes && !isGrowing) {
            isDone = true;
            if (isChunked) {
                link.send(";0\r\n");
            }
        }
        return sent;
    }

    public void close() {
        isClosed = true;
        files.close(source);
        if (!isPieceInUse) {
            piece.clear();
        }
    }

    private void send(Link link) {
        if (isChunked && piece.size() > 0) {
            link.send(";" + piece.size() + "\r\n");
            piece.forEachPiece(link::send);
            link.send("\r\n");
        } else {
            piece.forEachPiece(link::send);
        }
    }

    private void read(int count) {
        piece.reserve(count);
        isPieceInUse = true;
        files.worker().submit(() -> fill(count), problem -> {
            failure = problem;
            isPieceInUse = false;
            if (isClosed) {
                piece.clear();
            }
        });
    }

    private void fill(int count) throws IOException {
        byte[] transfer = new byte[Math.min(count, SyncFiles.TRANSFER_BYTES)];
        while (piece.size() < count) {
            int read = source.read(transfer, 0, (int) Math.min(transfer.length, count - piece.size()));
            if (read < 0) {
                throw new EOFException("the file has shrunk");
            }
            piece.append(transfer, 0, read);
        }
    }
}
