package dev.ebb.tools.sources;

import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import dev.ebb.client.Deployment;
import dev.ebb.client.KeyedCommand;
import dev.ebb.client.ReplyTexts;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.Scope;
import dev.ebb.keyspace.Value;
import dev.ebb.rdb.codec.Destination;
import dev.ebb.rdb.codec.DumpPayloads;
import dev.ebb.rdb.format.UnsupportedDataException;
import dev.ebb.resp.Reply;
import dev.ebb.server.host.DataFolder;
import dev.ebb.server.offline.OfflineStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Fetches named keys from a running server, and decodes them with Ebb's own codecs, so that they look like a file's.
 *
 * <p>The replies to a pipeline of DUMPs wait first in the server's memory, and then in this process's. So it asks for
 * the keys' sizes beforehand, and ends a pipeline at {@link #MAX_BYTES_IN_FLIGHT}. A bigger value travels alone.
 */
public final class KeyFetcher implements AutoCloseable {
    private static final long MAX_BYTES_IN_FLIGHT = 8 << 20;

    /** What a value counts for if the server won't tell its size. */
    private static final long ASSUMED_BYTES = MAX_BYTES_IN_FLIGHT / 16;

    private static final long NO_SUCH_KEY = -2;

    private final OfflineStore store = new OfflineStore(DataFolder.at(Path.of("")), 1);
    private final DumpPayloads payloads = new DumpPayloads();
    private final Deployment deployment;
    private boolean hasExactDeadlines = true;

    public KeyFetcher(Deployment deployment) {
        this.deployment = deployment;
        // As in the load of a file, whatever is past its deadline stays.
        store.keyspace().rules().setApplying(true);
    }

    /** Shows those of the keys that exist. The caller has selected the database. */
    public void fetch(int database, List<Slice> keys, KeyVisitor visitor) throws IOException {
        List<Reply> sizes = askEach(keys, key -> Stream.of(routed(key, Slice.of("MEMORY"), Slice.of("USAGE"), key)));
        int first = 0;
        long bytes = 0;
        for (int i = 0; i < keys.size(); i++) {
            long size = sizes.get(i) instanceof Reply.Int known ? known.number() : ASSUMED_BYTES;
            if (bytes + size > MAX_BYTES_IN_FLIGHT) {
                fetchTogether(database, keys.subList(first, i), visitor);
                first = i;
                bytes = 0;
            }
            bytes += size;
        }
        fetchTogether(database, keys.subList(first, keys.size()), visitor);
    }

    /**
     * False once the server has refused PEXPIRETIME, which Redis has only since 7.0. A deadline is then the sum of TIME
     * and PTTL, which can be off by a millisecond.
     */
    public boolean hasExactDeadlines() {
        return hasExactDeadlines;
    }

    @Override
    public void close() {
        store.close();
    }

    /** A key's deadline is asked for right after its value, so that a write seldom comes between the two. */
    private void fetchTogether(int database, List<Slice> keys, KeyVisitor visitor) throws IOException {
        Iterator<Reply> replies = askEach(keys, this::requestsFor).iterator();
        for (int i = 0; i < keys.size(); i++) {
            Slice key = keys.get(i);
            Reply dump = requireSuccess(key, replies.next());
            Reply deadline = replies.next();
            if (hasExactDeadlines && isRefusal(deadline)) {
                hasExactDeadlines = false;
                fetchTogether(database, keys.subList(i, keys.size()), visitor);
                return;
            }
            long deadlineMs = requireSuccess(key, deadline).number();
            long fromMs = hasExactDeadlines ? 0 : ReplyTexts.millisIn(requireSuccess(key, replies.next()));
            if (dump instanceof Reply.Bulk payload && deadlineMs != NO_SUCH_KEY) {
                show(
                        database,
                        key,
                        payload.bytes(),
                        deadlineMs < 0 ? Database.NO_DEADLINE : fromMs + deadlineMs,
                        visitor);
            }
        }
    }

    private Stream<KeyedCommand> requestsFor(Slice key) {
        return hasExactDeadlines
                ? Stream.of(KeyedCommand.of("DUMP", key), KeyedCommand.of("PEXPIRETIME", key))
                : Stream.of(KeyedCommand.of("DUMP", key), KeyedCommand.of("PTTL", key), routed(key, Slice.of("TIME")));
    }

    private static boolean isRefusal(Reply reply) {
        return reply instanceof Reply.Failure
                && (reply.text().startsWith("ERR unknown command")
                        || reply.text().startsWith("NOPERM"));
    }

    private void show(int database, Slice key, Slice payload, long deadlineMs, KeyVisitor visitor) throws IOException {
        Keyspace keyspace = store.keyspace();
        Database scratch = keyspace.database(0);
        try {
            decode(payload, new Destination(scratch, key, deadlineMs, KeyEvent.QUIET));
        } catch (UnsupportedDataException e) {
            keyspace.flush(scratch);
            visitor.visitUnsupported(database, key, e);
        }
        try (Scope scope = keyspace.openScope()) {
            Value value = scratch.inspect(key);
            if (value != null) {
                visitor.visit(database, value);
                scratch.delete(value, KeyEvent.QUIET);
            }
        }
        store.reclaim();
    }

    private void decode(Slice payload, Destination destination) throws IOException {
        String key = "key " + Words.quote(destination.key());
        if (!DumpPayloads.isIntact(payload)) {
            throw new UnsupportedDataException(key + " is in a newer format than Ebb reads");
        }
        try (Scope scope = store.keyspace().openScope()) {
            payloads.read(payload, destination, store.keyspace().buffers());
        } catch (MemoryExhaustedException e) {
            throw new IOException(key + " does not fit in memory: " + e.getMessage(), e);
        } catch (IOException e) {
            String problem = String.valueOf(e.getMessage());
            throw new UnsupportedDataException(
                    problem.contains(key) ? problem : key + " cannot be decoded: " + problem);
        }
    }

    private List<Reply> askEach(List<Slice> keys, Function<Slice, Stream<KeyedCommand>> commands) throws IOException {
        return deployment.askAll(keys.stream().flatMap(commands).toList());
    }

    private static KeyedCommand routed(Slice key, Slice... words) {
        return new KeyedCommand(key, List.of(words));
    }

    private static Reply requireSuccess(Slice key, Reply reply) throws IOException {
        if (reply instanceof Reply.Failure) {
            throw new IOException("could not read the key " + Words.quote(key) + ": " + reply.text());
        }
        return reply;
    }
}
