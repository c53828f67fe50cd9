package dev.ebb.rdb;

import dev.ebb.base.settings.Directives;

/**
 * The thresholds of a snapshot.
 *
 * @param keysPerStep how many keys the walk takes from the index at a time
 * @param blockBytes the size at which encoded bytes are handed to the worker
 * @param walkBytes with so many queued, the walk pauses
 * @param congestedBytes with more queued, writers wait before they start
 */
record SnapshotLimits(int keysPerStep, int blockBytes, int walkBytes, int congestedBytes) {
    static SnapshotLimits of(Directives directives) {
        return new SnapshotLimits(
                directives.threshold("snapshot-keys-per-step", 1, 64),
                directives.threshold("snapshot-block-bytes", 16, 128 << 10),
                directives.threshold("snapshot-walk-bytes", 1, 1 << 20),
                directives.threshold("snapshot-congested-bytes", 1, 8 << 20));
    }

    /** With more queued, a running command waits too. The margin spares commands that only just cause congestion. */
    long fullBytes() {
        return 2L * congestedBytes;
    }
}
