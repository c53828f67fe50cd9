package dev.ebb.tools;

import dev.ebb.aof.recovery.AofLoad;
import dev.ebb.base.bytes.Numbers;
import dev.ebb.base.bytes.Slice;
import dev.ebb.consensus.storage.Audit;
import dev.ebb.keyspace.effects.ReplayResult;
import dev.ebb.keyspace.effects.Replayer;
import dev.ebb.resp.Request;
import dev.ebb.server.offline.OfflineStore;
import dev.ebb.sharding.backups.OfflineShard;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Loads an AOF or a member's folder without changing it, up to a point, and notes its times and its flushes on the way. */
final class Replay implements Replayer {
    private static final int MAX_FLUSHES = 1000;

    private final Deque<Flush> flushes = new ArrayDeque<>();
    private final OfflineStore store;
    private final Replayer replayer;
    private final Journal load;
    private final StopPoint stop;
    private @Nullable Instant firstTime;
    private @Nullable Instant lastTime;
    private boolean hasApplied;
    private boolean stopped;
    private boolean stoppedAtFlush;
    private long flushCount;

    /** The selected database. Unlike the replayer's, it changes at once with a SELECT inside a transaction. */
    private int selected;

    Replay(OfflineStore store, Source aof, StopPoint stop) throws IOException {
        this.store = store;
        this.stop = stop;
        replayer = store.newReplayer();
        load = new AofJournal(new AofLoad(store.keyspace(), aof.disk(), aof.files(), this, false));
    }

    Replay(OfflineStore store, Source member, Audit audit, OfflineShard shard, StopPoint stop) throws IOException {
        this.store = store;
        this.stop = stop;
        replayer = store.newReplayer();
        load = new MemberJournal(store.keyspace(), member, audit, shard, this, this::stopsBefore);
    }

    /** Replays up to the point. Damage after it is ignored. */
    void run() throws IOException {
        store.load(load, () -> stopped);
    }

    /** When the log begins: the time of the base's cut, or else that of the first command that has a time. */
    @Nullable
    Instant startTime() {
        Instant baseTime = load.baseTime();
        return baseTime != null ? baseTime : firstTime;
    }

    /** When the replayed data last changed, or null if the log doesn't say. */
    @Nullable
    Instant dataTime() {
        return hasApplied ? lastTime : startTime();
    }

    long totalBytes() {
        return load.totalBytes();
    }

    /** Whether what it read last was written after the moment. */
    boolean isPastMoment() {
        return stop.isBefore(load.time());
    }

    boolean hasStopped() {
        return stopped;
    }

    Map<String, String> state() {
        return load.state();
    }

    boolean hasStoppedAtFlush() {
        return stoppedAtFlush;
    }

    long flushCount() {
        return flushCount;
    }

    List<Flush> latestFlushes() {
        return List.copyOf(flushes);
    }

    @Override
    public ReplayResult apply(Request request) {
        if (stopped) {
            return ReplayResult.APPLIED;
        }
        Instant time = load.time();
        Slice name = request.get(0);
        boolean isFlush = name.is("flushall") || name.is("flushdb");
        firstTime = firstTime == null ? time : firstTime;
        stoppedAtFlush = isFlush && (stop.until().equals(time) || flushCount + 1 == stop.beforeFlush());
        stopped = stoppedAtFlush || isPastMoment();
        if (stopped) {
            return ReplayResult.APPLIED;
        }
        if (isFlush) {
            note(new Flush(
                    flushCount + 1,
                    time,
                    name.is("flushdb") ? selected : null,
                    store.keyspace().size()));
        } else if (name.is("select") && request.size() == 2) {
            selected = (int) Numbers.parseOrMin(request.get(1));
        }
        hasApplied = true;
        lastTime = time;
        return replayer.apply(request);
    }

    @Override
    public boolean isInTransaction() {
        return replayer.isInTransaction();
    }

    @Override
    public int database() {
        return replayer.database();
    }

    @Override
    public void reset(int database) {
        selected = database;
        replayer.reset(database);
    }

    private boolean stopsBefore(@Nullable Instant time) {
        firstTime = firstTime == null && !hasApplied ? time : firstTime;
        stopped |= stop.isBefore(time);
        return stopped;
    }

    private void note(Flush flush) {
        flushCount++;
        flushes.add(flush);
        if (flushes.size() > MAX_FLUSHES) {
            flushes.remove();
        }
    }
}
