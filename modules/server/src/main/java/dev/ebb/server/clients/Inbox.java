package dev.ebb.server.clients;

import dev.ebb.base.buffers.ByteChain;
import dev.ebb.base.buffers.ChunkPool;
import dev.ebb.base.buffers.Purpose;
import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Session;
import dev.ebb.commands.Transaction;
import dev.ebb.resp.Request;
import dev.ebb.resp.RequestReader;
import java.nio.ByteBuffer;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;

/** One client's requests, from their arrival until they have run. Its limits count those in a transaction too. */
final class Inbox {
    /** More input than this is likely to be a pipeline, whose keys are prefetched anyway. */
    private static final int MAX_LONE_REQUEST_BYTES = 256;

    /**
     * A request waits for the other sockets only if its chunk is this small. The chunk after a large request is large
     * too, and many waiting clients must not each hold one.
     */
    private static final int MAX_LONE_CHUNK_BYTES = 4096;

    private static final int MAX_IN_PLACE_BYTES = 128 * 1024;

    private final Clients clients;
    private final Session session;
    private final ByteChain bytes;
    private final RequestReader reader;

    Inbox(Clients clients, Session session, ChunkPool buffers) {
        this.clients = clients;
        this.session = session;
        bytes = new ByteChain(buffers, Purpose.REQUESTS);
        reader = new RequestReader(bytes);
    }

    /** Whether {@code client-query-buffer-limit} allows so many more bytes. */
    boolean admits(int moreBytes) {
        return pendingBytes() + queuedBytes(Transaction::encodedBytes) + moreBytes
                <= clients.settings().maxQueryBytes.get();
    }

    void append(ByteBuffer arrived) {
        bytes.append(arrived);
    }

    /**
     * Lets the socket write straight into a large chunk, and returns how many bytes it wrote. Near a memory limit it
     * returns 0 without reading.
     */
    int appendFrom(ToIntFunction<Slice> socket) {
        if (!admits(MAX_IN_PLACE_BYTES) || !clients.eviction().canSpare(MAX_IN_PLACE_BYTES)) {
            return 0;
        }
        try {
            return bytes.appendFrom(MAX_IN_PLACE_BYTES, socket);
        } catch (MemoryExhaustedException e) {
            return 0;
        }
    }

    /**
     * The reader, with the limits on request size that apply to the client now. They are lower before AUTH, and input
     * that has been parsed is not checked again.
     */
    RequestReader reader() {
        reader.limits(clients.requestLimits(session));
        return reader;
    }

    void consume(Request request) {
        reader.consume(request);
    }

    /** Frees the requests that have run. Those that were read ahead will be read again. */
    void discardConsumed() {
        reader.discardConsumed();
    }

    void clear() {
        reader.clear();
    }

    boolean looksLikeLoneRequest() {
        return bytes.size() <= MAX_LONE_REQUEST_BYTES && bytes.heldBytes() <= MAX_LONE_CHUNK_BYTES;
    }

    long pendingBytes() {
        return reader.pendingBytes();
    }

    long room() {
        return bytes.room();
    }

    long heldBytes() {
        return bytes.heldBytes() + queuedBytes(Transaction::heldBytes);
    }

    private long queuedBytes(ToLongFunction<Transaction> measure) {
        Transaction transaction = session.state(Transaction.class);
        return transaction == null ? 0 : measure.applyAsLong(transaction);
    }
}
