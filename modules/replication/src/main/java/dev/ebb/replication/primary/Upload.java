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
 * holds one piece, however slow its replica is.
 */
public final class Upload {
    private final SyncFiles files;
    private final InputStream source;
    private final int pieceBytes;

    /** It belongs to the worker while a read is under way. Its chunks are reserved first, on the keyspace's thread. */
    private final ByteChain piece;

    private long unsentBytes;
    private boolean isPieceInUse;
    private boolean isClosed;
    private @Nullable IOException failure;

    public Upload(SyncFiles files, Path file, int pieceBytes) throws IOException {
        this.files = files;
        this.pieceBytes = pieceBytes;
        piece = new ByteChain(files.buffers(), Purpose.REPLICATION);
        unsentBytes = files.disk().size(file);
        source = files.disk().read(file);
    }

    public long unsentBytes() {
        return unsentBytes;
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
            piece.forEachPiece(link::send);
        } finally {
            isPieceInUse = false;
            piece.clear();
        }
        unsentBytes -= sent;
        if (unsentBytes > 0 && !isClosed) {
            read((int) Math.min(pieceBytes, unsentBytes));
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
