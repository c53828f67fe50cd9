package dev.ebb.base.io;

import dev.ebb.base.bytes.ByteSink;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** A disk in memory that knows what has been synced, so a test can cut its power, fill it or fail its fsyncs. */
public final class MemoryDisk implements Disk {
    private static final class Content {
        private final ByteSink bytes = new ByteSink();
        private int syncedBytes;
    }

    private final Map<Path, Content> files = new TreeMap<>();
    private final Map<Path, Content> syncedNames = new TreeMap<>();
    private final Set<Path> folders = new TreeSet<>(Set.of(ROOT));
    private long freeBytes = Long.MAX_VALUE;
    private boolean failsSyncs;

    /** A write past this many more bytes is cut short and fails. */
    public void leaveRoomFor(long bytes) {
        freeBytes = bytes;
    }

    public void failSyncs(boolean fails) {
        failsSyncs = fails;
    }

    /** Drops every byte and every name that was not synced. */
    public void cutPower() {
        files.clear();
        files.putAll(syncedNames);
        files.values().forEach(content -> content.bytes.truncate(content.syncedBytes));
    }

    public byte[] bytesOf(Path file) {
        return files.get(file).bytes.toBytes();
    }

    /** Stores a synced file. */
    public void put(Path file, byte[] bytes) {
        Content content = new Content();
        content.bytes.append(bytes);
        content.syncedBytes = bytes.length;
        folders.add(folderOf(file));
        files.put(file, content);
        syncedNames.put(file, content);
    }

    @Override
    public WritableFile append(Path file) throws IOException {
        if (!folders.contains(folderOf(file))) {
            throw new NoSuchFileException(file.toString());
        }
        Content content = files.computeIfAbsent(file, name -> new Content());
        return new WritableFile() {
            @Override
            public void write(byte[] bytes, int from, int length) throws IOException {
                int written = (int) Math.min(length, freeBytes);
                content.bytes.append(bytes, from, written);
                freeBytes -= written;
                if (written < length) {
                    throw new IOException("No space left on device");
                }
            }

            @Override
            public void sync() throws IOException {
                checkSync();
                content.syncedBytes = content.bytes.size();
            }

            @Override
            public void truncate(long size) {
                content.bytes.truncate((int) size);
                content.syncedBytes = Math.min(content.syncedBytes, (int) size);
            }

            @Override
            public void close() {}
        };
    }

    @Override
    public InputStream read(Path file) throws IOException {
        return new LiveInput(existing(file).bytes);
    }

    @Override
    public boolean exists(Path path) {
        return files.containsKey(path) || folders.contains(path);
    }

    @Override
    public long size(Path file) throws IOException {
        return existing(file).bytes.size();
    }

    @Override
    public List<Path> list(Path folder) {
        return files.keySet().stream()
                .filter(file -> folderOf(file).equals(folder))
                .toList();
    }

    @Override
    public void rename(Path source, Path target) throws IOException {
        files.put(target, existing(source));
        files.remove(source);
    }

    @Override
    public void delete(Path file) {
        files.remove(file);
    }

    @Override
    public void createFolder(Path folder) {
        folders.add(folder);
    }

    @Override
    public void syncFolder(Path folder) throws IOException {
        checkSync();
        syncedNames.keySet().removeIf(file -> folderOf(file).equals(folder));
        list(folder).forEach(file -> syncedNames.put(file, files.get(file)));
    }

    @Override
    public String describe(Path path) {
        return path.toString();
    }

    private void checkSync() throws IOException {
        if (failsSyncs) {
            throw new IOException("Input/output error");
        }
    }

    private Content existing(Path file) throws NoSuchFileException {
        Content content = files.get(file);
        if (content == null) {
            throw new NoSuchFileException(file.toString());
        }
        return content;
    }

    private static Path folderOf(Path file) {
        return Objects.requireNonNullElse(file.getParent(), ROOT);
    }
}
