package dev.ebb.tools;

import dev.ebb.aof.format.Manifest;
import dev.ebb.rdb.RdbLoad;
import dev.ebb.server.host.DataFolder;
import dev.ebb.server.host.FileErrors;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Finds the data sets that a person means by a path. */
public final class Sources {
    private static final String MANIFEST = ".manifest";
    private static final String RDB = ".rdb";
    private static final String AOF = ".aof";

    private Sources() {}

    /** Returns at least one data set. A server's folder may have several. */
    public static List<Source> at(Path given) throws IOException {
        try {
            Path path = given.toRealPath();
            List<Source> found = Files.isDirectory(path) ? inFolder(path) : List.of(ofFile(path));
            if (found.isEmpty()) {
                throw new IOException(path + " holds no RDB file and no AOF");
            }
            return found;
        } catch (FileSystemException e) {
            throw FileErrors.explain("can't read " + e.getFile(), e);
        }
    }

    public static Source onlyAofAt(Path given) throws IOException {
        List<Source> aofs = at(given).stream()
                .filter(source -> source.format() == Source.Format.AOF)
                .toList();
        if (aofs.isEmpty()) {
            throw new IOException("there is no AOF at " + given + ". An RDB file has no history, and can't be cut");
        }
        if (aofs.size() > 1) {
            throw new IOException(given + " holds several AOFs. Name one of "
                    + aofs.stream().map(Source::path).toList());
        }
        return aofs.get(0);
    }

    private static List<Source> inFolder(Path folder) throws IOException {
        List<Source> found = listedIn(folder);
        if (!found.isEmpty()) {
            return found;
        }
        List<Path> entries = entriesOf(folder);
        for (Path entry : entries) {
            if (Files.isDirectory(entry) && Files.isReadable(entry)) {
                requireManifest(entry);
                found.addAll(listedIn(entry));
            }
        }
        requireManifest(folder);
        // A server no longer reads the single file from which it has built a folder.
        boolean hasAof = !found.isEmpty();
        for (Path entry : entries) {
            if (Files.isRegularFile(entry) && (isNamed(entry, RDB) || (isNamed(entry, AOF) && !hasAof))) {
                found.add(alone(entry));
            }
        }
        return found;
    }

    /** An increment means nothing without the files before it, so it stands for its whole AOF. */
    private static Source ofFile(Path file) throws IOException {
        if (isNamed(file, MANIFEST)) {
            return ofManifest(file);
        }
        if (!isNamed(file, RDB)) {
            for (Source aof : listedIn(parentOf(file))) {
                if (aof.files().contains(aof.folder().relativize(file))) {
                    return aof;
                }
            }
        }
        return alone(file);
    }

    private static Source alone(Path file) throws IOException {
        Path folder = parentOf(file);
        Path name = folder.relativize(file);
        boolean isRdb =
                isNamed(file, RDB) || (!name.toString().contains(AOF) && RdbLoad.starts(DataFolder.at(folder), name));
        return new Source(isRdb ? Source.Format.RDB : Source.Format.AOF, folder, name, List.of(name));
    }

    private static List<Source> listedIn(Path folder) throws IOException {
        List<Source> found = new ArrayList<>();
        for (Path entry : entriesOf(folder)) {
            if (isNamed(entry, MANIFEST)) {
                found.add(ofManifest(entry));
            }
        }
        return found;
    }

    private static Source ofManifest(Path file) throws IOException {
        Path folder = parentOf(parentOf(file));
        Path entry = folder.relativize(file);
        List<String> names = Manifest.read(DataFolder.at(folder), entry).files();
        return new Source(
                Source.Format.AOF,
                folder,
                entry,
                names.stream().map(entry::resolveSibling).toList());
    }

    /** Refuses an AOF's parts without their manifest, since each would look like a whole data set. */
    private static void requireManifest(Path folder) throws IOException {
        List<Path> entries = entriesOf(folder);
        if (entries.stream().anyMatch(entry -> isNamed(entry, ".incr" + AOF))
                && entries.stream().noneMatch(entry -> isNamed(entry, MANIFEST))) {
            throw new IOException(folder + " holds parts of an AOF, but no manifest that lists them");
        }
    }

    /** Lists a folder, without the temporary files of a running or a killed server. */
    private static List<Path> entriesOf(Path folder) throws IOException {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.filter(entry -> !String.valueOf(entry.getFileName()).startsWith("temp-"))
                    .sorted()
                    .toList();
        }
    }

    private static boolean isNamed(Path file, String suffix) {
        return file.toString().endsWith(suffix);
    }

    private static Path parentOf(Path path) {
        return Objects.requireNonNullElse(path.getParent(), path);
    }
}
