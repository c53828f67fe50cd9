package dev.ebb.replication;

import dev.ebb.base.stats.Report;
import dev.ebb.base.stats.Section;
import dev.ebb.base.stats.Statistics;
import dev.ebb.base.time.Chore;
import dev.ebb.base.time.Clock;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.store.Extension;
import dev.ebb.rdb.SavedPosition;
import dev.ebb.replication.history.ReplicationHistory;
import dev.ebb.replication.history.SkippedCommands;
import dev.ebb.replication.history.StreamPosition;
import dev.ebb.replication.link.Address;
import dev.ebb.replication.primary.BufferLimit;
import dev.ebb.replication.primary.MinReplicas;
import dev.ebb.replication.primary.Replicas;
import dev.ebb.replication.replica.LinkState;
import dev.ebb.replication.replica.Takeover;
import dev.ebb.replication.replica.Upstream;
import dev.ebb.replication.replica.UpstreamContext;
import dev.ebb.replication.setup.LocalLog;
import dev.ebb.replication.setup.ReplicationSettings;
import dev.ebb.replication.setup.SyncFiles;
import java.util.Map;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A server's role, and both its sides: the primary that it follows, and the replicas that follow it.
 *
 * <p>Replicas are sent the stream only in {@link #run()}, and only the effects that were drained before that call. A turn
 * writes the AOF between the drain and the call, so no replica gets a change before the AOF does.
 */
public final class Replication implements Chore, AutoCloseable {
    /**
     * A header field that tells a restart not to resume from the snapshot's position. {@link #restartPosition} says
     * why.
     */
    private static final String LOCAL_DEADLINES_FIELD = "ebb-local-deadlines";

    private static final Logger LOG = LoggerFactory.getLogger(Replication.class);
    /** Replication's timers count in seconds, so this is often enough for them. */
    private static final long TICK_NANOS = 100 * Clock.NANOS_PER_MILLI;

    private final Keyspace keyspace;
    private final SyncFiles files;
    private final LocalLog log;
    private final ReplicationSettings settings;
    private final ReplicationHistory history;
    private final Replicas replicas;
    private final MinReplicas minReplicas;
    private final Upstream upstream;

    /** @param random gives the ids, so it must differ between servers and between runs */
    public Replication(
            Keyspace keyspace,
            SyncFiles files,
            LocalLog log,
            UpstreamContext context,
            Supplier<BufferLimit> bufferLimit,
            RandomGenerator random,
            ReplicationSettings settings,
            Statistics statistics) {
        this.keyspace = keyspace;
        this.files = files;
        this.log = log;
        this.settings = settings;
        history = new ReplicationHistory(keyspace.effects(), keyspace.buffers(), log, random, settings::backlogBytes);
        replicas = new Replicas(keyspace, history, files, settings, bufferLimit, statistics);
        minReplicas = new MinReplicas(replicas, settings);
        upstream = new Upstream(keyspace, history, files, log, settings, context, new SyncObserver(), statistics);
        files.snapshots().describeWith(this::describeSnapshot);
        statistics.add(Section.REPLICATION, this::report);
        statistics.add(Section.MEMORY, this::reportMemory);
    }

    /** Takes the configured role. It comes before any data is loaded, since a replica loads expired keys too. */
    public void start() {
        keyspace.rules().setReplica(settings.primary() != null);
        files.deleteStale();
    }

    /** Takes the position that is recorded in the file loaded at start. It must come before this server's first effect. */
    public void resumeFrom(Map<String, String> header) {
        history.readFrom(header);
        SavedPosition position = SavedPosition.read(header);
        if (position == null
                || header.containsKey(LOCAL_DEADLINES_FIELD)
                || !StreamPosition.isId(position.id())
                || position.database() >= keyspace.databaseCount()) {
            return;
        }
        if (settings.primary() != null) {
            history.adopt(StreamPosition.of(position));
            upstream.selectDatabase(position.database());
        } else if (skippedCommands().isEmpty()) {
            history.adopt(StreamPosition.of(position));
            // Replicas may have got further than the file did, so new writes need a new id.
            history.branch();
        }
    }

    /** Runs when the data has been loaded at start, or when there was none to load. */
    public void started() {
        // Loading may have used extensions. They are marked at the current offset now, so that they are not blamed on
        // later writes, which an older replica can follow.
        replicas.extensionGuard().review();
        if (keyspace.isEmpty()) {
            history.startEmpty();
        }
        if (settings.primary() == null) {
            acceptIncompleteData();
        }
    }

    /** The data's position in the stream, for a file to record. It is null while there is no backlog. */
    public @Nullable SavedPosition position() {
        if (!history.isRecorded()) {
            return null;
        }
        int database = history.isLeading() ? keyspace.effects().database() : upstream.database();
        return new SavedPosition(history.id(), history.offset(), database);
    }

    /**
     * The position that a restart may go on from. There is none while clients of this replica have keys that are to
     * expire here: files do not say which keys those are, so only a full sync gets rid of them.
     */
    public @Nullable SavedPosition restartPosition() {
        return keyspace.hasLocalDeadlines() ? null : position();
    }

    /** Whether a full sync has dropped the data and failed to replace it. The files still hold it, so nothing may be saved. */
    public boolean hasLostData() {
        return upstream.hasLostData();
    }

    /** Whether a snapshot is being loaded while it arrives. A change of primary gives that load up. */
    public boolean isLoadingEarly() {
        return upstream.isLoadingEarly();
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

    /** Empty unless this is a replica whose data is incomplete. */
    public SkippedCommands skippedCommands() {
        return history.skippedCommands();
    }

    /** Null on a primary. */
    public @Nullable Address primary() {
        return settings.primary();
    }

    /** Becomes a replica. The data stays unless the primary answers with a full sync. */
    public void follow(Address primary) {
        LOG.info("Now a replica of {}", primary);
        upstream.abandon();
        upstream.trustNextPrimary();
        settings.setPrimary(primary);
        keyspace.rules().setReplica(true);
    }

    /** Follows one of its own replicas, and asks that to become the primary. */
    void handOverTo(Address replica) {
        follow(replica);
        upstream.askForTakeover();
    }

    Takeover takeover() {
        return upstream.takeover();
    }

    String lastLinkFailure() {
        return upstream.lastFailure();
    }

    public String id() {
        return history.id();
    }

    /**
     * Whether this server has left that position's history for a new id, and its backlog still reaches the position.
     */
    boolean hasBranchedFrom(StreamPosition position) {
        return !position.id().equals(history.id()) && history.obstacleFor(position) == null;
    }

    /** Becomes a primary, unless it is one. The replicas of its old primary can go on from it without a snapshot. */
    public void promote() {
        if (settings.primary() == null) {
            return;
        }
        upstream.abandon();
        settings.setPrimary(null);
        if (upstream.hasLostData()) {
            upstream.acceptLostData();
            // The origin was taken from a snapshot that failed to load. Keeping it would tell replicas that this empty
            // server has their data.
            history.startEmpty();
        }
        acceptIncompleteData();
        history.branch();
        keyspace.rules().setReplica(false);
        replicas.dropAll("it has to learn this server's new id");
        LOG.info("Now a primary, from {}", history.position());
    }

    public LinkState linkState() {
        return upstream.state();
    }

    /** Whether this is a replica whose link is not up. Such a server refuses replicas of its own. */
    public boolean isCutOff() {
        return keyspace.rules().isReplica() && upstream.state() != LinkState.UP;
    }

    public boolean refusesWrites() {
        return keyspace.rules().isReplica() && settings.isReadOnly();
    }

    public boolean lacksReplicas() {
        return !keyspace.rules().isReplica() && minReplicas.isMissing();
    }

    public boolean refusesStaleReads() {
        return isCutOff() && !settings.servesStaleData();
    }

    public Replicas replicas() {
        return replicas;
    }

    /** The offset of the data: what a primary has written, or what a replica has applied. */
    public long offset() {
        return history.offset();
    }

    @Override
    public long run() {
        Address primary = settings.primary();
        if (primary == null && !history.isRecorded()) {
            return IDLE;
        }
        checkInvariants(primary != null);
        long nowMs = keyspace.clock().monotonicMs();
        long appliedOffset = history.offset();
        boolean wasDownloading = upstream.state() == LinkState.DOWNLOADING;
        boolean held = primary != null && upstream.advance(primary, nowMs);
        // The loader has had its turn already, and nothing else would wake it for the end of the download.
        boolean hasDownloadEnded = wasDownloading && upstream.state() != LinkState.DOWNLOADING;
        if (history.offset() != appliedOffset || replicas.advance(nowMs) || hasDownloadEnded) {
            return AT_ONCE;
        }
        return held ? Clock.NANOS_PER_MILLI : TICK_NANOS;
    }

    /** Ends every link, and gives back the buffers. */
    @Override
    public void close() {
        upstream.close();
        replicas.dropAll("this server is stopping");
        history.forget();
    }

    /** A broken invariant stops the server, before it sends or acknowledges an offset that does not match its data. */
    private void checkInvariants(boolean isReplica) {
        history.checkOffsets();
        if (keyspace.rules().isReplica() != isReplica) {
            throw new IllegalStateException("replication and expiry disagree about this server's role");
        }
        if (!isReplica && !history.isLeading()) {
            throw new IllegalStateException(
                    "this primary claims " + history.position() + " but does not count its writes");
        }
        if (upstream.state() == LinkState.UP && (history.isLeading() || !history.isRecorded())) {
            throw new IllegalStateException("this replica applies its primary's stream but does not count its bytes");
        }
    }

    /** Makes incomplete data the start of a new history. No replica may resume from it, since theirs may be complete. */
    private void acceptIncompleteData() {
        if (!skippedCommands().isEmpty()) {
            LOG.warn(
                    "Leading with incomplete data: as a replica, this server skipped {}. Every replica gets a full sync",
                    skippedCommands());
            history.forget();
            skippedCommands().clear();
        }
    }

    private void describeSnapshot(Map<String, String> header) {
        history.writeTo(header);
        SavedPosition position = position();
        if (position != null) {
            position.writeTo(header);
        }
        if (keyspace.hasLocalDeadlines()) {
            header.put(LOCAL_DEADLINES_FIELD, "1");
        }
    }

    private void report(Report report) {
        Address primary = settings.primary();
        report.field("role", primary == null ? "master" : "slave");
        if (primary != null) {
            report.field("master_host", primary.host()).field("master_port", primary.port());
            upstream.report(report);
            boolean isIncomplete = !skippedCommands().isEmpty();
            report.flag("replica_data_incomplete", isIncomplete);
            if (isIncomplete) {
                report.field("replica_skipped_commands", skippedCommands().toString());
            }
            // Sentinel never promotes a replica whose priority is 0.
            report.field("slave_priority", isIncomplete ? 0 : settings.priority())
                    .flag("slave_read_only", settings.isReadOnly())
                    .flag("replica_announced", settings.isAnnounced());
        }
        replicas.report(report);
        minReplicas.report(report);
        history.report(report);
        keyspace.extensions().report(report);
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
        public Map<Extension, String> lackingCopies() {
            return replicas.extensionGuard().lackingCopies();
        }

        @Override
        public void dataReplaced() {
            log.restart();
        }
    }
}
