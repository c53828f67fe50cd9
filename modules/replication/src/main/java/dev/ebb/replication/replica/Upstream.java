package dev.ebb.replication.replica;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.buffers.ByteChain;
import dev.ebb.base.buffers.ChunkPool;
import dev.ebb.base.buffers.Purpose;
import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.stats.Counter;
import dev.ebb.base.stats.Report;
import dev.ebb.base.stats.Statistics;
import dev.ebb.base.time.Clock;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.effects.EffectStream;
import dev.ebb.keyspace.store.Extension;
import dev.ebb.replication.history.ReplicationHistory;
import dev.ebb.replication.history.StreamPosition;
import dev.ebb.replication.link.Address;
import dev.ebb.replication.link.Dialer;
import dev.ebb.replication.link.PrimaryLink;
import dev.ebb.replication.setup.LocalLog;
import dev.ebb.replication.setup.ReplicationSettings;
import dev.ebb.replication.setup.SyncFiles;
import dev.ebb.resp.RequestReader;
import java.io.IOException;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A replica's connection to its primary. It dials until it has a link, and takes that through the {@link LinkState}s. */
public final class Upstream {
    private static final Logger LOG = LoggerFactory.getLogger(Upstream.class);
    private static final long REDIAL_MS = 1000;
    private static final long HEARTBEAT_MS = 1000;
    private static final long NEVER = Long.MIN_VALUE;

    /** Is told what a sync does to this server, and reports on this server's own replicas. */
    public interface Observer {
        /** The id is no longer the one that this server's own replicas know. */
        void historyChanged();

        /** A snapshot has replaced the data, so this server's AOF no longer describes it. */
        void dataReplaced();

        /** For each extension that a copy down the chain cannot hold, the address of one such copy. */
        Map<Extension, String> lackingCopies();
    }

    private final Clock clock;
    private final EffectStream effects;
    private final ChunkPool buffers;
    private final ReplicationHistory history;
    private final SyncFiles files;
    private final ReplicationSettings settings;
    private final Dialer dialer;
    private final IntSupplier listeningPort;
    private final BooleanSupplier isHeld;
    private final LocalLog log;
    private final Observer observer;
    private final StreamFollower follower;
    private final SnapshotLoad snapshotLoad;
    private final DataProtection protection;
    private final Counter receivedBytes;
    private @Nullable LinkSession session;
    private long nextDialMs = NEVER;
    private long downSinceMs = NEVER;
    private String lastFailure = "";

    private Takeover takeover = Takeover.UNASKED;

    public Upstream(
            Keyspace keyspace,
            ReplicationHistory history,
            SyncFiles files,
            LocalLog log,
            ReplicationSettings settings,
            UpstreamContext context,
            Observer observer,
            Statistics statistics) {
        this.history = history;
        this.files = files;
        this.log = log;
        isHeld = context.isHeld();
        this.settings = settings;
        this.observer = observer;
        clock = keyspace.clock();
        effects = keyspace.effects();
        buffers = keyspace.buffers();
        dialer = context.dialer();
        listeningPort = context.listeningPort();
        follower = new StreamFollower(keyspace, context.replayer(), history, settings.readAhead(), statistics);
        snapshotLoad = new SnapshotLoad(keyspace, history, files, settings, follower, observer);
        protection = new DataProtection(keyspace, history.origin(), settings);
        receivedBytes = statistics.counter("total_net_repl_input_bytes");
    }

    public LinkState state() {
        return session == null ? LinkState.DOWN : session.state;
    }

    /** The database that the stream has selected at this server's offset. */
    public int database() {
        return follower.database();
    }

    public void selectDatabase(int database) {
        follower.reset(database);
    }

    /** Why the last link ended, or nothing if one has come up since. */
    public String lastFailure() {
        return lastFailure;
    }

    public boolean hasRefused() {
        return protection.hasRefused();
    }

    public void trustNextPrimary() {
        protection.waiveUntilInSync();
    }

    public boolean hasLostData() {
        return snapshotLoad.hasDroppedData();
    }

    public void acceptLostData() {
        snapshotLoad.acceptLoss();
    }

    /** Whether a snapshot is being loaded that has yet to arrive whole. */
    public boolean isLoadingEarly() {
        return snapshotLoad.isEarly();
    }

    public void askForTakeover() {
        takeover = Takeover.ASKED;
    }

    public Takeover takeover() {
        return takeover;
    }

    /** Ends the link, if any. */
    public void close() {
        if (session != null) {
            session.end();
        }
    }

    /** Ends the link, and a load that depends on it, because the primary is now another or none. */
    public void abandon() {
        close();
        snapshotLoad.cancelEarly();
        takeover = Takeover.UNASKED;
        nextDialMs = NEVER;
        downSinceMs = NEVER;
        lastFailure = "";
    }

    /** Returns whether the stream is held up by something here: a snapshot, a script or a pause. */
    public boolean advance(Address primary, long nowMs) {
        if (session == null && nowMs >= nextDialMs && !files.loader().isLoading() && !hasRefused()) {
            nextDialMs = nowMs + REDIAL_MS;
            // A former primary stops counting its own writes only now. REPLICAOF may have run inside a transaction,
            // whose earlier writes belong to the stream.
            history.stopLeading();
            session = new LinkSession(primary, nowMs);
        }
        LinkSession current = session;
        return current != null && current.advance(nowMs);
    }

    public void report(Report report) {
        long nowMs = clock.monotonicMs();
        LinkSession current = session;
        boolean up = state() == LinkState.UP;
        long silentSeconds = current == null ? -1 : (nowMs - current.heardMs) / 1000;
        long unapplied = up && current != null ? current.reader.pendingBytes() + follower.heldBytes() : 0;
        report.field("master_link_status", up ? "up" : "down")
                .field("master_last_io_seconds_ago", up ? silentSeconds : -1)
                .flag("master_sync_in_progress", state() == LinkState.DOWNLOADING || state() == LinkState.LOADING)
                .field("slave_read_repl_offset", history.offset() + unapplied)
                .field("slave_repl_offset", history.offset());
        if (current != null && current.download != null) {
            current.download.report(report);
            report.field("master_sync_last_io_seconds_ago", silentSeconds);
        }
        if (!up) {
            protection.report(report);
            report.field("master_link_down_since_seconds", downSinceMs == NEVER ? -1 : (nowMs - downSinceMs) / 1000);
        }
    }

    /** One link, from dialing until it ends. After that its state is DOWN, and it ignores late callbacks. */
    private final class LinkSession implements Dialer.Listener {
        private final RequestReader reader = new RequestReader(new ByteChain(buffers, Purpose.REPLICATION));
        private final Address primary;
        private final PrimaryLink link;
        private final Acknowledgements acknowledgements;
        private LinkState state = LinkState.DIALING;
        private @Nullable Handshake handshake;
        private @Nullable StreamPosition snapshotPosition;
        private @Nullable Download download;
        private boolean hasStartedLoad;
        private boolean reading = true;
        private long heardMs;
        private long heartbeatMs;

        LinkSession(Address primary, long nowMs) {
            this.primary = primary;
            heardMs = nowMs;
            link = dialer.dial(primary, this);
            acknowledgements = new Acknowledgements(link, history, effects, log, observer::lackingCopies);
        }

        @Override
        public void connected() {
            if (state == LinkState.DIALING) {
                moveTo(LinkState.HANDSHAKE);
                StreamPosition own = history.isRecorded() ? history.position() : null;
                handshake = new Handshake(link, settings, listeningPort.getAsInt(), own, takeover == Takeover.ASKED);
            }
        }

        @Override
        public ByteChain input() {
            return reader.input();
        }

        @Override
        public void received(int bytes) {
            receivedBytes.add(bytes);
            heardMs = clock.monotonicMs();
            consumeInput();
        }

        @Override
        public void closed(String cause) {
            if (state == LinkState.DOWN) {
                return;
            }
            // A primary that stays down would otherwise fill the log.
            if (!cause.equals(lastFailure)) {
                LOG.warn("No link to the primary {}: {}", primary, cause);
            }
            lastFailure = cause;
            end();
        }

        boolean advance(long nowMs) {
            if (!reading || state == LinkState.DOWNLOADING) {
                consumeInput();
            }
            if (state == LinkState.UP) {
                acknowledgements.advance();
            }
            if (!reading) {
                // This server has stopped reading, so the silence is not the primary's fault.
                heardMs = nowMs;
            }
            if (nowMs - heardMs > settings.timeoutMs()) {
                closed("it was silent for longer than repl-timeout");
            } else if (nowMs - heartbeatMs >= HEARTBEAT_MS) {
                heartbeatMs = nowMs;
                sendHeartbeat();
            }
            return state == LinkState.UP && !reading;
        }

        void end() {
            if (state == LinkState.UP) {
                downSinceMs = clock.monotonicMs();
                follower.reset(follower.database());
                follower.release();
            }
            if (state == LinkState.DOWNLOADING) {
                requireNonNull(download).discard();
            }
            moveTo(LinkState.DOWN);
            session = null;
            reader.clear();
            link.close();
        }

        /** Consumes the input. One read can hold the end of the handshake, a whole snapshot and the start of the stream. */
        private void consumeInput() {
            if (isHeld.getAsBoolean()) {
                setReading(false);
                if (snapshotLoad.isEarly()) {
                    // Reading has stopped for a shutdown, so the load would never get the rest of its snapshot. A
                    // shutdown that has to write a new AOF waits for the load, and would hang with it.
                    closed("this server is stopping");
                }
                return;
            }
            try {
                if (state == LinkState.HANDSHAKE) {
                    shakeHands();
                }
                if (state == LinkState.DOWNLOADING) {
                    download(requireNonNull(download));
                }
                if (state == LinkState.UP) {
                    setReading(follower.apply(reader));
                    if (follower.takeAckRequest()) {
                        acknowledgements.answer();
                    }
                }
            } catch (DivergedException e) {
                observer.historyChanged();
                history.forget();
                closed(String.valueOf(e.getMessage()));
            } catch (MemoryExhaustedException e) {
                closed("there is no memory for its stream: " + e.getMessage());
            } catch (SyncException e) {
                settleTakeover(Takeover.REFUSED);
                closed(String.valueOf(e.getMessage()));
            }
        }

        private void shakeHands() throws SyncException {
            setReading(true);
            Handshake.Outcome outcome = requireNonNull(handshake).advance(reader.input());
            if (outcome == null) {
                return;
            }
            settleTakeover(Takeover.ACCEPTED);
            if (outcome.isFull()) {
                protection.checkFullSync(primary, handshake.origin());
                LOG.info("Full sync from the primary {}, at {}", primary, outcome.position());
                snapshotPosition = outcome.position();
                download = new Download(files, settings.downloadQueueBytes());
                moveTo(LinkState.DOWNLOADING);
                return;
            }
            if (!outcome.position().id().equals(history.id())) {
                history.rename(outcome.position().id());
                observer.historyChanged();
            }
            comeUp();
        }

        private void settleTakeover(Takeover answer) {
            if (takeover == Takeover.ASKED) {
                takeover = answer;
            }
        }

        private void download(Download snapshot) throws SyncException {
            snapshot.advance(reader.input());
            setReading(snapshot.wantsBytes());
            if (!hasStartedLoad && snapshotLoad.mayStart(snapshot)) {
                try {
                    snapshotLoad.start(snapshot, requireNonNull(snapshotPosition), this::loaded);
                    hasStartedLoad = true;
                } catch (IOException e) {
                    throw new SyncException("its snapshot cannot be opened: " + e);
                }
            }
            if (hasStartedLoad && snapshot.isWhole()) {
                moveTo(LinkState.LOADING);
            }
        }

        private void loaded(@Nullable IOException failure) {
            if (failure != null) {
                LOG.error("Cannot load the snapshot of the primary {}: {}", primary, failure.getMessage());
                closed("its snapshot cannot be loaded");
            } else if (state == LinkState.LOADING) {
                comeUp();
            }
            download = null;
        }

        private void comeUp() {
            LOG.info("In sync with the primary {}, from {}", primary, history.position());
            protection.inSyncWith(requireNonNull(handshake).origin());
            moveTo(LinkState.UP);
            lastFailure = "";
            acknowledgements.send();
        }

        private void sendHeartbeat() {
            if (state == LinkState.UP) {
                follower.release();
                acknowledgements.send();
            } else if (state == LinkState.LOADING || (state == LinkState.DOWNLOADING && !reading)) {
                link.send("\n");
            }
        }

        private void moveTo(LinkState next) {
            if (!state.leadsTo(next)) {
                throw new IllegalStateException("the link to " + primary + " cannot go from " + state + " to " + next);
            }
            state = next;
        }

        private void setReading(boolean reads) {
            if (reading != reads) {
                reading = reads;
                link.setReading(reads);
            }
        }
    }
}
