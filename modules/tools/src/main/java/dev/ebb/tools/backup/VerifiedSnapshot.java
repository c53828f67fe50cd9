package dev.ebb.tools.backup;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.io.Disk;
import dev.ebb.base.slots.HashSlots;
import dev.ebb.base.slots.SlotSet;
import dev.ebb.client.HostPort;
import dev.ebb.rdb.SnapshotTime;
import dev.ebb.rdb.format.UnsupportedDataException;
import dev.ebb.server.host.DataFolder;
import dev.ebb.server.offline.OfflineStore;
import dev.ebb.sharding.backups.OfflineShard;
import dev.ebb.sharding.state.ShardRecord;
import dev.ebb.tools.recovery.RdbChecksum;
import dev.ebb.tools.sources.Progress;
import dev.ebb.tools.sources.RdbScan;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.time.Instant;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot that has been read back from its file, one value at a time, and found whole.
 *
 * @param keys as far as Ebb could read
 * @param usedSlots those of its keys
 * @param shard the record of a shard of Ebb, or null
 * @param unsupported what it holds that Ebb cannot load, or null
 * @param hasChecksum false for a Redis with {@code rdbchecksum no}
 */
public record VerifiedSnapshot(
        HostPort node,
        Path file,
        long bytes,
        long keys,
        SlotSet usedSlots,
        @Nullable Instant time,
        @Nullable ShardRecord shard,
        @Nullable String unsupported,
        boolean hasChecksum) {

    static VerifiedSnapshot of(HostPort node, Path file, Progress progress) throws IOException {
        String step = "Verifying the snapshot of " + node;
        Disk disk = DataFolder.at(requireNonNull(file.getParent()));
        BitSet slots = new BitSet();
        try (OfflineStore store = new OfflineStore(disk);
                RandomAccessFile raw = new RandomAccessFile(file.toFile(), "r")) {
            RdbScan scan = new RdbScan(store, disk, file, (database, value) -> slots.set(HashSlots.of(value.key())));
            long bytes = scan.totalBytes();
            String unsupported = null;
            try {
                scan.run(step, progress);
            } catch (UnsupportedDataException e) {
                // A load takes the header of a newer version at its word.
                requireChecksum(raw, done -> progress.report(step, done, bytes));
                unsupported = e.problem();
            }
            OfflineShard shard = new OfflineShard(store);
            shard.state().readFrom(scan.header());
            return new VerifiedSnapshot(
                    node,
                    file,
                    bytes,
                    scan.keys(),
                    SlotSet.matching(slots::get),
                    SnapshotTime.read(scan.header()),
                    shard.record(),
                    unsupported,
                    RdbChecksum.storedIn(raw) != 0);
        } catch (IOException e) {
            throw new IOException("the snapshot of " + node + " could not be verified: " + e.getMessage(), e);
        }
    }

    /** Empty unless the snapshots are of a cluster of Ebb. */
    static List<ShardRecord> shardsOf(List<VerifiedSnapshot> snapshots) {
        return snapshots.stream()
                .map(VerifiedSnapshot::shard)
                .filter(Objects::nonNull)
                .toList();
    }

    VerifiedSnapshot renamed(String name) {
        return new VerifiedSnapshot(
                node, file.resolveSibling(name), bytes, keys, usedSlots, time, shard, unsupported, hasChecksum);
    }

    private static void requireChecksum(RandomAccessFile file, LongConsumer progress) throws IOException {
        long stored = RdbChecksum.storedIn(file);
        if (stored != 0 && stored != RdbChecksum.of(file, file.length() - Long.BYTES, progress)) {
            throw new IOException("its checksum is wrong");
        }
    }
}
