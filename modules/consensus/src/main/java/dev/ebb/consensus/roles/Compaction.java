package dev.ebb.consensus.roles;

import dev.ebb.base.bytes.Numbers;
import dev.ebb.base.bytes.Slice;
import dev.ebb.consensus.log.SharedLog;
import dev.ebb.rdb.Compression;
import dev.ebb.rdb.SnapshotFile;
import dev.ebb.rdb.SnapshotJob;
import dev.ebb.rdb.Snapshots;
import dev.ebb.rdb.codec.Dialect;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Replaces the log with a snapshot, the <em>checkpoint</em>, once the log has grown by {@code consensus-compact-size}
 * and by the size of the last checkpoint. A leader's keyspace holds writes that have yet to commit, so a snapshot is
 * staged in a file, and published only after its cut has committed.
 */
public final class Compaction {
    private static final Logger LOG = LoggerFactory.getLogger(Compaction.class);
    private static final String SEQUENCE = "ebb-sequence";

    private final Snapshots snapshots;
    private final SharedLog log;
    private final Path staged;
    private final LongSupplier minBytes;
    private CompletableFuture<?> publishing = CompletableFuture.completedFuture(null);
    private @Nullable Job job;
    private long grownBytes;

    /** @param staged where a snapshot waits until it is published */
    public Compaction(Snapshots snapshots, SharedLog log, Path staged, LongSupplier minBytes) {
        this.snapshots = snapshots;
        this.log = log;
        this.staged = staged;
        this.minBytes = minBytes;
    }

    /** The sequence number of the last entry that a checkpoint covers. It is 0 for an RDB file that no group wrote. */
    static long sequenceIn(Map<String, String> header) {
        return Math.max(0, Numbers.parseOrMin(Slice.of(header.getOrDefault(SEQUENCE, "0"))));
    }

    /** @param cut gives the keyspace's place in the log, or null if it has none just now */
    public void advance(long newBytes, Supplier<@Nullable Cut> cut) {
        grownBytes += newBytes;
        if (job != null && job.isWritten && job.cut.commit().isDone()) {
            publishing =
                    log.publish(staged, job.cut.commit().join()).whenComplete((result, failure) -> warnOf(failure));
            job = null;
        } else if (job == null
                && grownBytes >= minBytes.getAsLong()
                && publishing.isDone()
                && !snapshots.isBusy()
                && grownBytes >= checkpointBytes()) {
            begin(cut.get());
        }
    }

    /** For when this node stops leading: the cut of a snapshot that is under way may never commit. */
    public void cancel() {
        if (job != null) {
            grownBytes += job.coveredBytes;
            snapshots.cancel(job);
            job = null;
        }
    }

    /** For when the keyspace is built again, which reads all the log after the checkpoint anew. */
    public void startOver() {
        cancel();
        grownBytes = 0;
    }

    private void begin(@Nullable Cut cut) {
        if (cut != null) {
            job = new Job(cut, grownBytes);
            grownBytes = 0;
            snapshots.request(job);
            snapshots.startNext();
        }
    }

    private long checkpointBytes() {
        SharedLog.Checkpoint checkpoint = log.checkpoint();
        return checkpoint == null ? 0 : checkpoint.bytes();
    }

    private static void warnOf(@Nullable Throwable failure) {
        if (failure != null) {
            LOG.warn("Cannot compact the Raft log, which goes on growing: {}", failure.toString());
        }
    }

    private final class Job implements SnapshotJob {
        private final Cut cut;
        private final long coveredBytes;
        private boolean isWritten;

        Job(Cut cut, long coveredBytes) {
            this.cut = cut;
            this.coveredBytes = coveredBytes;
        }

        @Override
        public SnapshotFile begin() {
            return new SnapshotFile(staged, Map.of(SEQUENCE, Long.toString(cut.sequence())), true);
        }

        /**
         * Data with extensions is saved in Ebb's own dialect, which release 0.1.0 refuses. That release would load a
         * file in Redis 8.8's dialect, and silently drop the parts of streams that it cannot hold.
         */
        @Override
        public Dialect extendedDialect(Dialect oldestPossible) {
            return Dialect.EBB;
        }

        @Override
        public Compression compression(Compression configured) {
            return configured;
        }

        @Override
        public void finished(@Nullable IOException failure) {
            warnOf(failure);
            isWritten = failure == null;
            if (!isWritten) {
                job = null;
            }
        }
    }
}
