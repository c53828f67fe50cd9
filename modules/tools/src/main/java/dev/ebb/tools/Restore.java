package dev.ebb.tools;

import static java.util.Objects.requireNonNullElse;

import dev.ebb.aof.recovery.BrokenAofException;
import dev.ebb.consensus.storage.Audit;
import dev.ebb.server.offline.OfflineStore;
import dev.ebb.sharding.backups.OfflineShard;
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
            Audit audit = source.format() == Source.Format.CONSENSUS ? source.audit() : null;
            OfflineShard shard = new OfflineShard(store);
            Replay replay =
                    audit == null ? new Replay(store, source, stop) : new Replay(store, source, audit, shard, stop);
            try {
                replay.run();
            } catch (BrokenAofException e) {
                if (!e.isTornTail() && !replay.isPastMoment()) {
                    throw e;
                }
            }
            if (audit != null && audit.end() == null) {
                throw new IOException(requireNonNullElse(audit.whyIncomplete(), source.path() + " is empty")
                        + ". It has no data to restore, so nothing was written");
            }
            String whyIncomplete = audit == null || replay.hasStopped() ? null : audit.whyIncomplete();
            requireReached(stop, replay, source);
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
                    whyIncomplete,
                    shard.record() != null);
        }
    }

    private static void requireReached(StopPoint stop, Replay replay, Source source) throws IOException {
        if (stop.isFlush() && !replay.hasStoppedAtFlush()) {
            throw new IOException(source.path() + " has no flush number " + stop.beforeFlush() + ": its log has "
                    + replay.flushCount());
        }
        if (!stop.isMoment()) {
            return;
        }
        boolean isAof = source.format() == Source.Format.AOF;
        Instant dataTime = replay.dataTime();
        if (dataTime == null) {
            throw new IOException(source.path() + " has no times for the commands around " + stop.until() + ". "
                    + (isAof
                            ? "Redis records them only under `aof-timestamp-enabled yes`"
                            : "A leader of release 0.1.0 records none")
                    + ". To undo a flush, give its number to --before-flush");
        }
        if (dataTime.isAfter(stop.until())) {
            throw new IOException(source.path() + " begins at " + dataTime + ", so it can't show the data as of "
                    + stop.until() + ". That takes a backup from before it was last "
                    + (isAof ? "rewritten" : "compacted"));
        }
    }
}
