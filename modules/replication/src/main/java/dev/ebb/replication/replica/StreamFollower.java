package dev.ebb.replication.replica;

import dev.ebb.base.buffers.ByteChain;
import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import dev.ebb.base.stats.Counter;
import dev.ebb.base.stats.Statistics;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.Prefetcher;
import dev.ebb.keyspace.effects.ReplayResult;
import dev.ebb.keyspace.effects.Replayer;
import dev.ebb.replication.history.Backlog;
import dev.ebb.replication.history.ReplicationHistory;
import dev.ebb.replication.history.SkippedCommands;
import dev.ebb.resp.ProtocolException;
import dev.ebb.resp.Request;
import dev.ebb.resp.RequestReader;
import java.util.Arrays;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Applies the primary's stream, and appends the very bytes to the backlog, whose end is this replica's offset.
 *
 * <p>Invariant: the offset never stands inside a transaction. Its bytes are held until its EXEC, so a link that breaks
 * there resumes at the MULTI.
 */
final class StreamFollower {
    private static final Logger LOG = LoggerFactory.getLogger(StreamFollower.class);

    private static final int MAX_LOGGED_BYTES = 200;

    /** Stands among the skipped commands for the rest of a write or a transaction that ran out of memory halfway. */
    private static final String PARTLY_APPLIED = "out-of-memory";

    private final Request[] batch;
    private final OpenTransaction openTransaction;
    private final Keyspace keyspace;
    private final Replayer replayer;
    private final Backlog backlog;
    private final SkippedCommands skippedCommands;
    private final Prefetcher prefetcher;
    private final Counter errors;
    private boolean ackRequested;
    /** How many bytes the reader had consumed after the last request that left no transaction open. */
    private long wholeOffset;

    StreamFollower(
            Keyspace keyspace, Replayer replayer, ReplicationHistory history, int readAhead, Statistics statistics) {
        this.keyspace = keyspace;
        this.replayer = replayer;
        backlog = history.backlog();
        skippedCommands = history.skippedCommands();
        openTransaction = new OpenTransaction(keyspace.buffers(), backlog);
        batch = new Request[readAhead];
        prefetcher = keyspace.newPrefetcher();
        errors = statistics.counter("unexpected_error_replies");
        Arrays.setAll(batch, i -> new Request());
    }

    /** Applies the requests that have arrived whole. Returns false if it has to wait for a snapshot, a script or a pause. */
    boolean apply(RequestReader reader) throws SyncException {
        if (keyspace.effects().isInUnit() || keyspace.rules().areWritesPaused()) {
            return false;
        }
        ByteChain input = reader.input();
        long start = reader.position();
        wholeOffset = start;
        replayer.beginBatch();
        try {
            for (int count = readAhead(reader); count > 0; count = readAhead(reader)) {
                if (!applyBatch(reader, count)) {
                    return false;
                }
            }
            return true;
        } catch (ProtocolException e) {
            throw new SyncException(
                    "its stream is malformed: " + Words.quote(Slice.of(String.valueOf(e.getMessage()))));
        } finally {
            record(input, wholeOffset - start, reader.position() - start);
            reader.discardConsumed();
        }
    }

    /** Whether an acknowledgement has become due since the last call. */
    boolean takeAckRequest() {
        boolean requested = ackRequested;
        ackRequested = false;
        return requested;
    }

    long heldBytes() {
        return openTransaction.size();
    }

    int database() {
        return replayer.database();
    }

    /** Forgets an unfinished transaction, and goes on in this database. */
    void reset(int database) {
        replayer.reset(database);
        openTransaction.clear();
    }

    /** Lets go of the last requests' words, of which there may be millions. */
    void release() {
        for (Request request : batch) {
            request.release();
        }
    }

    private int readAhead(RequestReader reader) {
        int count = 0;
        while (count < batch.length && reader.next(batch[count])) {
            count++;
        }
        Database database = keyspace.database(replayer.database());
        if (count > 1 && prefetcher.paysFor(database)) {
            for (int i = 0; i < count; i++) {
                prefetcher.add(batch[i]);
            }
            prefetcher.warm(database);
        }
        return count;
    }

    private boolean applyBatch(RequestReader reader, int count) throws DivergedException {
        for (int i = 0; i < count; i++) {
            Request request = batch[i];
            if (!takeAsMessage(request)) {
                long changes = keyspace.changes();
                ReplayResult result = replay(request);
                if (result == ReplayResult.MUST_WAIT) {
                    return false;
                }
                if (result instanceof ReplayResult.Unsupported unsupported) {
                    noteSkipped(unsupported.names(), unsupported.error());
                } else if (result instanceof ReplayResult.Failed failed) {
                    noteSkipped(List.of(failed.command()), failed.error());
                } else if (result == ReplayResult.OUT_OF_MEMORY) {
                    errors.increment();
                    if (keyspace.changes() != changes) {
                        // The primary never held this state, so the mark keeps a failover from choosing it.
                        skippedCommands.add(PARTLY_APPLIED);
                    }
                    throw new DivergedException("this server has no memory for its " + excerpt(request.get(0)));
                }
            }
            reader.consume(request);
            if (!replayer.isInTransaction()) {
                wholeOffset = request.endPosition();
            }
        }
        return true;
    }

    private ReplayResult replay(Request request) {
        try {
            return replayer.apply(request);
        } catch (MemoryExhaustedException e) {
            if (replayer.isInTransaction()) {
                // Nothing of an open transaction has been applied, so the next link can resume at its MULTI.
                throw e;
            }
            // Any part of it may have been applied, so it must not be received a second time.
            return ReplayResult.OUT_OF_MEMORY;
        }
    }

    /** Whether the request is about the link, and not about the data. */
    private boolean takeAsMessage(Request request) {
        if (request.size() > 1 && request.get(0).is("replconf")) {
            ackRequested |= request.get(1).is("getack");
            return true;
        }
        return request.size() == 0 || request.get(0).is("ping");
    }

    /** Moves the bytes that were applied to the backlog, and holds those of a transaction that is still open. */
    private void record(ByteChain input, long wholeBytes, long takenBytes) {
        if (wholeBytes > 0) {
            openTransaction.commit();
            input.forEachPiece(0, wholeBytes, backlog::append);
        }
        input.forEachPiece(wholeBytes, takenBytes - wholeBytes, openTransaction::append);
    }

    private void noteSkipped(List<String> names, String error) {
        errors.increment();
        for (String name : names) {
            if (skippedCommands.add(name)) {
                LOG.error(
                        "Skipped the primary's {}, so this replica's data is incomplete until a full sync: {}",
                        excerpt(Slice.of(name)),
                        excerpt(Slice.of(error)));
                // The acknowledgement tells the primary not to fail over to this replica.
                ackRequested = true;
            }
        }
    }

    private static String excerpt(Slice text) {
        return Words.quote(text.part(0, Math.min(text.length(), MAX_LOGGED_BYTES)));
    }
}
