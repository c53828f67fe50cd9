package dev.ebb.server.clients;

import dev.ebb.base.buffers.ChunkPool;
import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Command;
import dev.ebb.commands.Peer;
import dev.ebb.commands.Postponements;
import dev.ebb.commands.Session;
import dev.ebb.commands.SessionState;
import dev.ebb.commands.Suspension;
import dev.ebb.resp.ProtocolException;
import dev.ebb.resp.Request;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One client: it runs the requests as they arrive, and sends the replies at the end of the turn.
 *
 * <pre>
 * OPEN --QUIT, a protocol error, the end of its input--&gt; FINISHING --all replies are sent--&gt; CLOSED
 * OPEN or FINISHING --a limit--&gt; DROPPED --the end of the turn--&gt; CLOSED
 * any --the socket closes, CLIENT KILL, a time-out--&gt; CLOSED
 * </pre>
 *
 * <p>Only an open connection runs requests. A limit can strike anywhere, such as inside another client's PUBLISH,
 * where closing would change the very list of subscribers that is being walked. So a dropped connection gives back its
 * buffers at once, and leaves its channels, waits and transaction at the end of the turn.
 *
 * <p>Invariants:
 *
 * <ul>
 *   <li>Requests run in order, and one is consumed only when it has run. One that has to wait is read again on waking.
 *   <li>While it is serving, its input only grows, as the running request's words are views of it.
 *   <li>Replies leave only between its commands, and never once one of them has a gap.
 *   <li>When it is closed and no longer serving, it holds no chunk.
 * </ul>
 */
public final class Connection implements Peer {
    private static final Logger LOG = LoggerFactory.getLogger(Connection.class);

    /** With this many new bytes to send, a client lets the turn end before it runs more. */
    private static final int MAX_TURN_REPLY_BYTES = 256 * 1024;

    /** So that a client with no password can't fill the memory with errors that it never reads. */
    private static final int MAX_UNAUTHENTICATED_REPLY_BYTES = 1 << 20;

    private enum State {
        OPEN,
        FINISHING,
        DROPPED,
        CLOSED
    }

    private final Clients clients;
    private final Transport transport;
    private final Session session;
    private final Inbox inbox;
    private final Outbox outbox;
    private State state = State.OPEN;
    private @Nullable Consumer<Request> diversion;
    private boolean serving;
    private boolean inputEnded;
    private long lastActiveMs;
    private long keptBytes;

    // Whether it is in the queues of its Clients, which must hold it only once.
    private boolean awaitsTurn;
    private boolean awaitsFlush;

    Connection(Clients clients, Transport transport, ChunkPool buffers) {
        this.clients = clients;
        this.transport = transport;
        session = clients.executor().newClient(this);
        inbox = new Inbox(clients, session, buffers);
        outbox = new Outbox(session.replies().bytes(), transport);
        lastActiveMs = clients.nowMs();
    }

    public Session session() {
        return session;
    }

    public Transport transport() {
        return transport;
    }

    /** Takes a copy of bytes that have arrived, and runs the requests that they complete. */
    public void receive(ByteBuffer bytes) {
        if (take(bytes)) {
            serveInput(false);
        }
    }

    /**
     * As {@link #receive}, from a socket that is not about to close. A lone request then waits until the other sockets
     * have been read, so that the keys of all can be prefetched together.
     */
    public void receiveAmongOthers(ByteBuffer bytes) {
        if (take(bytes)) {
            serveInput(inbox.looksLikeLoneRequest() && clients.batch().prefetchesIn(session.database()));
        }
    }

    /**
     * As {@link #receive}, but the socket writes straight into this connection's input.
     *
     * @param socket is given room, and returns how many bytes it has written there
     * @return that count. After 0, whatever the socket has is to be passed to {@link #receive}.
     */
    public int receiveInPlace(ToIntFunction<Slice> socket) {
        int count = state == State.OPEN ? inbox.appendFrom(socket) : 0;
        if (count > 0) {
            noteArrival(count);
            serveInput(false);
        }
        return count;
    }

    /**
     * Hands this connection to another owner, as when it becomes a replica's link. The owner takes its further
     * requests, writes to its transport, and applies its own limits.
     */
    public void divert(Consumer<Request> owner) {
        diversion = owner;
    }

    public boolean isDiverted() {
        return diversion != null;
    }

    public boolean hasUnsentReplies() {
        return !session.replies().isEmpty();
    }

    /** The client will send no more, but may still be reading. */
    public void inputEnded() {
        inputEnded = true;
        flushLater();
    }

    /** The transport has sent all that it had taken. */
    public void drained() {
        if (hasUnsentReplies()) {
            flushLater();
            clients.hurry();
        }
    }

    @Override
    public void wake() {
        if (session.isSubscribed() && outputLimit().isPassedBy(outbox.bytes())) {
            dropForOutput();
        }
        lastActiveMs = clients.nowMs();
        flushLater();
        if (inbox.pendingBytes() > 0) {
            serveLater();
        }
    }

    @Override
    public void requestTurn() {
        clients.hurry();
    }

    @Override
    public boolean isLeaving() {
        return state != State.OPEN || inputEnded;
    }

    @Override
    public boolean admitsReplyBytes(long count) {
        if (outputLimit().isPassedBy(outbox.bytes() + count)) {
            dropForOutput();
        } else {
            clients.eviction().makeRoom(this, count);
        }
        return isAlive();
    }

    @Override
    public boolean admitsKeptBytes(long count) {
        if (state != State.CLOSED) {
            keptBytes += count;
            clients.eviction().countKept(count);
        }
        return isAlive();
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
            discard();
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
        fields.put("fd", Integer.toString(transport.descriptor()));
        fields.put("idle", Long.toString((clients.nowMs() - lastActiveMs) / 1000));
        fields.put("qbuf", Long.toString(inbox.pendingBytes()));
        fields.put("qbuf-free", Long.toString(inbox.room()));
        fields.put("oll", Integer.toString(session.replies().bytes().chunkCount()));
        fields.put("omem", Long.toString(outbox.bytes()));
        fields.put("tot-mem", Long.toString(memoryBytes()));
        fields.put("events", transport.unsentBytes() > 0 ? "rw" : "r");
    }

    void takeTurn() {
        awaitsTurn = false;
        serve(true);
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
        if (!session.replies().isWhole()) {
            drop("there is no memory for its replies");
        }
        if (isAlive()) {
            send(gate);
        }
        if (state == State.DROPPED) {
            end(transport::close);
        } else if (state == State.FINISHING && !hasUnsentReplies()) {
            end(transport::finish);
        }
    }

    private void send(ReplyGate.Rule gate) {
        clients.bytesOut.add(outbox.unpostedBytes());
        outbox.post(takeTicket(gate), gate.safeTicket());
        if (outbox.send()) {
            flushLater();
            clients.hurry();
        } else if (outbox.isHolding()) {
            flushLater();
        }
        if (inputEnded && hasNothingComing()) {
            closeAfterReplies();
        }
        checkOutputLimit();
    }

    private long takeTicket(ReplyGate.Rule gate) {
        if (!session.takeShowsData()) {
            return 0;
        }
        return session.takeRequiresCommit() ? gate.ticket() : gate.replyTicket();
    }

    /** Whether it has neither been dropped nor closed. */
    boolean isAlive() {
        return state == State.OPEN || state == State.FINISHING;
    }

    long memoryBytes() {
        return bufferBytes() + keptBytes;
    }

    /** The heap that its subscriptions, watched keys, tracked prefixes and blocked command take. */
    long keptBytes() {
        return keptBytes;
    }

    /** What its requests, its transaction and its replies hold. */
    long bufferBytes() {
        return inbox.heldBytes() + session.replies().bytes().heldBytes();
    }

    /** Logs why it has to go, unless it is going already. */
    void drop(String reason) {
        if (isAlive()) {
            LOG.warn("Closing client {} at {}: {}", session.id(), address(), reason);
            discard();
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
        long limitMs = clients.settings().idleSeconds.get() * 1000L;
        if (limitMs > 0 && idleMs > limitMs && !isWaiting()) {
            close();
        } else {
            checkOutputLimit();
        }
    }

    /** Adds the key of its next request to a prefetch, and leaves that request unread. */
    void announceTo(RequestBatch batch) {
        if (!serving && mayRun()) {
            batch.expect(inbox.reader(), session.database());
        }
    }

    private boolean take(ByteBuffer bytes) {
        noteArrival(bytes.remaining());
        if (state != State.OPEN) {
            return false;
        }
        if (!inbox.admits(bytes.remaining())) {
            clients.queryLimitCloses.increment();
            drop("it has passed client-query-buffer-limit");
            return false;
        }
        try {
            inbox.append(bytes);
            return true;
        } catch (MemoryExhaustedException e) {
            dropForInput(e);
            return false;
        }
    }

    private void noteArrival(int bytes) {
        clients.bytesIn.add(bytes);
        lastActiveMs = clients.nowMs();
    }

    private void serveInput(boolean afterOthersAreRead) {
        if (serving) {
            serveLater();
        } else if (afterOthersAreRead) {
            serveAfterReading();
        } else {
            serve(false);
        }
        clients.eviction().makeRoom(this, 0);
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
                count = batch.fill(inbox.reader(), session.database());
            } while (count > 0 && run(batch, count, mayRunScripts));
        } catch (ProtocolException e) {
            clients.executor().reject(session, null, "ERR " + e.getMessage());
            closeAfterReplies();
        } catch (MemoryExhaustedException | OutOfMemoryError e) {
            // A handler that runs out of memory gives an error reply. This shortage came outside any handler, so a
            // reply may be missing, and the client cannot go on.
            batch.release();
            dropForInput(e);
        }
        serving = false;
        if (state == State.OPEN) {
            inbox.discardConsumed();
        } else {
            inbox.clear();
        }
    }

    /** Returns whether the client may go on. */
    private boolean run(RequestBatch batch, int count, boolean mayRunScripts) {
        for (int i = 0; i < count; i++) {
            if (!mayRunScripts && batch.mayHoldScript(i, session)) {
                serveAfterReading();
                return false;
            }
            if (outbox.unpostedBytes() > MAX_TURN_REPLY_BYTES) {
                serveLater();
                return false;
            }
            clients.executor().expectMore(i + 1 < count);
            if (!run(batch.command(i), batch.request(i))) {
                return false;
            }
            inbox.consume(batch.request(i));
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

    /** Silence is to be expected of a client that waits for something. */
    private boolean isWaiting() {
        return session.suspension() != null
                || session.isSubscribed()
                || awaitsTurn
                || Postponements.holds(session)
                || isDiverted()
                || session.states().stream().anyMatch(SessionState::excusesSilence);
    }

    private boolean mayRun() {
        return state == State.OPEN && session.replies().isWhole() && session.suspension() == null;
    }

    /**
     * Whether a client that has closed its sending side is owed no further reply. If it is blocked in a wait that may
     * never end, it is assumed to have gone.
     */
    private boolean hasNothingComing() {
        Suspension suspension = session.suspension();
        return suspension == null ? !awaitsTurn && !Postponements.holds(session) : suspension.isOpenEnded();
    }

    private OutputLimit outputLimit() {
        return clients.settings()
                .outputLimit(session.isSubscribed() ? OutputLimit.ClientClass.PUBSUB : OutputLimit.ClientClass.NORMAL);
    }

    private void checkOutputLimit() {
        if (!isDiverted() && outbox.exceeds(outputLimit(), clients.nowMs())) {
            dropForOutput();
        } else if (!clients.access().isAuthenticated(session) && outbox.bytes() > MAX_UNAUTHENTICATED_REPLY_BYTES) {
            drop("it has not authenticated, and does not read its replies");
        }
    }

    private void serveLater() {
        if (!awaitsTurn) {
            awaitsTurn = true;
            clients.serveLater(this);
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

    private void dropForInput(Throwable shortage) {
        clients.queryLimitCloses.increment();
        drop("there is no memory for its request: " + shortage.getMessage());
    }

    private void dropForOutput() {
        if (isAlive()) {
            clients.outputLimitCloses.increment();
            drop("it has passed client-output-buffer-limit");
        }
    }

    private void discard() {
        if (isAlive()) {
            state = State.DROPPED;
            releaseBuffers();
            flushLater();
            clients.hurry();
        }
    }

    private void end(Runnable closing) {
        if (state != State.CLOSED) {
            state = State.CLOSED;
            clients.eviction().countKept(-keptBytes);
            clients.remove(this);
            session.closed();
            releaseBuffers();
            closing.run();
        }
    }

    private void releaseBuffers() {
        session.replies().close();
        outbox.clear();
        if (!serving) {
            inbox.clear();
        }
    }
}
