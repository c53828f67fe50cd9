package dev.ebb.tools.sources;

import dev.ebb.aof.recovery.AofLoad;
import dev.ebb.aof.recovery.BrokenAofException;
import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.Numbers;
import dev.ebb.base.bytes.Slice;
import dev.ebb.consensus.storage.Audit;
import dev.ebb.keyspace.effects.ReplayResult;
import dev.ebb.keyspace.effects.Replayer;
import dev.ebb.resp.Request;
import dev.ebb.server.offline.OfflineStore;
import dev.ebb.sharding.backups.OfflineShard;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Loads an AOF or a member's folder without changing it, up to a point, and notes its times and its flushes on the way. */
public final class Replay implements Replayer {
    /** Only so many of the latest flushes are remembered. */
    public static final int MAX_FLUSHES = 1000;

    private final Deque<Flush> flushes = new ArrayDeque<>();
    private final OfflineStore store;
    private final Journal load;
    private final StopPoint stop;
    private Replayer replayer;
    private @Nullable Instant firstTime;
    private @Nullable Instant lastTime;
    private @Nullable String whyIncomplete;
    private boolean hasApplied;
    private boolean stopped;
    private boolean stoppedAtFlush;
    private long flushCount;

    /** The selected database. Unlike the replayer's, it changes at once with a SELECT inside a transaction. */
    private int selected;

    public Replay(OfflineStore store, Source aof, StopPoint stop) throws IOException {
        this.store = store;
        this.stop = stop;
        replayer = store.newReplayer();
        load = new AofJournal(new AofLoad(store.keyspace(), aof.disk(), aof.files(), aof.cuts(), this));
    }

    public Replay(OfflineStore store, Source member, Audit audit, OfflineShard shard, StopPoint stop)
            throws IOException {
        this.store = store;
        this.stop = stop;
        replayer = store.newReplayer();
        load = new MemberJournal(store.keyspace(), member, audit, shard, this, this::stopsBefore);
    }

    /**
     * Loads the data as of a point. A torn tail is left out, as a server would leave it out.
     *
     * @throws IOException if the log is damaged before the point, or does not cover it
     */
    public static Replay upTo(StopPoint stop, Source source, OfflineStore store, OfflineShard shard, Progress progress)
            throws IOException {
        Audit audit = source.format() == Source.Format.CONSENSUS ? source.audit() : null;
        AofHistory.Reach reach = AofHistory.of(source).reach(stop, progress);
        Replay replay =
                audit == null ? new Replay(store, reach.source(), stop) : new Replay(store, source, audit, shard, stop);
        replay.flushCount = reach.flushesBefore();
        boolean isTorn = false;
        try {
            replay.run("Reading " + reach.source().path(), progress);
        } catch (BrokenAofException e) {
            isTorn = e.isTornTail();
            if (!isTorn && !replay.isPastMoment()) {
                // The usual advice, to repair the AOF, does not help with a file that is no longer a part of it.
                throw reach.kept() == null ? e : new IOException(e.problem() + ". Choose a time before the damage", e);
            }
        }
        if (audit != null && audit.end() == null) {
            throw new IOException(Objects.requireNonNullElse(audit.whyIncomplete(), source.path() + " is empty")
                    + ". It has no data to restore, compare or copy");
        }
        replay.whyIncomplete = audit == null || replay.stopped ? null : audit.whyIncomplete();
        requireReached(stop, replay, source);
        if (stop.isMoment() && !replay.stopped && !replay.isPastMoment()) {
            reach.requireNoGapAt(stop.until(), Objects.requireNonNull(replay.dataTime()), isTorn);
        }
        return replay;
    }

    /** Whether a load's failure says that the data is unsound. An unreadable file or a shortage of memory does not. */
    public static boolean isVerdict(IOException failure) {
        return !(failure instanceof FileNotFoundException || failure.getCause() instanceof MemoryExhaustedException);
    }

    /** Lets another replayer stand between the log and the one that applies its commands. It comes before the run. */
    public <R extends Replayer> R intercept(Function<Replayer, R> wrapping) {
        R outer = wrapping.apply(replayer);
        replayer = outer;
        return outer;
    }

    /** When the command that is being repeated was written, or null if the log doesn't say. */
    public @Nullable Instant time() {
        return load.time();
    }

    /** The fields in the header of the log's snapshot. */
    Map<String, String> header() {
        return load.header();
    }

    /** Why a member's folder may have ended the data early, or null. */
    public @Nullable String whyIncomplete() {
        return whyIncomplete;
    }

    /** When the log begins: the time of the base's cut, or else that of the first command that has a time. */
    public @Nullable Instant startTime() {
        Instant baseTime = load.baseTime();
        return baseTime != null ? baseTime : firstTime;
    }

    /** When the replayed data last changed, or null if the log doesn't say. */
    public @Nullable Instant dataTime() {
        return hasApplied ? lastTime : startTime();
    }

    public long totalBytes() {
        return load.totalBytes();
    }

    public Map<String, String> state() {
        return load.state();
    }

    public boolean hasStoppedAtFlush() {
        return stoppedAtFlush;
    }

    public long flushCount() {
        return flushCount;
    }

    public List<Flush> latestFlushes() {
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

    /** Replays up to the point. Damage after it is ignored. */
    public void run(String step, Progress progress) throws IOException {
        store.load(load, () -> {
            progress.report(step, load.loadedBytes(), load.totalBytes());
            return stopped;
        });
    }

    private static void requireReached(StopPoint stop, Replay replay, Source source) throws IOException {
        if (stop.isFlush() && !replay.hasStoppedAtFlush()) {
            throw new IOException(source.path() + " has no flush number " + stop.beforeFlush() + ": its log has "
                    + replay.flushCount());
        }
        if (!stop.isMoment()) {
            return;
        }
        boolean isAof = source.format() == Source.Format.AOF;
        Instant dataTime = replay.dataTime();
        if (dataTime == null) {
            throw new IOException(source.path() + " has no times for the commands around " + stop.until() + ". "
                    + (isAof
                            ? "Redis records them only under `aof-timestamp-enabled yes`"
                            : "A leader of release 0.1.0 records none")
                    + ". To undo a flush, give its number to `ebb restore --before-flush`");
        }
        if (dataTime.isAfter(stop.until())) {
            throw new IOException(source.path() + " begins at " + dataTime + ", so it can't show the data as of "
                    + stop.until() + ". That takes a backup from before it was last "
                    + (isAof ? "rewritten, or a longer `aof-keep-history`" : "compacted"));
        }
    }

    /** Whether what it read last was written after the moment. */
    private boolean isPastMoment() {
        return stop.isBefore(load.time());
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
