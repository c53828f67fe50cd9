package dev.ebb.tools.sources;

import dev.ebb.base.buffers.ByteChain;
import dev.ebb.base.buffers.Purpose;
import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import dev.ebb.base.time.Budget;
import dev.ebb.consensus.log.GroupState;
import dev.ebb.consensus.log.LogEntry;
import dev.ebb.consensus.log.StateReader;
import dev.ebb.consensus.storage.Audit;
import dev.ebb.consensus.storage.StoredEntries;
import dev.ebb.consensus.storage.StoredSnapshot;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.effects.ReplayResult;
import dev.ebb.keyspace.effects.Replayer;
import dev.ebb.rdb.RdbLoad;
import dev.ebb.rdb.SnapshotTime;
import dev.ebb.rdb.format.UnsupportedDataException;
import dev.ebb.resp.Request;
import dev.ebb.resp.RequestReader;
import dev.ebb.sharding.backups.OfflineShard;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A member's snapshot, and the whole batches in the sound part of its log. The last of them may never have committed,
 * as the folder does not say.
 */
final class MemberJournal implements Journal {
    private final Map<String, String> header = new HashMap<>();
    private final GroupState state = new GroupState();
    private final StateReader stateReader = new StateReader(state);
    private final Request request = new Request();
    private final StoredEntries entries;
    private final RequestReader batch;
    private final Replayer replayer;
    private final Predicate<@Nullable Instant> isBeyondStop;
    private final long totalBytes;
    private @Nullable RdbLoad snapshot;
    private @Nullable Instant baseTime;
    private @Nullable Instant time;
    private long term;
    private long loadedBytes;

    /** @param isBeyondStop tells whether a batch of that time is to be left out, with all that follows */
    MemberJournal(
            Keyspace keyspace,
            Source source,
            Audit audit,
            OfflineShard shard,
            Replayer replayer,
            Predicate<@Nullable Instant> isBeyondStop)
            throws IOException {
        this.replayer = replayer;
        this.isBeyondStop = isBeyondStop;
        state.add(shard.state());
        entries = audit.entries();
        totalBytes = audit.bytes();
        batch = new RequestReader(new ByteChain(keyspace.buffers(), Purpose.EFFECTS));
        StoredSnapshot stored = audit.snapshot();
        if (stored != null) {
            snapshot = new RdbLoad(keyspace, source.disk(), stored.path(), RdbLoad.ExpiredKeys.KEEP)
                    .keepingHiddenKeys()
                    .onHeader(header::putAll);
        }
    }

    @Override
    public boolean advance(Budget budget) throws IOException {
        if (snapshot != null) {
            if (!snapshot.advance(budget)) {
                return false;
            }
            loadedBytes = snapshot.totalBytes();
            close();
            baseTime = SnapshotTime.read(header);
            state.readFrom(header);
        }
        while (!budget.isSpent()) {
            StoredEntries.Stored next = entries.next();
            if (next == null || !take(next)) {
                return true;
            }
        }
        return false;
    }

    @Override
    public @Nullable Instant baseTime() {
        return baseTime;
    }

    @Override
    public @Nullable Instant time() {
        return time;
    }

    @Override
    public Map<String, String> header() {
        return header;
    }

    @Override
    public Map<String, String> state() {
        Map<String, String> fields = new HashMap<>();
        state.writeTo(fields);
        return fields;
    }

    @Override
    public long loadedBytes() {
        return snapshot == null ? loadedBytes : snapshot.loadedBytes();
    }

    @Override
    public long totalBytes() {
        return totalBytes;
    }

    @Override
    public void close() throws IOException {
        if (snapshot != null) {
            snapshot.close();
            snapshot = null;
        }
    }

    /** Returns false if the replay has gone far enough. */
    private boolean take(StoredEntries.Stored stored) throws IOException {
        time = stored.time();
        if (time != null && baseTime != null && time.isBefore(baseTime)) {
            // A follower that lags cuts its snapshot after the leader has written what comes next.
            baseTime = time;
        }
        if (isBeyondStop.test(time)) {
            return false;
        }
        if (stored.term() != term) {
            // The rest of a batch that an earlier leader had begun will never come.
            batch.clear();
            term = stored.term();
        }
        LogEntry entry = stored.entry();
        loadedBytes += entry.bytes();
        stateReader.take(entry);
        batch.input().append(entry.effects());
        while (!entry.hasMore() && batch.next(request)) {
            require(replayer.apply(request), stored.index());
            batch.consume(request);
        }
        return true;
    }

    private static void require(ReplayResult result, long index) throws IOException {
        String entry = "entry " + index + " of the log";
        if (result == ReplayResult.OUT_OF_MEMORY) {
            throw new MemoryExhaustedException("at " + entry);
        }
        if (result instanceof ReplayResult.Unsupported unsupported) {
            throw new UnsupportedDataException(
                    entry + " uses " + String.join(", ", unsupported.names()) + ", which Ebb lacks");
        }
        if (result instanceof ReplayResult.Failed failed) {
            throw new IOException(
                    entry + " cannot be repeated: " + failed.command() + ": " + Words.quote(Slice.of(failed.error())));
        }
    }
}
