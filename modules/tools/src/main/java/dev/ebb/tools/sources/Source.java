package dev.ebb.tools.sources;

import dev.ebb.base.io.Disk;
import dev.ebb.consensus.storage.Audit;
import dev.ebb.consensus.storage.RaftFolder;
import dev.ebb.server.host.DataFolder;
import dev.ebb.server.host.FileErrors;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The files that hold one data set: an RDB file, an AOF, or the folder of a member of a consensus group.
 *
 * @param folder where {@code dir} would point for a server on these files. The other paths start from it.
 * @param entry the file that a server opens first: a manifest, or the only one; or the member's folder
 * @param files those with data, in the order that they load
 * @param fault why the manifest cannot be used, in which case there are no files; or null
 * @param cuts for the files of a kept generation that are not to be read whole, how many bytes count
 */
public record Source(
        Format format,
        Path folder,
        Path entry,
        List<Path> files,
        @Nullable String fault,
        Map<Path, Long> cuts) {
    public enum Format {
        RDB,
        AOF,
        CONSENSUS
    }

    Source(Format format, Path folder, Path entry, List<Path> files) {
        this(format, folder, entry, files, null, Map.of());
    }

    public Path path() {
        return folder.resolve(entry);
    }

    public boolean hasManifest() {
        return !files.contains(entry);
    }

    public Audit audit() throws IOException {
        try {
            return new Audit(RaftFolder.at(path()).orElseThrow(() -> new NoSuchFileException(path().toString())));
        } catch (FileSystemException e) {
            throw FileErrors.explain("can't read " + e.getFile(), e);
        }
    }

    public Disk disk() {
        return DataFolder.at(folder);
    }
}
