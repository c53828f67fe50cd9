package dev.ebb.tools.sources;

import dev.ebb.aof.format.Manifest;
import dev.ebb.consensus.storage.Quarantine;
import dev.ebb.consensus.storage.RaftFolder;
import dev.ebb.rdb.RdbLoad;
import dev.ebb.server.host.DataFolder;
import dev.ebb.server.host.FileErrors;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** Finds the data sets that a person means by a path. */
public final class Sources {
    private static final String MANIFEST = ".manifest";
    private static final String RDB = ".rdb";
    private static final String AOF = ".aof";

    private static final List<String> ARCHIVES = List.of(".gz", ".tgz", ".bz2", ".xz", ".zst", ".zip", ".tar");

    /** A node's folder may lie in a folder for its shard. */
    private static final int MAX_NODE_DEPTH = 2;

    private Sources() {}

    /** Returns at least one data set. A server's folder may have several. */
    public static List<Source> at(Path given) throws IOException {
        if (Files.exists(given) && !Files.isDirectory(given) && !Files.isRegularFile(given)) {
            // A source is opened more than once, and its size must be known.
            throw new IOException(given + " is a pipe or a device. Save its contents in a file first");
        }
        try {
            Path path = given.toRealPath();
            List<Source> found = Files.isDirectory(path) ? inFolder(path) : List.of(ofFile(path));
            if (found.isEmpty()) {
                throw new IOException(path + " holds no RDB file and no AOF, and no log of a consensus group");
            }
            return found;
        } catch (FileSystemException e) {
            throw FileErrors.explain("can't read " + e.getFile(), e);
        }
    }

    /** The folders with data inside a folder that has none of its own, such as that of a local cluster. */
    public static List<Path> nodeFoldersIn(Path given) throws IOException {
        try {
            return Files.isDirectory(given) && inFolder(given.toRealPath()).isEmpty()
                    ? foldersWithData(given.toRealPath(), MAX_NODE_DEPTH)
                    : List.of();
        } catch (FileSystemException e) {
            throw FileErrors.explain("can't read " + e.getFile(), e);
        }
    }

    /** What servers would load from there: a member's log, or else the AOFs, or else the RDB files. */
    static List<Source> loadedAt(Path given, StopPoint stop) throws IOException {
        List<Source> all = at(given);
        List<Source> aofs = ofFormat(Source.Format.AOF, all);
        if (aofs.size() > 1 && ofFormat(Source.Format.CONSENSUS, all).isEmpty()) {
            for (Source aof : aofs) {
                requireSoundManifest(aof);
            }
            return aofs;
        }
        return stop.equals(StopPoint.END) && all.equals(ofFormat(Source.Format.RDB, all))
                ? all
                : List.of(onlyLogAt(given));
    }

    public static Source onlyAofAt(Path given) throws IOException {
        List<Source> all = at(given);
        if (ofFormat(Source.Format.AOF, all).isEmpty()
                && !ofFormat(Source.Format.CONSENSUS, all).isEmpty()) {
            throw new IOException(given + " holds no AOF. `ebb restore` copies a member's data as far as it is sound");
        }
        return theOnly("AOFs", ofFormat(Source.Format.AOF, all), given);
    }

    /** A member's folder goes before an AOF beside it, which can only be from before the group. */
    public static Source onlyLogAt(Path given) throws IOException {
        List<Source> all = at(given);
        List<Source> members = ofFormat(Source.Format.CONSENSUS, all);
        return members.isEmpty()
                ? theOnly("AOFs", ofFormat(Source.Format.AOF, all), given)
                : theOnly("logs of a member", members, given);
    }

    private static List<Source> ofFormat(Source.Format format, List<Source> all) {
        return all.stream().filter(source -> source.format() == format).toList();
    }

    private static Source theOnly(String kind, List<Source> logs, Path given) throws IOException {
        if (logs.isEmpty()) {
            throw new IOException("there is no AOF at " + given + ". An RDB file has no history, and can't be cut");
        }
        if (logs.size() > 1) {
            throw new IOException(given + " holds several " + kind + ". Name one of "
                    + logs.stream().map(Source::path).toList());
        }
        requireSoundManifest(logs.get(0));
        return logs.get(0);
    }

    private static void requireSoundManifest(Source log) throws IOException {
        if (log.fault() != null) {
            throw new IOException(log.fault());
        }
    }

    private static List<Path> foldersWithData(Path folder, int depth) throws IOException {
        List<Path> found = new ArrayList<>();
        for (Path entry : entriesOf(folder)) {
            if (Files.isDirectory(entry) && Files.isReadable(entry)) {
                if (!inFolder(entry).isEmpty()) {
                    found.add(entry);
                } else if (depth > 1) {
                    found.addAll(foldersWithData(entry, depth - 1));
                }
            }
        }
        return found;
    }

    /** A {@code dir} means the log that is in use. Until its node has rejoined, those that were set aside may hold more. */
    private static List<Source> membersIn(Path dir) throws IOException {
        Path inUse = dir.resolve("consensus");
        boolean isMember = RaftFolder.at(inUse).filter(log -> !log.isJoining()).isPresent();
        List<Path> setAside = isMember ? List.of() : new Quarantine(dir).folders();
        return Stream.concat(Stream.of(inUse), setAside.stream())
                .filter(folder -> RaftFolder.at(folder).isPresent())
                .map(Sources::ofMember)
                .toList();
    }

    private static Source ofMember(Path folder) {
        Path name = parentOf(folder).relativize(folder);
        return new Source(Source.Format.CONSENSUS, parentOf(folder), name, List.of(name));
    }

    private static List<Source> inFolder(Path folder) throws IOException {
        if (RaftFolder.at(folder).isPresent()) {
            return List.of(ofMember(folder));
        }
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
        found.addAll(0, membersIn(folder));
        return found;
    }

    /** An increment means nothing without the files before it, so it stands for its whole AOF. */
    private static Source ofFile(Path file) throws IOException {
        if (isNamed(file, MANIFEST)) {
            return ofManifest(file);
        }
        if (ARCHIVES.stream().anyMatch(suffix -> isNamed(file, suffix))) {
            // It would be read as an AOF, and a sound backup would be called damaged.
            throw new IOException(file + " is named as a compressed file or an archive. Unpack it first");
        }
        if (!isNamed(file, RDB)) {
            for (Source aof : listedIn(parentOf(file))) {
                Path name = aof.folder().relativize(file);
                if (aof.fault() != null
                        || aof.files().contains(name)
                        || AofHistory.of(aof).keeps(name)) {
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
        List<String> names;
        try {
            names = Manifest.read(DataFolder.at(folder), entry).files();
        } catch (FileNotFoundException e) {
            throw e;
        } catch (IOException e) {
            return new Source(Source.Format.AOF, folder, entry, List.of(), e.getMessage(), Map.of());
        }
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
