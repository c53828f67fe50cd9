package dev.ebb.tools.recovery;

import dev.ebb.server.offline.OfflineStore;
import dev.ebb.sharding.backups.OfflineShard;
import dev.ebb.tools.sources.Progress;
import dev.ebb.tools.sources.Replay;
import dev.ebb.tools.sources.Source;
import dev.ebb.tools.sources.StopPoint;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The data of an AOF or of a member's folder as of some point, written as an RDB file. That file names no replication
 * stream, so no replica can go on from the history that was given up. A member's users, scripts and shared settings go
 * in its header, from which a new group takes them. So does a shard's record.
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
        boolean isOfShard) {
    public static Restore of(Source source, StopPoint stop, Path target) throws IOException {
        NewFolder folder = new NewFolder(target);
        try (OfflineStore store = new OfflineStore(folder.disk())) {
            OfflineShard shard = new OfflineShard(store);
            Replay replay = Replay.upTo(stop, source, store, shard, Progress.UNSEEN);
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
                    shard.record() != null);
        }
    }
}
