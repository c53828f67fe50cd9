package dev.ebb.tools.inspect;

import dev.ebb.base.bytes.Slice;
import dev.ebb.consensus.storage.Audit;
import dev.ebb.consensus.storage.LogPosition;
import dev.ebb.server.offline.OfflineStore;
import dev.ebb.sharding.backups.OfflineShard;
import dev.ebb.sharding.state.ShardRecord;
import dev.ebb.tools.inspect.Inspection.Kind;
import dev.ebb.tools.inspect.Inspection.LogFindings;
import dev.ebb.tools.inspect.Inspection.Status;
import dev.ebb.tools.inspect.Inspection.Verdict;
import dev.ebb.tools.sources.AofHistory;
import dev.ebb.tools.sources.Flush;
import dev.ebb.tools.sources.Progress;
import dev.ebb.tools.sources.Replay;
import dev.ebb.tools.sources.Source;
import dev.ebb.tools.sources.StopPoint;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Inspects one AOF, with its kept generations, or one member's folder. It loads the data whole, as a server would. */
final class LogInspector {
    private final List<Flush> flushes = new ArrayList<>();
    private final Source source;
    private final KeyCensus census;
    private final @Nullable KeyChanges keyHistory;
    private final Progress progress;
    private @Nullable Instant historyStart;

    /** The databases that held the watched key at the end of the log that was read last. */
    private Set<Integer> databasesWithKey = Set.of();

    private boolean followsGap;
    private int keptGenerations;
    private long flushCount;
    private boolean hasReplayed;

    /** @param key whose changes are to be listed, or null */
    LogInspector(Source source, KeyCensus census, @Nullable Slice key, Progress progress) {
        this.source = source;
        this.census = census;
        this.progress = progress;
        keyHistory = key == null ? null : new KeyChanges(key);
    }

    Inspection inspectAof() throws IOException {
        if (source.fault() != null) {
            return unloadable(source.fault());
        }
        for (AofHistory.Generation generation : AofHistory.of(source).earlier()) {
            readKept(generation);
        }
        try (OfflineStore store = new OfflineStore(source.disk())) {
            Replay replay;
            try {
                replay = new Replay(store, source, StopPoint.END);
            } catch (IOException e) {
                return unloadable(String.valueOf(e.getMessage()));
            }
            Verdict verdict = run(replay, store, source);
            return sumUp(Kind.AOF, store, replay, verdict, null, null);
        }
    }

    Inspection inspectMember() throws IOException {
        try (OfflineStore store = new OfflineStore(source.disk())) {
            Audit audit = source.audit();
            OfflineShard shard = new OfflineShard(store);
            Replay replay = new Replay(store, source, audit, shard, StopPoint.END);
            Verdict verdict = run(replay, store, source);
            shard.dropHiddenKeys();
            LogPosition lastEntry = verdict.status() == Status.OK ? audit.end() : null;
            if (audit.damage() != null) {
                verdict = new Verdict(Status.DAMAGED, audit.damage());
            } else if (verdict.status() == Status.OK && audit.tornWrite() != null) {
                verdict = new Verdict(Status.TORN, audit.tornWrite());
            }
            return sumUp(Kind.CONSENSUS, store, replay, verdict, lastEntry, shard.record());
        }
    }

    /** A server never reads a kept generation, so its faults have no part in the verdict. */
    private void readKept(AofHistory.Generation kept) throws IOException {
        Source generation = kept.source();
        try (OfflineStore store = new OfflineStore(generation.disk())) {
            Replay replay = new Replay(store, generation, StopPoint.END);
            Verdict verdict = run(replay, store, generation);
            if (verdict.status() != Status.OK) {
                progress.warn("a part of the AOF's history is lost: " + verdict.problem());
            }
            Instant lastChange = replay.dataTime();
            if (!kept.isContinued() && lastChange != null) {
                progress.warn("the AOF's history has a gap after " + kept.knownUntil(lastChange));
            }
            historyStart = historyStart == null ? replay.startTime() : historyStart;
            followsGap = !kept.isContinued() || verdict.status() != Status.OK;
            keptGenerations++;
        }
    }

    private Verdict run(Replay replay, OfflineStore store, Source files) throws IOException {
        KeyWatcher watcher = keyHistory == null ? null : watch(replay, store, keyHistory);
        Verdict verdict = Inspector.verdictOn(() -> replay.run("Reading " + files.path(), progress));
        if (keyHistory != null && watcher != null) {
            // A load that failed before any command may have read only a part of the base, which proves no key gone.
            if (verdict.status() == Status.OK || verdict.status() == Status.TORN || watcher.hasPassedBase()) {
                databasesWithKey = watcher.databasesWithKey();
            }
            if (!hasReplayed) {
                keyHistory.setBase(watcher.base());
            }
        }
        hasReplayed = true;
        for (Flush flush : replay.latestFlushes()) {
            flushes.add(new Flush(flushCount + flush.number(), flush.time(), flush.database(), flush.keysBefore()));
        }
        flushes.subList(0, Math.max(0, flushes.size() - Replay.MAX_FLUSHES)).clear();
        flushCount += replay.flushCount();
        return verdict;
    }

    private KeyWatcher watch(Replay replay, OfflineStore store, KeyChanges history) {
        return replay.intercept(
                replayer -> new KeyWatcher(store, replayer, history, replay, followsGap ? databasesWithKey : null));
    }

    private Inspection sumUp(
            Kind kind,
            OfflineStore store,
            Replay replay,
            Verdict verdict,
            @Nullable LogPosition lastEntry,
            @Nullable ShardRecord shard) {
        census.countAll(store.keyspace(), progress);
        return new Inspection(
                source.path().toString(),
                kind,
                replay.totalBytes(),
                verdict,
                replay.startTime(),
                replay.dataTime(),
                shard,
                census,
                store.keyspace().libraries().sources().size(),
                findings(lastEntry));
    }

    /** For a manifest that makes no sense, or lists a file that is missing. */
    private Inspection unloadable(String problem) {
        Verdict verdict = new Verdict(Status.DAMAGED, problem);
        return new Inspection(
                source.path().toString(), Kind.AOF, 0L, verdict, null, null, null, census, 0, findings(null));
    }

    private LogFindings findings(@Nullable LogPosition lastEntry) {
        return new LogFindings(lastEntry, keptGenerations, historyStart, flushCount, flushes, keyHistory);
    }
}
