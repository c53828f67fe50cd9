package dev.ebb.server.host;

import dev.ebb.base.io.Disk;
import dev.ebb.base.io.WritableFile;
import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.settings.Syntaxes;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.AccessMode;
import java.nio.file.Files;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** The real disk. Data passes through no {@code FileChannel}, which an interrupt of any thread that is using it would close for all. */
public final class DataFolder implements Disk, AutoCloseable {
    private final Map<Path, ProcessLock> claims = new HashMap<>();
    private final Directive<Path> dir;

    public DataFolder(Directives directives) {
        dir = directives
                .declare(
                        "dir",
                        Syntaxes.word("a path", DataFolder::parse, Path::toString),
                        Path.of("."),
                        "The folder for the RDB file and the AOF. It must exist. Other relative paths start from it.")
                .fixedAtStart();
    }

    /** For a tool, which has no configuration. */
    public static DataFolder at(Path path) {
        DataFolder folder = new DataFolder(new Directives());
        folder.dir.set(path);
        return folder;
    }

    /** Makes sure that the folder is there and can be used, and pins it down as an absolute path. */
    public void check() throws IOException {
        try {
            Path folder = dir.get().toRealPath();
            if (!Files.isDirectory(folder)) {
                throw new NotDirectoryException(folder.toString());
            }
            folder.getFileSystem().provider().checkAccess(folder, AccessMode.READ, AccessMode.EXECUTE);
            dir.set(folder);
        } catch (IOException e) {
            throw FileErrors.explain(
                    "can't use the data folder (dir) " + dir.get().toAbsolutePath(), e);
        }
        if (!Files.isWritable(dir.get())) {
            // A cache that saves nothing may well run on a read-only file system.
            LoggerFactory.getLogger(DataFolder.class)
                    .warn(
                            "The data folder (dir) {} is not writable: saving, the AOF and full syncs will fail",
                            dir.get());
        }
    }

    @Override
    public WritableFile append(Path file) throws IOException {
        RandomAccessFile opened = new RandomAccessFile(locate(file).toFile(), "rw");
        try {
            opened.seek(opened.length());
            return new OpenFile(opened, AsynchronousFileChannel.open(locate(file), StandardOpenOption.WRITE));
        } catch (IOException e) {
            opened.close();
            throw e;
        }
    }

    @Override
    public InputStream read(Path file) throws IOException {
        return new FileInputStream(locate(file).toFile());
    }

    @Override
    public boolean exists(Path path) {
        // A file that can't be examined must fail to load, not pass for an empty data set.
        return !Files.notExists(locate(path));
    }

    @Override
    public long size(Path file) throws IOException {
        try {
            return Files.size(locate(file));
        } catch (IOException e) {
            throw FileErrors.explain("can't examine " + describe(file), e);
        }
    }

    @Override
    public List<Path> list(Path folder) throws IOException {
        try (Stream<Path> entries = Files.list(locate(folder))) {
            return entries.map(entry -> folder.resolve(entry.getFileName()))
                    .sorted()
                    .toList();
        } catch (IOException e) {
            throw FileErrors.explain("can't list " + describe(folder), e);
        }
    }

    @Override
    public void rename(Path source, Path target) throws IOException {
        attempt(
                "rename " + describe(source) + " to",
                target,
                path -> Files.move(locate(source), path, StandardCopyOption.ATOMIC_MOVE));
    }

    @Override
    public void delete(Path file) throws IOException {
        attempt("delete", file, Files::deleteIfExists);
    }

    @Override
    public void createFolder(Path folder) throws IOException {
        attempt("create", folder, Files::createDirectories);
    }

    @Override
    public void syncFolder(Path folder) throws IOException {
        attempt("sync", folder, DurableFiles::syncFolder);
    }

    @Override
    public String describe(Path path) {
        return locate(path).toString();
    }

    @Override
    public synchronized void claim(Path file) throws IOException {
        // A server that cannot write here needs to keep nobody out.
        if (claims.containsKey(file) || !Files.isWritable(dir.get())) {
            return;
        }
        Path lock = locate(Path.of("." + file.toString().replace('/', '.') + ".lock"));
        try {
            claims.put(file, ProcessLock.take(lock));
        } catch (ProcessLock.HeldException e) {
            throw new IOException(
                    describe(file) + " is in use by " + e.getMessage()
                            + ". Give each server its own --dir, or its own --dbfilename and --appenddirname",
                    e);
        } catch (IOException e) {
            throw FileErrors.explain("can't lock " + lock, e);
        }
    }

    /** Gives up the claims. */
    @Override
    public synchronized void close() {
        claims.forEach((file, lock) -> {
            try {
                lock.close();
            } catch (IOException e) {
                LoggerFactory.getLogger(DataFolder.class)
                        .warn("Cannot remove the lock on {}: {}", describe(file), FileErrors.reason(e));
            }
        });
        claims.clear();
    }

    /** Redis changes into {@code dir}, so every relative path in a configuration starts there. */
    public Path locate(Path path) {
        return dir.get().resolve(path);
    }

    private void attempt(String verb, Path path, Operation operation) throws IOException {
        try {
            operation.applyTo(locate(path));
        } catch (IOException e) {
            throw FileErrors.explain("can't " + verb + " " + describe(path), e);
        }
    }

    private static Path parse(String text) {
        if (text.isEmpty()) {
            throw new IllegalArgumentException("it can't be empty");
        }
        return Path.of(text);
    }

    private interface Operation {
        void applyTo(Path path) throws IOException;
    }

    /** The channel is used only to sync. It does that on the calling thread, and an interrupt does not close it. */
    private record OpenFile(RandomAccessFile file, AsynchronousFileChannel channel) implements WritableFile {
        @Override
        public void write(byte[] bytes, int from, int length) throws IOException {
            file.write(bytes, from, length);
        }

        @Override
        public void sync() throws IOException {
            // On macOS only this call also empties the drive's own cache, which a plain fsync leaves. The file's
            // length is synced with its data, and its times need not be.
            channel.force(false);
        }

        @Override
        public void truncate(long size) throws IOException {
            file.setLength(size);
        }

        @Override
        public void close() throws IOException {
            try (channel) {
                file.close();
            }
        }
    }
}
