package dev.ebb.tools.diff;

import dev.ebb.base.bytes.Slice;
import dev.ebb.client.Client;
import dev.ebb.client.Deployment;
import dev.ebb.client.HostPort;
import dev.ebb.client.Info;
import dev.ebb.client.Remote;
import dev.ebb.client.ReplyTexts;
import dev.ebb.resp.Reply;
import dev.ebb.tools.sources.KeyFetcher;
import dev.ebb.tools.sources.ServerKeys;
import java.io.Closeable;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** A side that is a running server, and so can be asked for single keys again. */
final class LiveSide implements Closeable {
    private final Fingerprinter fingerprinter = new Fingerprinter();
    private final Remote remote;
    private final Deployment deployment;
    private final KeyFetcher fetcher;
    private int selected;

    LiveSide(ServerKeys server) throws IOException {
        remote = server.remote();
        deployment = server.open();
        fetcher = new KeyFetcher(deployment);
    }

    /** How far the server's clock is ahead of this machine's. It is 0 if it is behind, or if the server won't say. */
    long clockLeadMs() throws IOException {
        if (!(deployment.entry().ask("TIME") instanceof Reply.Aggregate time)) {
            return 0;
        }
        return Math.max(0, ReplyTexts.millisIn(time) - System.currentTimeMillis());
    }

    Info replication() throws IOException {
        return deployment.entry().info("replication");
    }

    /** The fingerprints of those of the keys that exist. */
    Map<KeyName, Fingerprint> fetch(List<KeyName> names) throws IOException {
        Map<Integer, List<Slice>> byDatabase = names.stream()
                .collect(Collectors.groupingBy(
                        KeyName::database, TreeMap::new, Collectors.mapping(KeyName::key, Collectors.toList())));
        Map<KeyName, Fingerprint> found = new HashMap<>();
        for (Map.Entry<Integer, List<Slice>> keys : byDatabase.entrySet()) {
            Integer named = remote.url().database();
            if (select(named == null ? keys.getKey() : named)) {
                fetcher.fetch(
                        selected,
                        keys.getValue(),
                        (database, value) ->
                                found.put(new KeyName(keys.getKey(), value.key().copy()), fingerprinter.of(value)));
            }
        }
        return found;
    }

    @Override
    public void close() {
        fetcher.close();
        deployment.close();
    }

    /** Returns false if the server has no such database. The other side may have more of them. */
    private boolean select(int database) throws IOException {
        if (database == selected) {
            return true;
        }
        for (HostPort node : deployment.shards().keySet()) {
            Client client = deployment.connection(node);
            if (client.ask("SELECT", Integer.toString(database)) instanceof Reply.Failure refusal) {
                // Any other error, such as BUSY, does not mean that the keys are absent.
                if (refusal.text().startsWith("ERR") || refusal.text().startsWith("NOPERM")) {
                    return false;
                }
                throw new IOException(node + " refused SELECT: " + refusal.text());
            }
        }
        selected = database;
        return true;
    }
}
