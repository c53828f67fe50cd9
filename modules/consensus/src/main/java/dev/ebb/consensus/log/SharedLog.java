package dev.ebb.consensus.log;

import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A group's log, as the server's thread uses it. Futures complete on any thread. */
public interface SharedLog {
    /**
     * What the log holds at one index.
     *
     * @param entry null if Raft wrote the entry for itself, as it does for a change of members
     */
    record Slot(long term, @Nullable LogEntry entry) {}

    /** An RDB file that stands for all the log up to an index. */
    record Checkpoint(Path file, long bytes, long term, long index) {}

    /** Gives the index once the entry has committed. After a failure it may commit all the same. */
    CompletableFuture<Long> append(LogEntry entry);

    /** -1 until anything is known to have committed. */
    long committedIndex();

    /**
     * Reads a committed entry, unless a checkpoint has taken its place or is about to, or the log is being set aside.
     *
     * @throws IOException if it cannot be read
     */
    @Nullable
    Slot read(long index) throws IOException;

    @Nullable
    Checkpoint checkpoint();

    /** Reads the checkpoint through. If it is damaged, it and the log have been set aside by the time this completes. */
    CompletableFuture<?> verifyCheckpoint();

    /** Makes a snapshot the checkpoint, and drops the log before it. The mark must have committed. */
    CompletableFuture<?> publish(Path snapshot, Mark mark);
}
