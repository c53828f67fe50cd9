package dev.ebb.tools;

import dev.ebb.base.io.Disk;
import dev.ebb.server.host.DataFolder;
import java.nio.file.Path;
import java.util.List;

/**
 * The files that hold one data set: an RDB file, or an AOF.
 *
 * @param folder where {@code dir} would point for a server on these files. The other paths start from it.
 * @param entry the file that a server opens first: a manifest, or the only one
 * @param files those with data, in the order that they load
 */
public record Source(Format format, Path folder, Path entry, List<Path> files) {
    public enum Format {
        RDB,
        AOF
    }

    public Path path() {
        return folder.resolve(entry);
    }

    boolean hasManifest() {
        return !files.contains(entry);
    }

    Disk disk() {
        return DataFolder.at(folder);
    }
}
