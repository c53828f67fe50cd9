package dev.ebb.tools.sources;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.slots.SlotSet;
import dev.ebb.client.Client;
import dev.ebb.client.Deployment;
import dev.ebb.client.HostPort;
import dev.ebb.client.Info;
import dev.ebb.client.Remote;
import dev.ebb.resp.Reply;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The keys of a running server, or of all shards of a cluster. They are read with SCAN and DUMP, which a hosted service
 * and a read-only user allow, and which make Redis fork no process. So they are not of one moment: a key that changes
 * meanwhile is shown in either state, and Redis may show a key twice while it shrinks its table.
 */
public record ServerKeys(Remote remote) implements DataSet {
    private static final String KEYS_PER_SCAN = "200";

    @Override
    public String name() {
        return remote.toString();
    }

    @Override
    public void forEachKey(KeyVisitor visitor, Progress progress) throws IOException {
        try (Deployment deployment = remote.open();
                KeyFetcher fetcher = new KeyFetcher(deployment)) {
            Map<HostPort, SlotSet> shards = deployment.shards();
            List<Part> parts = partsOn(deployment, shards.keySet());
            long total = parts.stream().mapToLong(Part::keys).sum();
            long done = 0;
            for (Part part : parts) {
                Client client = deployment.connection(part.node());
                client.call("SELECT", Integer.toString(part.database()));
                String cursor = "0";
                do {
                    List<Reply> page =
                            client.call("SCAN", cursor, "COUNT", KEYS_PER_SCAN).items();
                    cursor = page.get(0).text();
                    List<Reply> names = page.get(1).items();
                    fetcher.fetch(part.database(), wanted(names, part.database(), visitor), visitor);
                    done += names.size();
                    progress.report("Reading " + name(), done, total);
                } while (!cursor.equals("0"));
            }
            if (!deployment.shards().equals(shards)) {
                throw new IOException("slots of " + name() + " moved while it was read, so keys may have been missed");
            }
        }
    }

    /** One database of one node. */
    private record Part(HostPort node, int database, long keys) {}

    private List<Part> partsOn(Deployment deployment, Set<HostPort> nodes) throws IOException {
        Integer named = remote.url().database();
        List<Part> parts = new ArrayList<>();
        for (HostPort node : nodes) {
            Client client = deployment.connection(node);
            // Reading a key would make it look recently used. An older server refuses this, and is read all the same.
            client.ask("CLIENT", "NO-TOUCH", "ON");
            Info keyspace = client.info("keyspace");
            keyspace.namesLike("db\\d+")
                    .map(name -> new Part(
                            node,
                            Integer.parseInt(name.substring(2)),
                            keyspace.parts(name).number("keys")))
                    .filter(part -> named == null || named == part.database())
                    .sorted(Comparator.comparingInt(Part::database))
                    .forEach(parts::add);
        }
        return parts;
    }

    private static List<Slice> wanted(List<Reply> names, int database, KeyVisitor visitor) {
        return names.stream()
                .map(name -> ((Reply.Bulk) name).bytes())
                .filter(key -> visitor.wants(database, key))
                .toList();
    }
}
