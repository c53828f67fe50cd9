package dev.ebb.tools.sources;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.slots.SlotSet;
import dev.ebb.client.Client;
import dev.ebb.client.Deployment;
import dev.ebb.client.HostPort;
import dev.ebb.client.Info;
import dev.ebb.client.KeyScan;
import dev.ebb.client.Remote;
import dev.ebb.resp.Reply;
import java.io.EOFException;
import java.io.IOException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The keys of a running server, or of all shards of a cluster. They are read with SCAN and DUMP, which a hosted service
 * and a read-only user allow, and which make Redis fork no process. So they are not of one moment: a key that changes
 * meanwhile is shown in either state.
 *
 * @param isOneNode whether the URL's node of a cluster stands only for its own copy of its shard
 */
public record ServerKeys(Remote remote, boolean isOneNode) implements DataSet {
    /** One database of one node. */
    private record Part(HostPort node, int database, long keys) {}

    public ServerKeys(Remote remote) {
        this(remote, false);
    }

    public Deployment open() throws IOException {
        return isOneNode ? Deployment.ofOneNode(remote.url().server(), remote.dialer()) : remote.open();
    }

    @Override
    public String name() {
        return remote.toString();
    }

    @Override
    public void forEachKey(KeyVisitor visitor, Progress progress) throws IOException {
        try (Deployment deployment = open();
                KeyFetcher fetcher = new KeyFetcher(deployment)) {
            Map<HostPort, SlotSet> shards = deployment.shards();
            List<Part> parts = new ArrayList<>();
            for (HostPort node : shards.keySet()) {
                parts.addAll(partsOn(deployment, node, progress));
            }
            read(parts, deployment, fetcher, visitor, progress);
            if (!deployment.shards().equals(shards)) {
                throw new IOException("slots of " + name() + " moved while it was read, so keys may have been missed");
            }
            if (!fetcher.hasExactDeadlines()) {
                progress.warn(name() + " refuses PEXPIRETIME, so its deadlines may be off by a millisecond");
            }
        } catch (SocketException | SocketTimeoutException | EOFException e) {
            throw new IOException("lost a connection while reading " + name() + ": " + e.getMessage(), e);
        }
    }

    private void read(
            List<Part> parts, Deployment deployment, KeyFetcher fetcher, KeyVisitor visitor, Progress progress)
            throws IOException {
        long total = parts.stream().mapToLong(Part::keys).sum();
        long done = 0;
        for (Part part : parts) {
            Client client = deployment.connection(part.node());
            // A node's database 0 comes first, and a user who may not run SELECT can still read that.
            if (part.database() != 0) {
                client.call("SELECT", Integer.toString(part.database()));
            }
            RecentNames seen = new RecentNames();
            KeyScan scan = new KeyScan(client::call);
            while (scan.hasNextPage()) {
                List<Slice> names = scan.nextPage();
                fetcher.fetch(part.database(), wanted(names, seen, part.database(), visitor), visitor);
                done += names.size();
                progress.report("Reading " + name(), done, total);
            }
        }
    }

    private List<Part> partsOn(Deployment deployment, HostPort node, Progress progress) throws IOException {
        Client client = deployment.connection(node);
        // Reading a key would make it look recently used. An older server refuses this, and is read all the same.
        client.ask("CLIENT", "NO-TOUCH", "ON");
        if (deployment.isSharded() && isMigrating(client)) {
            progress.warn(node + " is migrating a slot, so a key that moves meanwhile may be missed, or read twice");
        }
        Integer named = remote.url().database();
        Reply info = client.ask("INFO");
        SortedMap<Integer, Long> sizes = info instanceof Reply.Failure
                ? probeDatabases(client, node, progress)
                : databasesIn(Info.parse(info.text()), node, progress);
        // Even an empty server gets one SCAN, so that one which cannot serve its data says so.
        sizes.putIfAbsent(named == null ? 0 : named, 0L);
        return sizes.entrySet().stream()
                .filter(size -> named == null || named.equals(size.getKey()))
                .map(size -> new Part(node, size.getKey(), size.getValue()))
                .toList();
    }

    private static SortedMap<Integer, Long> databasesIn(Info info, HostPort node, Progress progress)
            throws IOException {
        if (info.says("loading", "1")) {
            throw new IOException(node + " is still loading its data. Try again when it has finished");
        }
        if (info.says("master_link_status", "down")) {
            progress.warn(node + " is a replica that is not in touch with its primary, so its data may be old");
        }
        return info.keysByDatabase();
    }

    /** For a user who may not run INFO: it selects one database after another, until the server has no more. */
    private SortedMap<Integer, Long> probeDatabases(Client client, HostPort node, Progress progress)
            throws IOException {
        SortedMap<Integer, Long> sizes = new TreeMap<>();
        int database = 0;
        while (!(client.ask("SELECT", Integer.toString(database)) instanceof Reply.Failure)) {
            Reply size = client.ask("DBSIZE");
            sizes.put(database++, size instanceof Reply.Failure ? 0 : size.number());
        }
        if (database > 0) {
            client.call("SELECT", "0");
        } else if (remote.url().database() == null) {
            progress.warn(node + " refuses both INFO and SELECT, so only database 0 is read");
        }
        return sizes;
    }

    private static boolean isMigrating(Client client) throws IOException {
        return ClusterNodeLine.ownIn(client.ask("CLUSTER", "NODES").text())
                .filter(ClusterNodeLine::isMigrating)
                .isPresent();
    }

    private static List<Slice> wanted(List<Slice> names, RecentNames seen, int database, KeyVisitor visitor) {
        return names.stream()
                .filter(key -> visitor.wants(database, key) && seen.add(key))
                .toList();
    }
}
