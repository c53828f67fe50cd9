package dev.ebb.consensus.storage;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finishes or undoes what a crash has interrupted, in a folder that has passed its audit. Ratis would refuse to start
 * on some of those states, and would fail at its next append on others. Each step leaves the folder sound.
 */
final class CrashRepair {
    private static final Logger LOG = LoggerFactory.getLogger(CrashRepair.class);

    private CrashRepair() {}

    static void run(RaftFolder folder, Audit audit) throws IOException {
        if (audit.tornWrite() != null) {
            LOG.warn("{}. Dropping that last write", audit.tornWrite());
        }
        if (audit.watermark().committedIndex() > audit.log().lastIndex()) {
            LOG.warn(
                    "The torn entry {} had committed, so the disk has lost what it had synced. Check the disk",
                    audit.watermark().committedIndex());
            audit.watermark().withCommitted(audit.log().lastIndex()).write(folder);
            FileTrees.sync(folder.watermark());
        }
        repairSnapshots(folder, audit.snapshot());
        repairLog(folder, audit.log().extents());
    }

    private static void repairSnapshots(RaftFolder folder, @Nullable StoredSnapshot kept) throws IOException {
        if (kept != null && Files.notExists(folder.snapshotFolder())) {
            FileTrees.move(requireNonNull(kept.path().getParent()), folder.snapshotFolder());
        }
        Files.createDirectories(folder.snapshotFolder());
        FileTrees.sync(folder.root());
        FileTrees.sync(folder.snapshotFolder());
        List<Path> leftovers = new ArrayList<>(folder.displacedSnapshotFolders());
        leftovers.addAll(folder.transfers());
        for (StoredSnapshot snapshot : folder.snapshots()) {
            if (kept == null || snapshot.index() != kept.index()) {
                leftovers.addAll(List.of(snapshot.path(), snapshot.digestFile()));
            }
        }
        for (Path path : leftovers) {
            FileTrees.delete(path);
        }
    }

    private static void repairLog(RaftFolder folder, List<LogSurvey.Extent> extents) throws IOException {
        List<SegmentFile> unused = new ArrayList<>(folder.segments());
        for (int i = 0; i < extents.size(); i++) {
            LogSurvey.Extent extent = extents.get(i);
            SegmentFile segment = extent.segment();
            unused.remove(segment);
            try (RandomAccessFile file = new RandomAccessFile(segment.path().toFile(), "rw")) {
                file.setLength(extent.bytes());
            }
            // After a kill, entries may be in the page cache alone, and Ratis will count them as durable.
            FileTrees.sync(segment.path());
            boolean staysOpen = segment.isOpen() && i == extents.size() - 1;
            if (!staysOpen && segment.lastIndex() != extent.lastIndex()) {
                FileTrees.move(segment.path(), segment.closedAt(extent.lastIndex()));
            }
        }
        for (SegmentFile segment : unused) {
            Files.delete(segment.path());
        }
        FileTrees.sync(folder.logFolder());
    }
}
