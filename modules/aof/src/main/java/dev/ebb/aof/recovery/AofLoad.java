package dev.ebb.aof.recovery;

import dev.ebb.base.io.Disk;
import dev.ebb.base.io.WritableFile;
import dev.ebb.base.time.Budget;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.effects.Replayer;
import dev.ebb.rdb.Load;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Loads an AOF's files in order. It changes nothing on disk, but for cutting a torn tail off the last. */
public final class AofLoad implements Load {
    private static final Logger LOG = LoggerFactory.getLogger(AofLoad.class);
    private static final int COPY_BYTES = 64 * 1024;

    private final ReplayProgress progress = new ReplayProgress();
    private final Keyspace keyspace;
    private final Disk disk;
    private final Deque<Path> remaining;
    private final Map<Path, Long> cuts;
    private final Replayer replayer;
    private final boolean cutsTornTail;
    private @Nullable FileLoad current;
    private long totalBytes;
    private long finishedBytes;

    public AofLoad(Keyspace keyspace, Disk disk, List<Path> files, Replayer replayer, boolean cutsTornTail)
            throws IOException {
        this(keyspace, disk, files, Map.of(), replayer, cutsTornTail);
    }

    /**
     * For a tool, which changes nothing.
     *
     * @param cuts for the files that are not to be read whole, how many bytes count
     */
    public AofLoad(Keyspace keyspace, Disk disk, List<Path> files, Map<Path, Long> cuts, Replayer replayer)
            throws IOException {
        this(keyspace, disk, files, cuts, replayer, false);
    }

    private AofLoad(
            Keyspace keyspace,
            Disk disk,
            List<Path> files,
            Map<Path, Long> cuts,
            Replayer replayer,
            boolean cutsTornTail)
            throws IOException {
        this.cuts = cuts;
        this.keyspace = keyspace;
        this.disk = disk;
        this.replayer = replayer;
        this.cutsTornTail = cutsTornTail;
        remaining = new ArrayDeque<>(files);
        for (Path file : files) {
            if (!disk.exists(file)) {
                throw new IOException(disk.describe(file) + " is missing, though the manifest lists it");
            }
            totalBytes += sizeOf(file);
        }
    }

    @Override
    public boolean advance(Budget budget) throws IOException {
        while (!remaining.isEmpty()) {
            if (current == null) {
                Path next = remaining.element();
                current = new FileLoad(keyspace, disk, next, sizeOf(next), replayer, progress);
            }
            FileLoad load = current;
            if (!load.advance(budget)) {
                return false;
            }
            close();
            finishedBytes += load.loadedBytes();
            Path file = remaining.remove();
            if (load.loadedBytes() < load.totalBytes()) {
                cutTail(file, load.loadedBytes(), load.totalBytes());
            }
        }
        return true;
    }

    /** The fields of the base's header. Any replication position in them is the one after the last loaded command. */
    public Map<String, String> header() {
        return progress.header();
    }

    /** When the command that is being repeated was written, or null if the log doesn't say. */
    public @Nullable Instant time() {
        return progress.time();
    }

    @Override
    public long loadedBytes() {
        return finishedBytes + (current == null ? 0 : current.loadedBytes());
    }

    @Override
    public long totalBytes() {
        return totalBytes;
    }

    @Override
    public void close() throws IOException {
        if (current != null) {
            current.close();
            current = null;
        }
    }

    private long sizeOf(Path file) throws IOException {
        return Math.min(disk.size(file), cuts.getOrDefault(file, Long.MAX_VALUE));
    }

    private void cutTail(Path file, long wholeBytes, long size) throws IOException {
        String problem = disk.describe(file) + " is incomplete from byte " + wholeBytes;
        if (!remaining.isEmpty()) {
            throw BrokenAofException.damage(
                    problem + ", and later files depend on what is missing", disk, file, wholeBytes);
        }
        if (!cutsTornTail) {
            throw BrokenAofException.tornTail(problem, file, wholeBytes);
        }
        Path side = unusedSideFile(file);
        try (InputStream tail = disk.read(file);
                WritableFile copy = disk.create(side);
                WritableFile original = disk.append(file)) {
            tail.skipNBytes(wholeBytes);
            byte[] bytes = new byte[COPY_BYTES];
            for (int count = tail.read(bytes); count > 0; count = tail.read(bytes)) {
                copy.write(bytes, 0, count);
            }
            copy.sync();
            disk.syncFolder(Objects.requireNonNullElse(file.getParent(), Disk.ROOT));
            original.truncate(wholeBytes);
            original.sync();
        } catch (IOException e) {
            throw new IOException(problem + ", and its tail cannot be moved to " + disk.describe(side) + ": " + e, e);
        }
        LOG.warn(
                "{}, as a crash leaves it. Truncated it there, and kept the {} bytes of its torn tail in {}",
                problem,
                size - wholeBytes,
                disk.describe(side));
    }

    private Path unusedSideFile(Path file) {
        for (int number = 1; ; number++) {
            Path side = file.resolveSibling(file.getFileName() + ".torn-" + number);
            if (!disk.exists(side)) {
                return side;
            }
        }
    }
}
