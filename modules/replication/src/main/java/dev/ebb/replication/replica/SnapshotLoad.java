package dev.ebb.replication.replica;

import dev.ebb.keyspace.Keyspace;
import dev.ebb.rdb.RdbLoad;
import dev.ebb.rdb.SavedPosition;
import dev.ebb.replication.history.ReplicationHistory;
import dev.ebb.replication.history.StreamPosition;
import dev.ebb.replication.setup.SyncFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Replaces the data with a snapshot that has arrived whole. The old data goes only once the header has proved readable.
 * If the rest proves unreadable, the server is left empty and its files as they were.
 *
 * <p>A load goes on even if its link breaks, so that the next link can resume with a partial sync.
 */
final class SnapshotLoad {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotLoad.class);

    private final Keyspace keyspace;
    private final ReplicationHistory history;
    private final SyncFiles files;
    private final StreamFollower follower;
    private final Upstream.Observer observer;
    private boolean dataDropped;
    private int streamDatabase;

    SnapshotLoad(
            Keyspace keyspace,
            ReplicationHistory history,
            SyncFiles files,
            StreamFollower follower,
            Upstream.Observer observer) {
        this.keyspace = keyspace;
        this.history = history;
        this.files = files;
        this.follower = follower;
        this.observer = observer;
    }

    void start(Path file, StreamPosition position, Consumer<@Nullable IOException> done) throws IOException {
        RdbLoad load = new RdbLoad(keyspace, files.disk(), file, RdbLoad.ExpiredKeys.KEEP).onHeader(this::dropOldData);
        files.loader().start(load, failure -> {
            if (failure == null) {
                LOG.info("Loaded {} keys from the primary's snapshot", load.loadedKeys());
                acceptLoss();
                history.adopt(position);
                follower.reset(streamDatabase);
                files.keep(file);
            } else {
                files.delete(file);
                if (dataDropped) {
                    keyspace.flushAll();
                    keyspace.libraries().clear();
                    files.store().markClean();
                }
            }
            done.accept(failure);
        });
    }

    /** Whether the old data is gone from memory, with nothing in its place yet. */
    boolean hasDroppedData() {
        return dataDropped;
    }

    /** Gives up the old data for good, so that saves and the AOF may replace the files that hold it. */
    void acceptLoss() {
        if (dataDropped) {
            dataDropped = false;
            observer.dataReplaced();
        }
    }

    private void dropOldData(Map<String, String> header) {
        SavedPosition position = SavedPosition.read(header);
        streamDatabase = position == null || position.database() >= keyspace.databaseCount() ? 0 : position.database();
        history.readFrom(header);
        dataDropped = true;
        observer.historyChanged();
        history.forget();
        keyspace.flushAll();
        keyspace.libraries().clear();
    }
}
