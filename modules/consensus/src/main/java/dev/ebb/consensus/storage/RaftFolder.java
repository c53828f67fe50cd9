package dev.ebb.consensus.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * The folder in which Ratis keeps a group. It lies in {@code consensus}, unless it has been set aside.
 *
 * <pre>
 * current/raft-meta              the term, and the vote in it
 * current/raft-meta.conf         the last list of members that was applied
 * current/log_0-41               a closed segment of the log
 * current/log_inprogress_42      the open segment
 * sm/snapshot.3_40               an RDB file that stands for the log up to entry 40, which is of term 3
 * sm/snapshot.3_40.md5           its digest
 * sm.tmp*&#47;                       the old sm, while a snapshot from the leader takes its place
 * tmp/*&#47;                         snapshots that are arriving
 * watermark                      Ebb's own: see {@link Watermark}
 * </pre>
 */
public record RaftFolder(Path root) {
    /** Every group has this id, which names the folder. */
    public static final UUID GROUP = UUID.nameUUIDFromBytes("ebb".getBytes(UTF_8));

    static RaftFolder in(Path consensus) {
        return new RaftFolder(consensus.resolve(GROUP.toString()));
    }

    /** Finds the files at a path, which may be a {@code consensus} folder or one that was set aside. */
    public static Optional<RaftFolder> at(Path path) {
        return Stream.of(in(path), new RaftFolder(path))
                .filter(folder -> Files.exists(folder.vote()) || Files.isDirectory(folder.snapshotFolder()))
                .findFirst();
    }

    /** Whether its node has yet to become a member, and so may have only a part of the group's data, or none. */
    public boolean isJoining() {
        return Files.exists(joiningMarker());
    }

    Path logFolder() {
        return root.resolve("current");
    }

    Path vote() {
        return logFolder().resolve("raft-meta");
    }

    Path memberList() {
        return logFolder().resolve("raft-meta.conf");
    }

    Path snapshotFolder() {
        return root.resolve("sm");
    }

    Path watermark() {
        return root.resolve("watermark");
    }

    /** A file that exists from this node's removal until it is a member again. */
    Path joiningMarker() {
        return root.resolveSibling("joining");
    }

    /** The oldest first. */
    List<SegmentFile> segments() throws IOException {
        return FileTrees.list(logFolder()).stream()
                .flatMap(file -> SegmentFile.named(file).stream())
                .sorted(Comparator.comparingLong(SegmentFile::firstIndex))
                .toList();
    }

    /** The oldest first, wherever an unfinished installation has left them. */
    List<StoredSnapshot> snapshots() throws IOException {
        List<StoredSnapshot> found = new ArrayList<>();
        for (Path folder : Files.exists(snapshotFolder()) ? List.of(snapshotFolder()) : displacedSnapshotFolders()) {
            FileTrees.list(folder).forEach(file -> StoredSnapshot.named(file).ifPresent(found::add));
        }
        found.sort(Comparator.comparingLong(StoredSnapshot::index));
        return found;
    }

    List<Path> displacedSnapshotFolders() throws IOException {
        return FileTrees.list(root).stream()
                .filter(path -> FileTrees.nameOf(path).startsWith("sm.tmp"))
                .toList();
    }

    /** A folder for each try of a leader to send its snapshot. */
    List<Path> transfers() throws IOException {
        return FileTrees.list(root.resolve("tmp"));
    }
}
