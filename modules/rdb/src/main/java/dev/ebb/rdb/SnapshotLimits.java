package dev.ebb.rdb;

import dev.ebb.base.settings.Directives;
import dev.ebb.rdb.format.RdbOutput;

/**
 * The thresholds of a snapshot.
 *
 * @param keysPerStep how many keys the walk takes from the index at a time
 * @param sliceBytes about how much of a big value is encoded at a time
 * @param blockBytes the size at which encoded bytes are handed to the worker
 * @param hugeBytes a string that is longer is copied to the queue in pieces of this size
 * @param walkBytes with so many queued, the walk pauses
 * @param congestedBytes with more queued, writers wait before they start
 */
record SnapshotLimits(
        int keysPerStep, int sliceBytes, int blockBytes, int hugeBytes, int walkBytes, int congestedBytes) {
    static SnapshotLimits of(Directives directives) {
        return new SnapshotLimits(
                directives.threshold("snapshot-keys-per-step", 1, 64),
                directives.threshold("snapshot-slice-bytes", 8, RdbOutput.SLICE_BYTES),
                // With a last slice on top, a block still fits one of the pool's largest chunks.
                directives.threshold("snapshot-block-bytes", 16, 160 << 10),
                directives.threshold("snapshot-huge-string-bytes", 16, 256 << 10),
                directives.threshold("snapshot-walk-bytes", 1, 2 << 20),
                directives.threshold("snapshot-congested-bytes", 1, 8 << 20));
    }

    /** With more queued, a running command waits too. The margin spares commands that only just cause congestion. */
    long fullBytes() {
        return 2L * congestedBytes;
    }
}
