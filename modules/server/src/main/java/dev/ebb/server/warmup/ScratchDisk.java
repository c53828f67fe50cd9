package dev.ebb.server.warmup;

import static java.util.Objects.requireNonNullElse;

import dev.ebb.base.io.Disk;
import dev.ebb.base.io.WritableFile;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A throwaway server's files, which are small and stay on the heap. So a rehearsal needs no folder that it may write in,
 * holds up no fsync of the real server, and leaves nothing behind if the process is killed.
 */
final class ScratchDisk implements Disk {
    /** A folder is an empty file here. */
    private final Map<Path, ScratchFile> files = new ConcurrentHashMap<>(Map.of(ROOT, new ScratchFile()));

    @Override
    public WritableFile append(Path file) {
        return files.computeIfAbsent(file, absent -> new ScratchFile());
    }

    @Override
    public InputStream read(Path file) throws IOException {
        return find(file).newReader();
    }

    @Override
    public boolean exists(Path path) {
        return files.containsKey(path);
    }

    @Override
    public long size(Path file) throws IOException {
        return find(file).size();
    }

    @Override
    public List<Path> list(Path folder) {
        return files.keySet().stream()
                .filter(path -> !path.equals(ROOT) && folder.equals(requireNonNullElse(path.getParent(), ROOT)))
                .sorted()
                .toList();
    }

    @Override
    public void rename(Path source, Path target) throws IOException {
        files.put(target, find(source));
        files.remove(source);
    }

    @Override
    public void delete(Path file) {
        files.remove(file);
    }

    @Override
    public void createFolder(Path folder) {
        files.putIfAbsent(folder, new ScratchFile());
    }

    @Override
    public void syncFolder(Path folder) {}

    @Override
    public String describe(Path path) {
        return path.toString();
    }

    private ScratchFile find(Path path) throws NoSuchFileException {
        ScratchFile file = files.get(path);
        if (file == null) {
            throw new NoSuchFileException(path.toString());
        }
        return file;
    }

    private static final class ScratchFile implements WritableFile {
        private byte[] contents = new byte[0];
        private int size;

        @Override
        public synchronized void write(byte[] bytes, int from, int length) {
            if (size + length > contents.length) {
                contents = Arrays.copyOf(contents, Math.max(size + length, 2 * size));
            }
            System.arraycopy(bytes, from, contents, size, length);
            size += length;
        }

        @Override
        public void sync() {}

        @Override
        public synchronized void truncate(long newSize) {
            size = Math.toIntExact(newSize);
            contents = Arrays.copyOf(contents, size);
        }

        @Override
        public void close() {}

        synchronized int size() {
            return size;
        }

        synchronized InputStream newReader() {
            return new ByteArrayInputStream(contents, 0, size);
        }
    }
}
