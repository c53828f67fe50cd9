package dev.ebb.replication.setup;

import dev.ebb.base.buffers.ChunkPool;
import dev.ebb.base.io.Disk;
import dev.ebb.base.io.Worker;
import dev.ebb.base.io.WritableFile;
import dev.ebb.rdb.Compression;
import dev.ebb.rdb.Loader;
import dev.ebb.rdb.RdbStore;
import dev.ebb.rdb.Snapshots;
import dev.ebb.rdb.format.Lz4Frame;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The files that full syncs pass through, named after the RDB file so that servers can share a folder.
 *
 * @param worker the one that writes snapshots. It runs its tasks in order, so a new file is never created before the old
 *     one of the same name has been deleted.
 * @param buffers holds the pieces on their way between a file and a link
 */
public record SyncFiles(
        Disk disk, Worker worker, Snapshots snapshots, Loader loader, RdbStore store, ChunkPool buffers) {
    /** The array between a file and a chain, since files are read and written through the heap. */
    public static final int TRANSFER_BYTES = 64 * 1024;

    private static final Logger LOG = LoggerFactory.getLogger(SyncFiles.class);

    public Path outgoing() {
        return Path.of("sync-out-" + store.file());
    }

    public Path incoming() {
        return Path.of("sync-in-" + store.file());
    }

    /** Removes what a crash left behind. */
    public void deleteStale() {
        List.of(incoming(), converted(), outgoing(), Path.of("temp-" + outgoing()))
                .forEach(this::delete);
    }

    public void delete(Path file) {
        inBackground("delete " + disk.describe(file), () -> disk.delete(file));
    }

    /** Closing a deleted file frees its blocks, which takes time. */
    public void close(Closeable file) {
        inBackground("close a full sync's file", file::close);
    }

    /**
     * Makes a received snapshot the server's RDB file, so that a restart needs no further full sync. It is put into or
     * taken out of an LZ4 frame as this server's {@code rdbcompression} says, whatever the primary sent.
     */
    public void keep(Path received) {
        Path target = store.file();
        Path converted = converted();
        boolean wantsFrame = snapshots.compression() == Compression.LZ4;
        store.markClean();
        inBackground("keep the primary's snapshot as " + disk.describe(target), () -> {
            try {
                if (Lz4Frame.starts(disk, received) == wantsFrame) {
                    publish(received, target);
                } else {
                    Lz4Frame.convert(disk, received, converted);
                    publish(converted, target);
                }
            } finally {
                disk.delete(received);
                disk.delete(converted);
            }
        });
    }

    private Path converted() {
        return Path.of("temp-" + incoming());
    }

    private void publish(Path whole, Path target) throws IOException {
        try (WritableFile file = disk.append(whole)) {
            file.sync();
            disk.publish(whole, target);
        }
    }

    private void inBackground(String purpose, Worker.Task task) {
        worker.submit(task, failure -> {
            if (failure != null) {
                LOG.warn("Cannot {}: {}", purpose, failure.toString());
            }
        });
    }
}
