package dev.ebb.aof.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ebb.base.io.Disk;
import dev.ebb.base.io.WritableFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The AOF's files. Each rewrite makes a <em>generation</em> of them under a new number: first a proposed manifest, then
 * an increment and a base. Renaming the proposal to the manifest commits the generation in one step, so a proposal
 * that is still there marks files that never counted.
 */
public final class AofFolder {
    public static final String DEFAULT_FOLDER_NAME = "appendonlydir";
    public static final String DEFAULT_NAME = "appendonly.aof";

    private static final String TEMPORARY = "temp-";

    /** The generation of a file that is not named as one of these. */
    static final long FOREIGN = -1;

    private final Disk disk;
    private final Path folder;
    private final String name;
    private final Pattern numbered;

    public AofFolder(Disk disk, String folderName, String name) {
        this.disk = disk;
        this.name = name;
        folder = Path.of(folderName);
        numbered = Pattern.compile("(?:" + TEMPORARY + ")?" + Pattern.quote(name)
                + "\\.(\\d{1,18})\\.(?:base\\.rdb|base\\.aof|incr\\.aof|manifest|history)");
    }

    /** Where Redis kept the whole AOF before version 7. */
    public Path singleFile() {
        return Path.of(name);
    }

    public Path resolve(String fileName) {
        return folder.resolve(fileName);
    }

    public Path base(long generation) {
        return resolve(baseName(generation));
    }

    public HistoryFiles history() {
        return new HistoryFiles(disk, this);
    }

    /** Keeps other servers from these files. */
    public void claim() throws IOException {
        disk.claim(manifest());
    }

    /** Null if no generation was ever committed. */
    public @Nullable Manifest readManifest() throws IOException {
        if (!disk.exists(manifest())) {
            requireNoOrphan();
            return null;
        }
        return Manifest.read(disk, manifest());
    }

    /** The highest number among the files, committed or not. It is zero if there are none. */
    public long highestGeneration() throws IOException {
        return files().stream().mapToLong(this::generationOf).reduce(0, Math::max);
    }

    /** Starts a generation, and returns its empty increment. */
    public WritableFile propose(long generation) throws IOException {
        disk.createFolder(folder);
        byte[] text = Manifest.format(baseName(generation), incrementName(generation), generation)
                .getBytes(UTF_8);
        try (WritableFile file = disk.create(proposal(generation))) {
            file.write(text, 0, text.length);
        }
        return disk.create(resolve(incrementName(generation)));
    }

    /** Makes a generation the AOF. Its base and its increment must have been synced. */
    public void commit(long generation) throws IOException {
        try (WritableFile file = disk.append(proposal(generation))) {
            file.sync();
        }
        syncNames();
        disk.publish(proposal(generation), manifest());
    }

    public void syncNames() throws IOException {
        disk.syncFolder(folder);
        disk.syncFolder(Disk.ROOT);
    }

    /** Removes a generation, unless it was committed. */
    public void discard(long generation) throws IOException {
        if (disk.exists(proposal(generation))) {
            disk.delete(resolve(TEMPORARY + baseName(generation)));
            disk.delete(base(generation));
            disk.delete(resolve(incrementName(generation)));
            disk.delete(listing(generation));
            disk.delete(proposal(generation));
        }
    }

    /** Removes what rewrites left behind when their process ended, but nothing that the manifest lists. */
    public void discardUnfinished() throws IOException {
        Manifest current = readManifest();
        for (Path file : files()) {
            long generation = generationOf(file);
            // If Redis has run here since, it may have committed files under the same number. They must stay.
            if (current != null && current.files().stream().anyMatch(n -> generationOf(Path.of(n)) == generation)) {
                disk.delete(proposal(generation));
            } else {
                discard(generation);
            }
        }
    }

    /** Removes all that a committed generation has replaced, except for the generations that are to be kept. */
    public void removeBefore(long generation, List<KeptGeneration> kept) throws IOException {
        Set<Path> spared = new HashSet<>();
        for (KeptGeneration each : kept) {
            spared.add(each.listing());
            spared.addAll(each.files());
        }
        for (Path file : files()) {
            boolean isReplaced = generationOf(file) != FOREIGN && generationOf(file) < generation;
            if ((isReplaced || file.equals(listing(generation))) && !spared.contains(file)) {
                disk.delete(file);
            }
        }
    }

    List<Path> liveFiles() throws IOException {
        return Manifest.read(disk, manifest()).files().stream()
                .map(this::resolve)
                .toList();
    }

    Path listing(long successor) {
        return resolve(name + "." + successor + ".history");
    }

    /** Refuses files that have lost their manifest. A server that ignored them would delete them at its next rewrite. */
    private void requireNoOrphan() throws IOException {
        for (Path file : files()) {
            long generation = generationOf(file);
            if (generation != FOREIGN && !disk.exists(proposal(generation))) {
                throw new IOException(disk.describe(manifest()) + " is missing, though " + file.getFileName()
                        + " is there. Put the manifest back, or move the folder away to start without it");
            }
        }
    }

    List<Path> files() throws IOException {
        return disk.exists(folder) ? disk.list(folder) : List.of();
    }

    long generationOf(Path file) {
        String fileName = String.valueOf(file.getFileName());
        Matcher parts = numbered.matcher(fileName);
        if (parts.matches()) {
            return Long.parseLong(parts.group(1));
        }
        // Redis moves a single file into the folder, as the first base.
        return fileName.equals(name) ? 0 : FOREIGN;
    }

    Path manifest() {
        return resolve(name + ".manifest");
    }

    private Path proposal(long generation) {
        return resolve(TEMPORARY + name + "." + generation + ".manifest");
    }

    private String baseName(long generation) {
        return name + "." + generation + ".base.rdb";
    }

    private String incrementName(long generation) {
        return name + "." + generation + ".incr.aof";
    }
}
