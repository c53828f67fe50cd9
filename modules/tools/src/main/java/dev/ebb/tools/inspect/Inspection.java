package dev.ebb.tools.inspect;

import dev.ebb.aof.recovery.BrokenAofException;
import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.io.Worker;
import dev.ebb.consensus.storage.Audit;
import dev.ebb.consensus.storage.LogPosition;
import dev.ebb.rdb.RdbLoad;
import dev.ebb.rdb.SnapshotTime;
import dev.ebb.rdb.format.UnsupportedDataException;
import dev.ebb.server.offline.OfflineStore;
import dev.ebb.sharding.backups.OfflineShard;
import dev.ebb.sharding.state.ShardRecord;
import dev.ebb.tools.sources.Flush;
import dev.ebb.tools.sources.Replay;
import dev.ebb.tools.sources.Source;
import dev.ebb.tools.sources.StopPoint;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What loading a data set showed.
 *
 * @param problem null if it is sound
 * @param lastEntry that a restore of a member's folder would reach; null if it would fail, and for other files
 * @param shard the record of the shard whose files these are, or null
 * @param census of as much as could be loaded, and of a shard only the keys that it owns
 * @param flushes the latest of {@code flushCount}, oldest first
 */
public record Inspection(
        Source source,
        long fileBytes,
        Status status,
        @Nullable String problem,
        @Nullable Instant startTime,
        @Nullable Instant endTime,
        @Nullable LogPosition lastEntry,
        @Nullable ShardRecord shard,
        KeyCensus census,
        long flushCount,
        List<Flush> flushes) {

    /** From best to worst. */
    public enum Status {
        OK,
        TORN,
        UNSUPPORTED,
        DAMAGED
    }

    /** @throws IOException if it can't tell whether the files are sound */
    public static Inspection of(Source source) throws IOException {
        try (OfflineStore store = new OfflineStore(source.disk())) {
            return switch (source.format()) {
                case RDB -> ofRdb(source, store);
                case AOF -> ofAof(source, store);
                case CONSENSUS -> ofMember(source, store);
            };
        }
    }

    private static Inspection ofRdb(Source source, OfflineStore store) throws IOException {
        Map<String, String> header = new HashMap<>();
        RdbLoad load = new RdbLoad(store.keyspace(), source.disk(), source.entry(), RdbLoad.ExpiredKeys.KEEP)
                .onHeader(header::putAll);
        OfflineShard shard = new OfflineShard(store);
        IOException fault = faultOf(() -> {
            store.load(load, () -> false);
            shard.state().readFrom(header);
        });
        Instant time = SnapshotTime.read(header);
        return new Inspection(
                source,
                load.totalBytes(),
                statusOf(fault),
                describe(fault),
                time,
                time,
                null,
                shard.record(),
                new KeyCensus(store.keyspace()),
                0,
                List.of());
    }

    private static Inspection ofAof(Source source, OfflineStore store) throws IOException {
        Replay replay;
        try {
            replay = new Replay(store, source, StopPoint.END);
        } catch (IOException e) {
            return unloadable(source, store, String.valueOf(e.getMessage()));
        }
        if (source.fault() != null) {
            return unloadable(source, store, source.fault());
        }
        IOException fault = faultOf(replay::run);
        return of(source, store, replay, statusOf(fault), describe(fault), null, null);
    }

    /** For a manifest that makes no sense, or lists a file that is missing. */
    private static Inspection unloadable(Source source, OfflineStore store, String problem) {
        return new Inspection(
                source,
                0,
                Status.DAMAGED,
                problem,
                null,
                null,
                null,
                null,
                new KeyCensus(store.keyspace()),
                0,
                List.of());
    }

    private static Inspection ofMember(Source source, OfflineStore store) throws IOException {
        Audit audit = source.audit();
        OfflineShard shard = new OfflineShard(store);
        Replay replay = new Replay(store, source, audit, shard, StopPoint.END);
        IOException fault = faultOf(replay::run);
        shard.dropHiddenKeys();
        LogPosition lastEntry = fault == null ? audit.end() : null;
        if (audit.damage() != null) {
            return of(source, store, replay, Status.DAMAGED, audit.damage(), lastEntry, shard.record());
        }
        return fault == null && audit.tornWrite() != null
                ? of(source, store, replay, Status.TORN, audit.tornWrite(), lastEntry, shard.record())
                : of(source, store, replay, statusOf(fault), describe(fault), lastEntry, shard.record());
    }

    private static Inspection of(
            Source source,
            OfflineStore store,
            Replay replay,
            Status status,
            @Nullable String problem,
            @Nullable LogPosition lastEntry,
            @Nullable ShardRecord shard) {
        return new Inspection(
                source,
                replay.totalBytes(),
                status,
                problem,
                replay.startTime(),
                replay.dataTime(),
                lastEntry,
                shard,
                new KeyCensus(store.keyspace()),
                replay.flushCount(),
                replay.latestFlushes());
    }

    private static @Nullable IOException faultOf(Worker.Task loading) throws IOException {
        try {
            loading.run();
            return null;
        } catch (IOException e) {
            // An unreadable file or a shortage of memory is no verdict on the data.
            if (e instanceof FileNotFoundException || e.getCause() instanceof MemoryExhaustedException) {
                throw e;
            }
            return e;
        }
    }

    private static Status statusOf(@Nullable IOException fault) {
        if (fault == null) {
            return Status.OK;
        }
        if (fault instanceof UnsupportedDataException) {
            return Status.UNSUPPORTED;
        }
        return fault instanceof BrokenAofException broken && broken.isTornTail() ? Status.TORN : Status.DAMAGED;
    }

    private static @Nullable String describe(@Nullable IOException fault) {
        return fault == null ? null : fault.getMessage();
    }
}
