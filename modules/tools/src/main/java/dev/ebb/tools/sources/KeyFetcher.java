package dev.ebb.tools.sources;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import dev.ebb.client.Deployment;
import dev.ebb.client.KeyedCommand;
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
import java.util.List;
import java.util.stream.Stream;

/** Fetches named keys from a running server, and decodes them with Ebb's own codecs, so that they look like a file's. */
public final class KeyFetcher implements AutoCloseable {
    private static final long NO_SUCH_KEY = -2;

    private final OfflineStore store = new OfflineStore(DataFolder.at(Path.of("")), 1);
    private final DumpPayloads payloads = new DumpPayloads();
    private final Deployment deployment;

    public KeyFetcher(Deployment deployment) {
        this.deployment = deployment;
        // As in the load of a file, whatever is past its deadline stays.
        store.keyspace().rules().setApplying(true);
    }

    /** Shows those of the keys that exist. The caller has selected the database. */
    public void fetch(int database, List<Slice> keys, KeyVisitor visitor) throws IOException {
        List<Reply> replies = deployment.askAll(keys.stream()
                .flatMap(key -> Stream.of(KeyedCommand.of("DUMP", key), KeyedCommand.of("PEXPIRETIME", key)))
                .toList());
        for (int i = 0; i < keys.size(); i++) {
            Slice key = keys.get(i);
            Reply dump = requireSuccess(key, replies.get(2 * i));
            long deadlineMs = requireSuccess(key, replies.get(2 * i + 1)).number();
            if (dump instanceof Reply.Bulk payload && deadlineMs != NO_SUCH_KEY) {
                show(database, key, payload.bytes(), deadlineMs < 0 ? Database.NO_DEADLINE : deadlineMs, visitor);
            }
        }
    }

    @Override
    public void close() {
        store.close();
    }

    private void show(int database, Slice key, Slice payload, long deadlineMs, KeyVisitor visitor) throws IOException {
        if (!DumpPayloads.isIntact(payload)) {
            throw new UnsupportedDataException("the key " + Words.quote(key) + " is in a newer format than Ebb reads");
        }
        Keyspace keyspace = store.keyspace();
        Database scratch = keyspace.database(0);
        try (Scope scope = keyspace.openScope()) {
            payloads.read(payload, new Destination(scratch, key, deadlineMs, KeyEvent.QUIET), keyspace.buffers());
        }
        try (Scope scope = keyspace.openScope()) {
            Value value = scratch.inspect(key);
            if (value != null) {
                visitor.visit(database, value);
                scratch.delete(value, KeyEvent.QUIET);
            }
        }
    }

    private static Reply requireSuccess(Slice key, Reply reply) throws IOException {
        if (reply instanceof Reply.Failure) {
            throw new IOException("could not read the key " + Words.quote(key) + ": " + reply.text());
        }
        return reply;
    }
}
