package dev.ebb.rdb;

import dev.ebb.rdb.codec.Dialect;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Someone who wants a snapshot: a save, an AOF rewrite or a full sync. */
public interface SnapshotJob {
    /**
     * Called at the cut, between transactions. Every earlier effect has been drained, and the next will select its
     * database.
     */
    SnapshotFile begin() throws IOException;

    /** What to write if any hash field has a deadline. */
    default Dialect dialect(Dialect configured) {
        return configured;
    }

    /** Only a job that knows its reader may have a frame, which Redis cannot read. */
    default Compression compression(Compression configured) {
        return configured == Compression.LZ4 ? Compression.YES : configured;
    }

    /** Called once, unless the job was cancelled, with null if the file is whole and in place. */
    void finished(@Nullable IOException failure);
}
