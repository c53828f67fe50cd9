package dev.ebb.server.clients;

import dev.ebb.base.bytes.ByteSink;
import dev.ebb.commands.Command;
import dev.ebb.commands.Peer;
import dev.ebb.commands.Session;
import dev.ebb.commands.SessionState;
import dev.ebb.commands.Suspension;
import dev.ebb.commands.Transaction;
import dev.ebb.commands.declaration.Group;
import dev.ebb.resp.ProtocolException;
import dev.ebb.resp.Request;
import dev.ebb.resp.RequestReader;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One client: it runs the requests as they arrive, and sends the replies at the end of the turn. */
public final class Connection implements Peer {
    private static final Logger LOG = LoggerFactory.getLogger(Connection.class);
    /** With this much to send, a client lets the turn end before it runs more. */
    private static final int MAX_TURN_REPLY_BYTES = 256 * 1024;

    /** So that a client with no password can't fill the memory with errors that it never reads. */
    private static final int MAX_UNAUTHENTICATED_REPLY_BYTES = 1 << 20;

    private static final long TRIM_AFTER_MS = 2000;

    private enum State {
        OPEN,
        FINISHING,
        CLOSED
    }

    private final Clients clients;
    private final Transport transport;
    private final Session session;
    private final RequestReader reader = new RequestReader();
    /** What arrives during its own script, whose words are views of the reader's buffer. */
    private final ByteSink arrivals = new ByteSink();

    private final Outbox outbox;
    private State state = State.OPEN;
    private @Nullable Consumer<Request> diversion;
    private boolean inputEnded;
    private boolean awaitsTurn;
    private boolean awaitsFlush;
    private boolean flooded;
    private boolean serving;
    private long lastActiveMs;
    private long countedQueryBytes;

    Connection(Clients clients, Transport transport) {
        this.clients = clients;
        this.transport = transport;
        session = clients.executor().newClient(this);
        outbox = new Outbox(transport);
        lastActiveMs = clients.nowMs();
    }

    public Session session() {
        return session;
    }

    public Transport transport() {
        return transport;
    }

    /** Where arriving bytes are to be appended, just before {@link #received}. */
    public ByteSink input() {
        return serving ? arrivals : reader.input();
    }

    public void received(int bytes) {
        clients.bytesIn.add(bytes);
        lastActiveMs = clients.nowMs();
        if (bytesNotRun() > clients.settings().maxQueryBytes.get()) {
            clients.queryLimitCloses.increment();
            drop("it has passed client-query-buffer-limit");
        } else {
            serve(false);
            countQueryBytes();
            clients.enforceQueryTotal();
        }
    }

    /** Hands it to an owner, which takes its further requests, writes to its transport, and applies its own limits. */
    public void divert(Consumer<Request> owner) {
        diversion = owner;
    }

    public boolean isDiverted() {
        return diversion != null;
    }

    public boolean hasUnsentReplies() {
        return !session.replies().isEmpty() || outbox.isHolding();
    }

    /** The client will send no more, but may still be reading. */
    public void inputEnded() {
        inputEnded = true;
        flushLater();
    }

    @Override
    public void wake() {
        discardFlood();
        lastActiveMs = clients.nowMs();
        flushLater();
        if (reader.pendingBytes() > 0) {
            serveLater(true);
        }
    }

    @Override
    public void closeAfterReplies() {
        if (state == State.OPEN) {
            state = State.FINISHING;
            flushLater();
        }
    }

    @Override
    public void close() {
        if (serving && clients.isInterrupting()) {
            // Its script goes on, and needs the session and its rights until it ends.
            closeAfterReplies();
            transport.close();
        } else {
            end(transport::close);
        }
    }

    @Override
    public String address() {
        return transport.remoteAddress();
    }

    @Override
    public String localAddress() {
        return transport.localAddress();
    }

    @Override
    public boolean isLocal() {
        return transport.isLocal();
    }

    @Override
    public void describe(Map<String, String> fields) {
        long unsentBytes = outbox.bytes() + session.replies().size();
        fields.put("idle", Long.toString((clients.nowMs() - lastActiveMs) / 1000));
        fields.put("qbuf", Integer.toString(reader.pendingBytes()));
        fields.put("omem", Long.toString(unsentBytes));
        fields.put("tot-mem", Long.toString(reader.pendingBytes() + unsentBytes));
    }

    void takeTurn() {
        awaitsTurn = false;
        serve(true);
        countQueryBytes();
    }

    void flush(ReplyGate.Rule gate) {
        awaitsFlush = false;
        if (state == State.CLOSED) {
            return;
        }
        if (serving) {
            flushLater();
            return;
        }
        clients.bytesOut.add(session.replies().size());
        outbox.post(session.replies(), session.takeShowsData() ? gate.ticket() : 0, gate.safeTicket());
        if (inputEnded && hasNothingComing()) {
            closeAfterReplies();
        }
        checkOutputLimit();
        if (outbox.isHolding()) {
            flushLater();
        } else if (state == State.FINISHING) {
            end(transport::finish);
        }
    }

    boolean isHeldAtGate() {
        return outbox.isHolding();
    }

    /** Runs about once a second. */
    void inspect() {
        if (outbox.isMoving()) {
            lastActiveMs = clients.nowMs();
        }
        long idleMs = clients.nowMs() - lastActiveMs;
        if (idleMs > TRIM_AFTER_MS) {
            reader.input().trim();
            session.replies().trim();
        }
        long limitMs = clients.settings().idleSeconds.get() * 1000L;
        if (limitMs > 0 && idleMs > limitMs && !isWaiting()) {
            close();
        } else {
            checkOutputLimit();
        }
    }

    private void serve(boolean mayRunScripts) {
        if (serving || !mayRun()) {
            return;
        }
        serving = true;
        flushLater();
        RequestBatch batch = clients.batch();
        clients.dispatcher().beginBatch();
        try {
            int count;
            do {
                // A batch ends before a request that is past the limits, and an AUTH in it may have lifted them.
                reader.limits(clients.requestLimits(session));
                count = batch.fill(reader, session.database());
            } while (count > 0 && run(batch, count, mayRunScripts));
        } catch (ProtocolException e) {
            clients.executor().reject(session, null, "ERR " + e.getMessage());
            closeAfterReplies();
        }
        reader.rewind();
        serving = false;
        if (!arrivals.isEmpty()) {
            reader.input().append(arrivals.view());
            arrivals.clear();
            serveLater(true);
        }
    }

    /** Returns whether the client may go on. */
    private boolean run(RequestBatch batch, int count, boolean mayRunScripts) {
        for (int i = 0; i < count; i++) {
            if (!mayRunScripts && mayHoldScript(batch.command(i))) {
                serveAfterReading();
                return false;
            }
            if (session.replies().size() > MAX_TURN_REPLY_BYTES) {
                serveLater(true);
                return false;
            }
            if (!run(batch.command(i), batch.request(i))) {
                serveLater(false);
                return false;
            }
            reader.consume(batch.request(i));
            if (!mayRun()) {
                return false;
            }
        }
        return true;
    }

    private boolean run(@Nullable Command command, Request request) {
        if (diversion != null) {
            diversion.accept(request);
            return true;
        }
        if (request.size() == 0) {
            return true;
        }
        if (command == null && (request.get(0).is("post") || request.get(0).is("host:"))) {
            // A web page can make a browser post commands to a local port.
            drop("it speaks HTTP");
            return true;
        }
        return clients.dispatcher().dispatch(session, command, request);
    }

    private boolean mayHoldScript(@Nullable Command command) {
        if (command == null || command.group() != Group.TRANSACTIONS) {
            return command != null && command.group() == Group.SCRIPTING;
        }
        Transaction transaction = session.state(Transaction.class);
        return transaction != null && transaction.hasScript();
    }

    private void countQueryBytes() {
        long bytes = state == State.CLOSED ? 0 : bytesNotRun();
        clients.queryBytes += bytes - countedQueryBytes;
        countedQueryBytes = bytes;
    }

    long bytesNotRun() {
        Transaction transaction = session.state(Transaction.class);
        return (long) reader.pendingBytes() + arrivals.size() + (transaction == null ? 0 : transaction.bytes());
    }

    /** Silence is to be expected of a client that waits for something. */
    private boolean isWaiting() {
        return session.suspension() != null
                || session.isSubscribed()
                || awaitsTurn
                || isDiverted()
                || session.states().stream().anyMatch(SessionState::excusesSilence);
    }

    private boolean mayRun() {
        return state == State.OPEN && !flooded && session.suspension() == null;
    }

    /** A client that has stopped sending is taken to have left a wait that may never end. */
    private boolean hasNothingComing() {
        Suspension suspension = session.suspension();
        return suspension == null ? !awaitsTurn : suspension.isOpenEnded();
    }

    /** One script can publish without end, so this cannot wait for the end of the turn, though the closing must. */
    private void discardFlood() {
        long limitBytes = session.isSubscribed() ? outputLimit().hardBytes() : 0;
        flooded |= limitBytes > 0 && session.replies().size() >= limitBytes;
        if (flooded) {
            session.replies().clear();
        }
    }

    private OutputLimit outputLimit() {
        return clients.settings()
                .outputLimit(session.isSubscribed() ? OutputLimit.ClientClass.PUBSUB : OutputLimit.ClientClass.NORMAL);
    }

    private void checkOutputLimit() {
        if (state != State.CLOSED && !isDiverted() && (flooded || outbox.exceeds(outputLimit(), clients.nowMs()))) {
            clients.outputLimitCloses.increment();
            drop("it has passed client-output-buffer-limit");
        } else if (state != State.CLOSED
                && !clients.access().isAuthenticated(session)
                && outbox.bytes() > MAX_UNAUTHENTICATED_REPLY_BYTES) {
            drop("it has not authenticated, and does not read its replies");
        }
    }

    private void serveLater(boolean isReady) {
        if (!awaitsTurn) {
            awaitsTurn = true;
            clients.serveLater(this, isReady);
        }
    }

    private void serveAfterReading() {
        if (!awaitsTurn) {
            awaitsTurn = true;
            clients.serveAfterReading(this);
        }
    }

    private void flushLater() {
        if (!awaitsFlush) {
            awaitsFlush = true;
            clients.flushLater(this);
        }
    }

    void drop(String reason) {
        LOG.warn("Closing client {} at {}: {}", session.id(), address(), reason);
        close();
    }

    private void end(Runnable closing) {
        if (state != State.CLOSED) {
            state = State.CLOSED;
            clients.remove(this);
            countQueryBytes();
            session.closed();
            closing.run();
        }
    }
}
