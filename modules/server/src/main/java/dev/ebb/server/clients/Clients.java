package dev.ebb.server.clients;

import dev.ebb.base.buffers.ChunkPool;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.stats.Counter;
import dev.ebb.base.stats.Section;
import dev.ebb.base.stats.Statistics;
import dev.ebb.base.time.Chore;
import dev.ebb.base.time.Clock;
import dev.ebb.commands.CommandTable;
import dev.ebb.commands.Dispatcher;
import dev.ebb.commands.Executor;
import dev.ebb.commands.Session;
import dev.ebb.commands.acl.AccessControl;
import dev.ebb.keyspace.Prefetcher;
import dev.ebb.resp.RequestLimits;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * All client connections, and the queues of those that have work to do in this turn.
 *
 * <p>A connection usually runs its requests as soon as its socket has been read. It queues in {@code afterReading} if
 * they must wait until all sockets have been read, in {@code toServe} if it was woken or has used up its share of a
 * turn, and in {@code toFlush} if it may have replies to send.
 */
public final class Clients implements Chore {
    private static final long INSPECTION_NANOS = 1000 * Clock.NANOS_PER_MILLI;
    private static final String PROTECTED =
            "DENIED Redis is running in protected mode: the default user has no password, so only connections from"
                    + " the same machine are accepted. Set a password with requirepass or ACL SETUSER. If every machine"
                    + " that can reach this port is trusted, you may set protected-mode to no instead.";

    final Counter bytesIn;
    final Counter bytesOut;
    final Counter queryLimitCloses;
    final Counter outputLimitCloses;

    private final Dispatcher dispatcher;
    private final Executor executor;
    private final AccessControl access;
    private final Clock clock;
    private final ClientSettings settings;
    private final ReplyGate gate = new ReplyGate();
    private final RequestBatch batch;
    /**
     * The batch that other clients use while a slow script runs. The script's own request still occupies
     * {@link #batch}.
     */
    private final RequestBatch spareBatch;

    private final Set<Connection> connections = new LinkedHashSet<>();
    private final Deque<Connection> toServe = new ArrayDeque<>();
    private final Deque<Connection> afterReading = new ArrayDeque<>();
    private final Deque<Connection> toFlush = new ArrayDeque<>();
    private final ChunkPool buffers;
    private final ClientEviction eviction;
    private final Counter accepted;
    private final Counter rejected;
    private RequestLimits requestLimits = RequestLimits.NONE;
    private boolean hurried;
    private boolean interrupting;
    private long nextInspectionNanos;

    public Clients(
            CommandTable table,
            Dispatcher dispatcher,
            Executor executor,
            AccessControl access,
            LongSupplier maxMemory,
            Directives directives,
            Statistics statistics) {
        this.dispatcher = dispatcher;
        this.executor = executor;
        this.access = access;
        clock = executor.keyspace().clock();
        settings = new ClientSettings(directives);
        batch = new RequestBatch(table, executor.keyspace());
        spareBatch = new RequestBatch(table, executor.keyspace());
        buffers = executor.keyspace().buffers();
        eviction = new ClientEviction(connections, buffers, maxMemory, directives, statistics);
        nextInspectionNanos = clock.nanos();
        accepted = statistics.counter("total_connections_received");
        rejected = statistics.counter("rejected_connections");
        bytesIn = statistics.counter("total_net_input_bytes");
        bytesOut = statistics.counter("total_net_output_bytes");
        queryLimitCloses = statistics.counter("client_query_buffer_limit_disconnections");
        outputLimitCloses = statistics.counter("client_output_buffer_limit_disconnections");
        statistics.add(
                Section.CLIENTS,
                report -> report.field(
                                "connected_clients",
                                connections.stream()
                                        .filter(connection -> !connection.isDiverted())
                                        .count())
                        .field("maxclients", settings.maxClients.get()));
    }

    /** A client that is not welcome gets a connection that only tells it why. */
    public Connection accept(Transport transport) {
        Connection connection = new Connection(this, transport, buffers);
        String refusal = refusal(transport);
        if (refusal == null) {
            accepted.increment();
            connections.add(connection);
        } else {
            rejected.increment();
            connection.session().replies().error(refusal);
            connection.closeAfterReplies();
        }
        return connection;
    }

    private @Nullable String refusal(Transport transport) {
        if (connections.size() >= settings.maxClients.get()) {
            return "ERR max number of clients reached";
        }
        return settings.protectedMode.get() && access.isOpen() && !transport.isLocal() ? PROTECTED : null;
    }

    public ClientSettings settings() {
        return settings;
    }

    public ReplyGate gate() {
        return gate;
    }

    /** A copy, so that some can be closed on the way. */
    public List<Connection> all() {
        return List.copyOf(connections);
    }

    /**
     * Serves the clients that have waited until all sockets were read. A script waits for that because a slow one polls
     * the sockets again, and the event loop cannot be entered twice. A lone request waits to be prefetched with others.
     */
    public void serveAfterReading() {
        for (int warm = 0; !afterReading.isEmpty(); warm--) {
            if (warm == 0) {
                warm = prefetchAcrossClients();
            }
            afterReading.remove().takeTurn();
        }
    }

    /** Serves the other clients from inside one client's slow script. Most of their commands get BUSY. */
    public void interrupt(Runnable polling) {
        interrupting = true;
        try {
            polling.run();
            serveAfterReading();
            serveWaiting();
        } finally {
            interrupting = false;
            spareBatch.release();
        }
    }

    /** Serves the clients whose requests had to wait. */
    @Override
    public long run() {
        serveWaiting();
        long nowNanos = clock.nanos();
        if (nowNanos - nextInspectionNanos >= 0) {
            nextInspectionNanos = nowNanos + INSPECTION_NANOS;
            clock.tick();
            all().forEach(Connection::inspect);
            batch.release();
        }
        return nextInspectionNanos - nowNanos;
    }

    /** Ends a turn: sends the replies that the gate lets through, and returns the nanoseconds until the next is due. */
    public long flush() {
        eviction.makeRoom(null, 0);
        hurried = false;
        for (int left = toFlush.size(); left > 0; left--) {
            toFlush.remove().flush(gate.rule());
        }
        return hurried || !toServe.isEmpty() || !afterReading.isEmpty() ? AT_ONCE : IDLE;
    }

    /**
     * Closes the clients whose replies are held at the gate. It is called when the writes that those replies have seen
     * will never be safe, so that the replies must not leave.
     */
    public void closeThoseAtGate() {
        // This turn's replies have seen the same, and have yet to reach the gate.
        flush();
        all().stream().filter(Connection::isHeldAtGate).forEach(Connection::close);
    }

    Dispatcher dispatcher() {
        return dispatcher;
    }

    Executor executor() {
        return executor;
    }

    AccessControl access() {
        return access;
    }

    RequestBatch batch() {
        return interrupting ? spareBatch : batch;
    }

    boolean isInterrupting() {
        return interrupting;
    }

    void serveAfterReading(Connection connection) {
        afterReading.add(connection);
    }

    long nowMs() {
        return clock.nowMs();
    }

    RequestLimits requestLimits(Session session) {
        if (!access.isAuthenticated(session)) {
            return RequestLimits.UNAUTHENTICATED;
        }
        if (requestLimits.maxBulkBytes() != executor.maxStringBytes()) {
            requestLimits = RequestLimits.ofBulk(executor.maxStringBytes());
        }
        return requestLimits;
    }

    void serveLater(Connection connection) {
        toServe.add(connection);
    }

    void flushLater(Connection connection) {
        toFlush.add(connection);
    }

    /** Asks for the next turn to come at once, as some connection has more to do. */
    void hurry() {
        hurried = true;
    }

    ClientEviction eviction() {
        return eviction;
    }

    void remove(Connection connection) {
        connections.remove(connection);
    }

    /**
     * Prefetches the keys of the next few clients in {@link #afterReading}, and returns how many clients that covers.
     */
    private int prefetchAcrossClients() {
        int count = Math.min(afterReading.size(), Prefetcher.MAX_KEYS);
        if (count > 1) {
            Iterator<Connection> next = afterReading.iterator();
            for (int i = 0; i < count; i++) {
                next.next().announceTo(batch());
            }
            batch().prefetchExpected();
        }
        return count;
    }

    private void serveWaiting() {
        for (int left = toServe.size(); left > 0 && !toServe.isEmpty(); left--) {
            toServe.remove().takeTurn();
        }
    }
}
