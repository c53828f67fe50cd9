package dev.ebb.tools;

import dev.ebb.aof.recovery.BrokenAofException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;

/**
 * The data of an AOF as of a moment, written as an RDB file. That file names no replication stream, so no replica can
 * go on from the history that was given up.
 *
 * @param dataTime the time of the last change that it holds
 * @param endsBeforeFlush whether the moment was that of a flush, which it leaves out
 */
public record Restore(Path file, long keys, Instant dataTime, boolean endsBeforeFlush) {

    public static Restore of(Source aof, Instant until, Path target) throws IOException {
        NewFolder folder = new NewFolder(target);
        try (OfflineStore store = new OfflineStore(folder.disk())) {
            Replay replay = new Replay(store, aof, until);
            try {
                replay.run();
            } catch (BrokenAofException e) {
                if (!e.isTornTail() && !replay.isPastMoment()) {
                    throw e;
                }
            }
            Instant dataTime = replay.dataTime();
            if (dataTime == null) {
                throw new IOException(aof.path() + " has no times for the commands around " + until
                        + ". Redis records them only under `aof-timestamp-enabled yes`");
            }
            if (dataTime.isAfter(until)) {
                throw new IOException(aof.path() + " begins at " + dataTime + ", so it can't show the data as of "
                        + until + ". That takes a backup from before it was last rewritten");
            }
            folder.create();
            Path file = folder.path().resolve(store.save());
            return new Restore(file, store.keyspace().size(), dataTime, replay.hasStoppedAtFlush());
        }
    }
}
