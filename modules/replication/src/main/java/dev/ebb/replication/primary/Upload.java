package dev.ebb.replication.primary;

import dev.ebb.base.io.Worker;
import dev.ebb.replication.link.Link;
import dev.ebb.replication.setup.SyncFiles;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** One replica's pass through a snapshot file. The worker reads a piece only when the link has room for it. */
final class Upload {

    private final byte[] piece;
    private final SyncFiles files;
    private final InputStream source;
    private long unreadBytes;
    private int readyBytes;
    private boolean reading;
    private @Nullable IOException failure;

    Upload(SyncFiles files, Path file, int pieceBytes) throws IOException {
        piece = new byte[pieceBytes];
        this.files = files;
        unreadBytes = files.disk().size(file);
        source = files.disk().read(file);
    }

    long unsentBytes() {
        return unreadBytes + readyBytes;
    }

    /** Sends the piece that has been read, if any, and asks for the next. Returns how many bytes it sent. */
    int advance(Link link) throws IOException {
        if (failure != null) {
            throw failure;
        }
        if (reading || !link.hasRoom()) {
            return 0;
        }
        int sent = readyBytes;
        if (sent > 0) {
            link.send(piece, 0, sent);
            readyBytes = 0;
        }
        if (unreadBytes > 0) {
            read((int) Math.min(piece.length, unreadBytes));
        }
        return sent;
    }

    void close() {
        files.close(source);
    }

    private void read(int count) {
        reading = true;
        Worker.Task task = () -> {
            if (source.readNBytes(piece, 0, count) < count) {
                throw new EOFException("the file has shrunk");
            }
        };
        files.worker().submit(task, problem -> {
            failure = problem;
            reading = false;
            unreadBytes -= count;
            readyBytes = count;
        });
    }
}
