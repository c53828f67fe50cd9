package dev.ebb.replication.replica;

import dev.ebb.keyspace.Keyspace;
import dev.ebb.rdb.GrowingFile;
import dev.ebb.rdb.GrowingFileLoad;
import dev.ebb.rdb.SavedPosition;
import dev.ebb.replication.history.ReplicationHistory;
import dev.ebb.replication.history.StreamPosition;
import dev.ebb.replication.setup.ReplicationSettings;
import dev.ebb.replication.setup.SyncFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Replaces the data with a snapshot. The old data goes only once the header has proved readable. If the rest proves
 * unreadable, or never arrives, the server is left empty and its files as they were.
 *
 * <p>The load starts when the snapshot has arrived whole, or earlier if {@code repl-diskless-load} allows it. Once the
 * snapshot is whole, its load goes on even if the link breaks, so that the next link can resume with a partial sync.
 */
final class SnapshotLoad {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotLoad.class);

    private final Keyspace keyspace;
    private final ReplicationHistory history;
    private final SyncFiles files;
    private final ReplicationSettings settings;
    private final StreamFollower follower;
    private final Upstream.Observer observer;
    private @Nullable GrowingFile loading;
    private boolean dataDropped;
    private int streamDatabase;

    SnapshotLoad(
            Keyspace keyspace,
            ReplicationHistory history,
            SyncFiles files,
            ReplicationSettings settings,
            StreamFollower follower,
            Upstream.Observer observer) {
        this.keyspace = keyspace;
        this.history = history;
        this.files = files;
        this.settings = settings;
        this.follower = follower;
        this.observer = observer;
    }

    boolean mayStart(GrowingFile snapshot) {
        boolean isDue = snapshot.isWhole()
                || (snapshot.size() > settings.loadLeadBytes()
                        && settings.disklessLoad().startsEarly(keyspace.isEmpty()));
        // The load waits for this server's own saves. A queued one would catch the data half loaded, and a running
        // one would publish the old data over the new file.
        return isDue && !files.loader().isLoading() && !files.snapshots().isBusy();
    }

    void start(GrowingFile snapshot, StreamPosition position, Consumer<@Nullable IOException> done) throws IOException {
        Path file = snapshot.path();
        GrowingFileLoad load =
                new GrowingFileLoad(keyspace, files.disk(), snapshot, settings.loadLeadBytes(), this::dropOldData);
        files.loader().start(load, failure -> {
            loading = null;
            if (failure == null) {
                LOG.info("Loaded {} keys from the primary's snapshot", load.loadedKeys());
                acceptLoss();
                history.adopt(position);
                follower.reset(streamDatabase);
                files.keep(file);
            } else {
                files.delete(file);
                dropPartialData();
            }
            done.accept(failure);
        });
        loading = snapshot;
    }

    /** Whether a load is running whose snapshot has yet to arrive whole. */
    boolean isEarly() {
        return loading != null && !loading.isWhole();
    }

    /** Stops an early load, if there is one, and drops what it has loaded. Its callback is not called. */
    void cancelEarly() {
        if (isEarly()) {
            loading = null;
            files.loader().cancel();
            dropPartialData();
        }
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

    private void dropPartialData() {
        if (dataDropped) {
            keyspace.flushAll();
            keyspace.libraries().clear();
            files.store().markClean();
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
