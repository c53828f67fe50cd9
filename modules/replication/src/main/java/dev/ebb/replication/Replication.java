package dev.ebb.replication;

import dev.ebb.base.settings.Directives;
import dev.ebb.base.stats.Report;
import dev.ebb.base.stats.Section;
import dev.ebb.base.stats.Statistics;
import dev.ebb.base.time.Chore;
import dev.ebb.base.time.Clock;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.rdb.SavedPosition;
import dev.ebb.replication.history.ReplicationHistory;
import dev.ebb.replication.history.StreamPosition;
import dev.ebb.replication.link.Address;
import dev.ebb.replication.primary.BufferLimit;
import dev.ebb.replication.primary.MinReplicas;
import dev.ebb.replication.primary.Replicas;
import dev.ebb.replication.replica.LinkState;
import dev.ebb.replication.replica.Takeover;
import dev.ebb.replication.replica.Upstream;
import dev.ebb.replication.replica.UpstreamContext;
import dev.ebb.replication.setup.ReplicationSettings;
import dev.ebb.replication.setup.SyncFiles;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A server's role, and both its sides: the primary that it follows, and the replicas that follow it.
 *
 * <p>Replicas are sent the stream only in {@link #run()}, and only what was drained before it. So a log that is written
 * between the drain and that call always has the bytes first.
 */
public final class Replication implements Chore {
    private static final Logger LOG = LoggerFactory.getLogger(Replication.class);
    /** Its timers count in seconds. */
    private static final long TICK_NANOS = 100 * Clock.NANOS_PER_MILLI;

    private final List<Runnable> dataListeners = new ArrayList<>();
    private final Keyspace keyspace;
    private final SyncFiles files;
    private final ReplicationSettings settings;
    private final ReplicationHistory history;
    private final Replicas replicas;
    private final MinReplicas quorum;
    private final Upstream upstream;

    /** @param random gives the ids, so it must differ between servers and between runs */
    public Replication(
            Keyspace keyspace,
            SyncFiles files,
            UpstreamContext primaries,
            Supplier<BufferLimit> bufferLimit,
            RandomGenerator random,
            Directives directives,
            Statistics statistics) {
        this.keyspace = keyspace;
        this.files = files;
        settings = new ReplicationSettings(directives);
        history = new ReplicationHistory(keyspace.effects(), random, settings::backlogBytes);
        replicas = new Replicas(keyspace, history, files, settings, bufferLimit, statistics);
        quorum = new MinReplicas(replicas, directives);
        upstream = new Upstream(keyspace, history, files, settings, primaries, new SyncObserver(), statistics);
        files.snapshots().describeWith(this::describeSnapshot);
        statistics.add(Section.REPLICATION, this::report);
        statistics.add(Section.MEMORY, this::reportMemory);
    }

    /** Takes the configured role. It comes before any data is loaded, since a replica loads expired keys too. */
    public void start() {
        keyspace.rules().setReplica(settings.primary() != null);
        files.deleteStale();
    }

    /** Takes up the history of the file that is loaded at start, given its header before any effect. */
    public void resumeFrom(Map<String, String> header) {
        history.origin().readFrom(header);
        SavedPosition position = SavedPosition.read(header);
        if (position == null
                || !StreamPosition.isId(position.id())
                || position.database() >= keyspace.databaseCount()) {
            return;
        }
        history.adopt(StreamPosition.of(position));
        if (settings.primary() == null) {
            // Replicas may have got further than the file did.
            history.branch();
        } else {
            upstream.selectDatabase(position.database());
        }
    }

    /** Notes what the start has found. */
    public void started() {
        if (keyspace.isEmpty()) {
            history.startEmpty();
        }
    }

    /** Where the data stands in the stream, or null if none is kept. */
    public @Nullable SavedPosition position() {
        if (!history.isRecorded()) {
            return null;
        }
        int database = history.isLeading() ? keyspace.effects().database() : upstream.database();
        return new SavedPosition(history.id(), history.offset(), database);
    }

    /** Whether a snapshot has failed to load in place of the data. The files still hold that, and must be left alone. */
    public boolean hasLostData() {
        return upstream.hasLostData();
    }

    /** Waives {@code replica-protect-data} for the next sync, and returns whether it had turned the primary away. */
    public boolean trustPrimary() {
        boolean refused = upstream.hasRefused();
        if (isCutOff()) {
            upstream.trustNextPrimary();
        }
        return refused;
    }

    public String origin() {
        return history.origin().name();
    }

    /** Runs after a full sync has replaced the data, and before the position says so. */
    public void onDataReplaced(Runnable listener) {
        dataListeners.add(listener);
    }

    /** Hears of a field of the snapshots' header that has changed, with its value, for a log to record. */
    public void onHeaderAmended(BiConsumer<String, String> listener) {
        history.origin().onAdoption(listener);
    }

    /** Takes nothing more from the primary for as long as this holds. */
    public void holdStreamWhile(BooleanSupplier condition) {
        upstream.holdWhile(condition);
    }

    /** Null on a primary. */
    public @Nullable Address primary() {
        return settings.primary();
    }

    /** Becomes a replica, keeping the data for as long as the primary's history allows. */
    public void follow(Address primary) {
        LOG.info("Now a replica of {}", primary);
        upstream.abandon();
        upstream.trustNextPrimary();
        settings.setPrimary(primary);
        keyspace.rules().setReplica(true);
    }

    /** Follows one of its own replicas, and asks that to become the primary. */
    public void handOverTo(Address replica) {
        follow(replica);
        upstream.askForTakeover();
    }

    public Takeover takeover() {
        return upstream.takeover();
    }

    public String id() {
        return history.id();
    }

    /** Whether this server has taken a new id, at or after that position. */
    public boolean hasBranchedFrom(StreamPosition position) {
        return !position.id().equals(history.id()) && history.obstacleFor(position) == null;
    }

    /** Lets a replica tell its primary how much of the stream is synced, given its AOF's position in its own effects. */
    public void acknowledgeSyncsOf(LongSupplier syncedPosition) {
        upstream.acknowledgeSyncsOf(syncedPosition);
    }

    /** Becomes a primary, unless it is one. The replicas of its old primary can go on from it without a snapshot. */
    public void promote() {
        if (settings.primary() == null) {
            return;
        }
        upstream.abandon();
        settings.setPrimary(null);
        upstream.acceptLostData();
        history.branch();
        keyspace.rules().setReplica(false);
        replicas.dropAll("it has to learn this server's new id");
        LOG.info("Now a primary, from {}", history.position());
    }

    public LinkState linkState() {
        return upstream.state();
    }

    /** Whether this is a replica that is not following its primary just now. It takes no replicas then. */
    public boolean isCutOff() {
        return keyspace.rules().isReplica() && upstream.state() != LinkState.UP;
    }

    public boolean refusesWrites() {
        return keyspace.rules().isReplica() && settings.isReadOnly();
    }

    public boolean lacksReplicas() {
        return !keyspace.rules().isReplica() && quorum.isMissing();
    }

    public boolean refusesStaleReads() {
        return isCutOff() && !settings.servesStaleData();
    }

    public Replicas replicas() {
        return replicas;
    }

    /** On a replica, what it has applied. */
    public long offset() {
        return history.offset();
    }

    @Override
    public long run() {
        Address primary = settings.primary();
        if (primary == null && !history.isRecorded()) {
            return IDLE;
        }
        long nowMs = keyspace.clock().monotonicMs();
        long appliedOffset = history.offset();
        boolean held = primary != null && upstream.advance(primary, nowMs);
        if (history.offset() != appliedOffset || replicas.advance(nowMs)) {
            return AT_ONCE;
        }
        return held ? Clock.NANOS_PER_MILLI : TICK_NANOS;
    }

    private void describeSnapshot(Map<String, String> header) {
        history.origin().writeTo(header);
        SavedPosition position = position();
        if (position != null) {
            position.writeTo(header);
        }
    }

    private void report(Report report) {
        Address primary = settings.primary();
        report.field("role", primary == null ? "master" : "slave");
        if (primary != null) {
            report.field("master_host", primary.host()).field("master_port", primary.port());
            upstream.report(report);
            report.field("slave_priority", settings.priority())
                    .flag("slave_read_only", settings.isReadOnly())
                    .flag("replica_announced", settings.isAnnounced());
        }
        replicas.report(report);
        quorum.report(report);
        history.report(report);
    }

    private void reportMemory(Report report) {
        long total = history.backlog().memoryBytes();
        long forBacklog = Math.min(total, settings.backlogBytes());
        report.field("mem_replication_backlog", forBacklog)
                .field("mem_total_replication_buffers", total)
                .field("mem_clients_slaves", total - forBacklog);
    }

    private final class SyncObserver implements Upstream.Observer {
        @Override
        public void historyChanged() {
            replicas.dropAll("this server's history has changed");
        }

        @Override
        public void dataReplaced() {
            dataListeners.forEach(Runnable::run);
        }
    }
}
