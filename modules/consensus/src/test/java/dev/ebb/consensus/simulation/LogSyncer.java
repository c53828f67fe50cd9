package dev.ebb.consensus.simulation;

import static dev.ebb.server.simulation.Timeline.MS;

import dev.ebb.server.simulation.Timeline;
import java.util.ArrayList;
import java.util.List;

/** Syncs a log's new entries, with one sync at a time. */
final class LogSyncer {
    private final List<Runnable> waiting = new ArrayList<>();
    private final ModelRaft raft;
    private final Timeline time;
    private final ModelLog log;

    private boolean isSyncing;
    private long sinceNanos;
    private long targetIndex;

    LogSyncer(ModelRaft raft, Timeline time, ModelLog log) {
        this.raft = raft;
        this.time = time;
        this.log = log;
    }

    long stalledMs() {
        return isSyncing ? (time.nanos() - sinceNanos) / MS : 0;
    }

    /** Runs an action once all that the log holds now is on disk. */
    void sync(Runnable action) {
        waiting.add(action);
        beginNext();
    }

    /** The sync that is under way says nothing of the entries that take the place of those after an index. */
    void noteTruncation(long lastKeptIndex) {
        targetIndex = Math.min(targetIndex, lastKeptIndex);
    }

    private void beginNext() {
        if (isSyncing || waiting.isEmpty()) {
            return;
        }
        List<Runnable> served = List.copyOf(waiting);
        waiting.clear();
        isSyncing = true;
        sinceNanos = time.nanos();
        targetIndex = log.lastIndex();
        raft.afterDiskWork(raft.peer(), () -> {
            isSyncing = false;
            log.noteSynced(targetIndex);
            served.forEach(Runnable::run);
            beginNext();
        });
    }
}
