package dev.ebb.rdb;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.bytes.ByteSink;
import dev.ebb.base.io.Disk;
import dev.ebb.base.io.FileOutput;
import dev.ebb.base.io.Worker;
import dev.ebb.base.io.WritableFile;
import dev.ebb.rdb.format.Crc64;
import dev.ebb.rdb.format.Lz4Frame;
import dev.ebb.rdb.format.Lzf;
import dev.ebb.rdb.format.RdbBlock;
import dev.ebb.rdb.format.RdbOutput;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Compresses, sums and writes an RDB file's blocks on a worker. They go to a temporary file, which takes the target's
 * place only when it is whole. A file that is only passed on is written in place, so that it can be read as it grows.
 */
final class RdbFileWriter {
    private final Disk disk;
    private final Worker worker;
    private final SnapshotFile target;
    private final Path temporary;
    private final Compression compression;

    // The keyspace's thread owns these.
    private final Deque<RdbBlock> queue = new ArrayDeque<>();
    private long queuedBytes;
    private @Nullable IOException failure;

    /** The worker sets it, and the keyspace's thread reads it. */
    private volatile long readableBytes;

    // The worker owns these.
    private final @Nullable Lzf lzf;
    private final RdbOutput plain = new RdbOutput();
    private final RdbOutput scratch = new RdbOutput();
    private @Nullable WritableFile file;
    private OutputStream output = OutputStream.nullOutputStream();
    private boolean broken;
    private long checksum;

    RdbFileWriter(Disk disk, Worker worker, SnapshotFile target, Compression compression) {
        this.disk = disk;
        this.worker = worker;
        this.target = target;
        Path path = target.path();
        temporary = target.durable() ? path.resolveSibling("temp-" + path.getFileName()) : path;
        lzf = compression == Compression.YES ? new Lzf() : null;
        this.compression = compression;
    }

    /** Takes over the block, and releases it once the worker is done with it. */
    void write(RdbBlock block) {
        queue.add(block);
        queuedBytes += block.heldBytes();
        submit(() -> append(block), () -> {
            // It is gone already if this thread has waited for the worker since.
            if (block.equals(queue.peek())) {
                releaseFirst();
            }
        });
    }

    /** The memory of the blocks that are not known to have been written. */
    long queuedBytes() {
        return queuedBytes;
    }

    /** How much can be read of a file that is written in place. */
    long readableBytes() {
        return readableBytes;
    }

    /** Blocks until the worker has emptied the queue. */
    void awaitQueue() {
        worker.awaitTasks();
        releaseAll();
    }

    @Nullable
    IOException failure() {
        return failure;
    }

    /** Ends the file with its checksum and publishes it. Afterwards {@link #failure()} tells how that went. */
    void commit(Runnable done) {
        submit(this::publish, () -> {
            if (failure == null) {
                done.run();
            } else {
                discard(done);
            }
        });
    }

    void discard(Runnable done) {
        Worker.Task cleanUp = () -> {
            try {
                if (file != null) {
                    file.close();
                }
            } finally {
                disk.delete(temporary);
            }
        };
        worker.submit(cleanUp, ignored -> {
            releaseAll();
            done.run();
        });
    }

    private void releaseAll() {
        while (!queue.isEmpty()) {
            releaseFirst();
        }
    }

    private void releaseFirst() {
        RdbBlock block = queue.remove();
        queuedBytes -= block.heldBytes();
        block.release();
    }

    private void open() throws IOException {
        file = disk.create(temporary);
        output = new FileOutput(file);
        if (compression == Compression.LZ4) {
            output = target.durable() ? Lz4Frame.around(output) : Lz4Frame.hastilyAround(output);
        }
    }

    private void append(RdbBlock block) throws IOException {
        block.copyTo(plain);
        append(lzf == null ? plain : plain.compressed(lzf, scratch));
        if (!target.durable()) {
            output.flush();
            readableBytes = disk.size(temporary);
        }
    }

    private void append(ByteSink bytes) throws IOException {
        checksum = Crc64.update(checksum, bytes.array(), 0, bytes.size());
        output.write(bytes.array(), 0, bytes.size());
    }

    private void publish() throws IOException {
        scratch.reset();
        scratch.appendLittleEndian(checksum, Long.BYTES);
        append(scratch);
        output.close();
        try (WritableFile whole = requireNonNull(file)) {
            if (target.durable()) {
                whole.sync();
                disk.publish(temporary, target.path());
            }
        }
    }

    /** After one task has failed, in whatever way, those behind it must not publish a file with a hole in it. */
    private void submit(Worker.Task task, Runnable done) {
        Worker.Task guarded = () -> {
            if (!broken) {
                broken = true;
                try {
                    if (file == null) {
                        open();
                    }
                    task.run();
                } catch (RuntimeException | Error e) {
                    throw new IOException(e);
                }
                broken = false;
            }
        };
        worker.submit(guarded, problem -> {
            failure = failure == null ? problem : failure;
            done.run();
        });
    }
}
