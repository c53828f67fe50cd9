package dev.ebb.tools.recovery;

import dev.ebb.server.offline.OfflineStore;
import dev.ebb.sharding.backups.OfflineShard;
import dev.ebb.tools.sources.DataSet;
import dev.ebb.tools.sources.FileKeys;
import dev.ebb.tools.sources.Progress;
import dev.ebb.tools.sources.Replay;
import dev.ebb.tools.sources.Source;
import dev.ebb.tools.sources.StopPoint;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A source's keys, or chosen ones, written as a new RDB file.
 *
 * <p>A file that is made from a log names no replication stream, so no replica can go on from the history that was
 * given up. If it has all of a member's keys, then the users, scripts and shared settings go in its header, from which
 * a new group takes them. So does a shard's record.
 *
 * @param dataTime the time of the last change that it holds, or null if the log doesn't say
 * @param endsBeforeFlush whether it stopped at a flush, which it leaves out
 * @param whyIncomplete why a member's folder may have ended the data early, or null
 */
public record Restore(
        Path file,
        long keys,
        @Nullable Instant dataTime,
        boolean endsBeforeFlush,
        @Nullable String whyIncomplete,
        boolean isOfMember,
        boolean isOfShard) {
    private static final String FILE_NAME = "dump.rdb";

    /** @param target a new or empty folder */
    public static Restore of(DataSet source, KeyPatterns chosen, Path target, Progress progress) throws IOException {
        Source whole = source instanceof FileKeys file && chosen.isEverything() ? file.source() : null;
        if (whole != null && whole.format() != Source.Format.RDB) {
            return ofLog(whole, ((FileKeys) source).stop(), target, progress);
        }
        try (StagedFiles staged = new StagedFiles(target)) {
            Path temporary = staged.add();
            long keys = whole == null
                    ? KeysFile.write(source, chosen, temporary, progress)
                    : copy(source, whole.path(), temporary, progress);
            Path file = temporary.resolveSibling(FILE_NAME);
            staged.publish(Map.of(temporary, file));
            return new Restore(file, keys, null, false, null, false, false);
        }
    }

    /** Verifies an RDB file and copies it as it is, which keeps all that its header holds. Returns its count of keys. */
    private static long copy(DataSet source, Path original, Path copy, Progress progress) throws IOException {
        long[] keys = {0};
        source.forEachKey((database, value) -> keys[0]++, progress);
        try (FileChannel channel = FileChannel.open(copy, StandardOpenOption.WRITE)) {
            Files.copy(original, Channels.newOutputStream(channel));
            channel.force(true);
        }
        return keys[0];
    }

    private static Restore ofLog(Source source, StopPoint stop, Path target, Progress progress) throws IOException {
        NewFolder folder = new NewFolder(target);
        try (OfflineStore store = new OfflineStore(folder.disk())) {
            OfflineShard shard = new OfflineShard(store);
            Replay replay = Replay.upTo(stop, source, store, shard, progress);
            folder.create();
            shard.dropLeftovers();
            Path file = folder.path().resolve(store.save(replay.state()));
            // Only the keys that the shard owns are counted.
            shard.dropHiddenKeys();
            return new Restore(
                    file,
                    store.keyspace().size(),
                    replay.dataTime(),
                    replay.hasStoppedAtFlush(),
                    replay.whyIncomplete(),
                    source.format() == Source.Format.CONSENSUS,
                    shard.record() != null);
        }
    }
}
