package dev.ebb.server.warmup;

import static java.util.Objects.requireNonNullElse;

import dev.ebb.base.io.Disk;
import dev.ebb.base.io.WritableFile;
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
        return new ScratchReader(find(file));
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

        synchronized int read(int at, byte[] target, int to, int length) {
            int count = Math.min(length, size - at);
            if (count <= 0) {
                return length == 0 ? 0 : -1;
            }
            System.arraycopy(contents, at, target, to, count);
            return count;
        }
    }

    /** It sees what is appended after it was opened, as a full sync reads a file that is still being written. */
    private static final class ScratchReader extends InputStream {
        private final ScratchFile file;
        private int at;

        ScratchReader(ScratchFile file) {
            this.file = file;
        }

        @Override
        public int read() {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
        }

        @Override
        public int read(byte[] target, int to, int length) {
            int count = file.read(at, target, to, length);
            at += Math.max(count, 0);
            return count;
        }
    }
}
