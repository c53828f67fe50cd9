package dev.ebb.tools.recovery;

import dev.ebb.base.io.Disk;
import dev.ebb.base.io.WritableFile;
import dev.ebb.server.host.DataFolder;
import dev.ebb.server.host.FileErrors;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Objects;

/** Where a copy goes. It holds nothing beforehand, so no file can be overwritten. */
final class NewFolder {
    private final Path path;
    private final Disk disk;

    /** Checks the place, and leaves it as it is. */
    NewFolder(Path given) throws IOException {
        path = given.toAbsolutePath();
        disk = DataFolder.at(path);
        if (disk.exists(Disk.ROOT) && !disk.list(Disk.ROOT).isEmpty()) {
            throw new IOException(path + " is not empty. Name a new folder for the copy");
        }
    }

    Path path() {
        return path;
    }

    Disk disk() {
        return disk;
    }

    void create() throws IOException {
        disk.createFolder(Disk.ROOT);
        disk.syncFolder(Path.of(".."));
    }

    /** Copies the start of a file. It gets its name only once it is whole. */
    void copy(Disk source, Path file, long bytes) throws IOException {
        Path temporary = file.resolveSibling("temp-" + file.getFileName());
        disk.createFolder(Objects.requireNonNullElse(file.getParent(), Disk.ROOT));
        try (InputStream original = source.read(file);
                WritableFile copy = disk.create(temporary)) {
            byte[] chunk = new byte[64 * 1024];
            for (long left = bytes; left > 0; ) {
                int count = original.read(chunk, 0, (int) Math.min(left, chunk.length));
                if (count < 0) {
                    throw new IOException("it shrank while it was being read");
                }
                copy.write(chunk, 0, count);
                left -= count;
            }
            copy.sync();
        } catch (IOException e) {
            disk.delete(temporary);
            throw FileErrors.explain("can't copy " + source.describe(file) + " to " + path, e);
        }
        disk.publish(temporary, file);
        disk.syncFolder(Disk.ROOT);
    }
}
