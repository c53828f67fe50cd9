package dev.ebb.tools.recovery;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.bytes.Slice;
import dev.ebb.client.Client;
import dev.ebb.client.Deployment;
import dev.ebb.client.KeyedCommand;
import dev.ebb.client.Remote;
import dev.ebb.client.ReplyTexts;
import dev.ebb.resp.Reply;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The server or the cluster that keys are put back into. It takes them in pipelines, and tallies its answers. */
final class RestoreTarget implements Closeable {
    private static final int MAX_KEYS_IN_FLIGHT = 256;
    private static final int MAX_BYTES_IN_FLIGHT = 1 << 20;

    private final List<DumpedKey> pending = new ArrayList<>();
    private final Remote remote;
    private final boolean replaces;
    private final RestoreTally tally;

    /** The connections for each database, all of which have selected it. */
    private final Map<Integer, Deployment> deployments = new HashMap<>();

    /** The error of each database that the target would not select. */
    private final Map<Integer, String> refusedDatabases = new HashMap<>();

    private long pendingBytes;

    RestoreTarget(Remote remote, boolean replaces, RestoreTally tally) {
        this.remote = remote;
        this.replaces = replaces;
        this.tally = tally;
    }

    /** Queues a key, after sending those before it if they make a pipeline. */
    void put(DumpedKey item) throws IOException {
        if (!pending.isEmpty()
                && (pending.size() == MAX_KEYS_IN_FLIGHT
                        || pendingBytes + item.payload().length() > MAX_BYTES_IN_FLIGHT
                        || pending.get(0).database() != item.database())) {
            flush();
        }
        pending.add(item);
        pendingBytes += item.key().length() + item.payload().length();
    }

    void flush() throws IOException {
        if (pending.isEmpty()) {
            return;
        }
        int database = pending.get(0).database();
        Deployment deployment = deploymentFor(database);
        if (deployment == null) {
            pending.forEach(item -> tally.refuse(database, item.key(), requireNonNull(refusedDatabases.get(database))));
        } else {
            send(deployment);
        }
        pending.clear();
        pendingBytes = 0;
    }

    @Override
    public void close() {
        deployments.values().forEach(Deployment::close);
    }

    private void send(Deployment deployment) throws IOException {
        List<Reply> replies;
        try {
            replies = deployment.askAll(pending.stream().map(this::commandFor).toList());
        } catch (IOException e) {
            tally.add(RestoreTally.Fate.UNKNOWN, pending.size());
            throw e;
        }
        for (int i = 0; i < pending.size(); i++) {
            DumpedKey item = pending.get(i);
            if (!(replies.get(i) instanceof Reply.Failure refusal)) {
                tally.addRestored(item.isLock());
            } else if (refusal.text().startsWith("BUSYKEY")) {
                tally.add(RestoreTally.Fate.EXISTING, 1);
            } else if (refusal.text().startsWith("ERR DUMP payload version")) {
                tally.refuse(item.database(), item.key(), "the target cannot hold such a value: " + refusal.text());
            } else {
                // A server that lacks RESTORE repeats its arguments, which differ from key to key.
                tally.refuse(item.database(), item.key(), ReplyTexts.withoutArguments(refusal.text()));
            }
        }
    }

    /** A lock replaces nothing: its old deadline could end the lease of whoever holds the name now. */
    private KeyedCommand commandFor(DumpedKey item) {
        List<Slice> arguments =
                new ArrayList<>(List.of(Slice.of(item.deadlineMs()), item.payload(), Slice.of("ABSTTL")));
        if (replaces && !item.isLock()) {
            arguments.add(Slice.of("REPLACE"));
        }
        return KeyedCommand.of("RESTORE", item.key(), arguments.toArray(Slice[]::new));
    }

    /** Returns null if the target refuses that database. */
    private @Nullable Deployment deploymentFor(int database) throws IOException {
        if (!deployments.containsKey(database) && !refusedDatabases.containsKey(database)) {
            try {
                deployments.put(database, Deployment.at(remote.url().server(), address -> connect(address, database)));
            } catch (IOException e) {
                if (!refusedDatabases.containsKey(database)) {
                    throw e;
                }
            }
        }
        return deployments.get(database);
    }

    private Client connect(String address, int database) throws IOException {
        Client client = remote.dialer().connect(address);
        try {
            if (database != 0 && client.ask("SELECT", Integer.toString(database)) instanceof Reply.Failure refusal) {
                refusedDatabases.put(database, refusal.text());
                throw new IOException(address + " refuses database " + database + ": " + refusal.text());
            }
            return client;
        } catch (IOException e) {
            client.close();
            throw e;
        }
    }
}
