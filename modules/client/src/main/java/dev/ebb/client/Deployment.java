package dev.ebb.client;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.slots.HashSlots;
import dev.ebb.base.slots.SlotSet;
import dev.ebb.resp.Reply;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One server, or a whole cluster that was found through one of its nodes. It keeps a connection to each node that it
 * has used, and is for one thread. After an exception it must be closed, since replies may still be on their way.
 */
public final class Deployment implements Closeable {
    /** Nodes that disagree may send a client round in a circle. */
    private static final int MAX_REDIRECTS = 16;

    private final Map<HostPort, Client> connections = new HashMap<>();
    private final HostPort[] owners = new HostPort[HashSlots.COUNT];
    private final HostPort entry;
    private final NodeDialer dialer;
    private boolean isSharded;

    private Deployment(HostPort entry, NodeDialer dialer) {
        this.entry = entry;
        this.dialer = dialer;
        Arrays.fill(owners, entry);
    }

    public static Deployment at(HostPort entry, NodeDialer dialer) throws IOException {
        Deployment deployment = new Deployment(entry, dialer);
        try {
            deployment.isSharded = isClusterNode(deployment.entry(), entry);
            deployment
                    .shards()
                    .forEach((node, slots) -> slots.stream().forEach(slot -> deployment.owners[slot] = node));
            return deployment;
        } catch (IOException e) {
            deployment.close();
            throw e;
        }
    }

    /** One node of a cluster by itself, which answers from its own copy of its shard, even if it is a replica. */
    public static Deployment ofOneNode(HostPort node, NodeDialer dialer) throws IOException {
        Deployment deployment = new Deployment(node, dialer);
        try {
            deployment.entry().call("READONLY");
            return deployment;
        } catch (IOException e) {
            deployment.close();
            throw e;
        }
    }

    public boolean isSharded() {
        return isSharded;
    }

    /**
     * Asks for each shard's primary and its slots, in the order of their first slots. A server that is not sharded has
     * all slots, be it a primary or a replica.
     *
     * @throws IOException also if a slot has no owner, so that no caller takes a part of the data for all of it
     */
    public Map<HostPort, SlotSet> shards() throws IOException {
        if (!isSharded) {
            return Map.of(entry, SlotSet.ALL);
        }
        List<Reply> ranges = new ArrayList<>(entry().call("CLUSTER", "SLOTS").items());
        ranges.sort(Comparator.comparingLong(range -> range.items().get(0).number()));
        Map<HostPort, SlotSet> shards = new LinkedHashMap<>();
        for (Reply range : ranges) {
            List<Reply> fields = range.items();
            SlotSet slots = SlotSet.range(
                    (int) fields.get(0).number(), (int) fields.get(1).number());
            shards.merge(HostPort.inSlotRange(fields.get(2).items(), entry), slots, SlotSet::with);
        }
        SlotSet unowned = shards.values().stream().reduce(SlotSet.ALL, SlotSet::without);
        if (!unowned.isEmpty()) {
            throw new IOException("in the cluster of " + entry + ", no node serves the slots " + unowned);
        }
        return shards;
    }

    /** The connection to the node that was named. */
    public Client entry() throws IOException {
        return connection(entry);
    }

    public Client connection(HostPort node) throws IOException {
        Client known = connections.get(node);
        if (known == null) {
            known = dialer.connect(node.toString());
            connections.put(node, known);
        }
        return known;
    }

    /** Runs a command on its key's shard, and follows redirects. An error reply is returned like any other. */
    public Reply ask(KeyedCommand command) throws IOException {
        return askAll(List.of(command)).get(0);
    }

    /** Does the same for several commands, with one pipeline for each node. The replies are in the commands' order. */
    public List<Reply> askAll(List<KeyedCommand> commands) throws IOException {
        List<HostPort> nodes = commands.stream()
                .map(command -> owners[HashSlots.of(command.key())])
                .toList();
        Map<HostPort, List<List<Slice>>> pipelines = new HashMap<>();
        for (int i = 0; i < commands.size(); i++) {
            pipelines
                    .computeIfAbsent(nodes.get(i), node -> new ArrayList<>())
                    .add(commands.get(i).words());
        }
        for (Map.Entry<HostPort, List<List<Slice>>> pipeline : pipelines.entrySet()) {
            connection(pipeline.getKey()).sendAll(pipeline.getValue());
        }
        List<Reply> replies = new ArrayList<>();
        for (HostPort node : nodes) {
            replies.add(connection(node).read());
        }
        for (int i = 0; isSharded && i < commands.size(); i++) {
            replies.set(i, follow(commands.get(i), replies.get(i), nodes.get(i)));
        }
        return replies;
    }

    @Override
    public void close() {
        connections.values().forEach(Client::close);
    }

    /** A user may be denied INFO, but never HELLO. */
    private static boolean isClusterNode(Client client, HostPort node) throws IOException {
        Reply info = client.ask("INFO", "cluster");
        if (!(info instanceof Reply.Failure)) {
            return Info.parse(info.text()).says("cluster_enabled", "1");
        }
        if (info.text().startsWith("NOAUTH")) {
            throw new IOException(node + " wants a password (NOAUTH). Give it as redis://[USER]:PASSWORD@" + node);
        }
        List<Reply> fields = client.call("HELLO", "2").items();
        return Collections.indexOfSubList(fields, Reply.bulks("mode", "cluster").items()) >= 0;
    }

    private Reply follow(KeyedCommand command, Reply first, HostPort firstNode) throws IOException {
        Reply reply = first;
        Optional<Redirect> redirect = Redirect.in(reply, firstNode);
        for (int i = 0; i < MAX_REDIRECTS && redirect.isPresent(); i++) {
            HostPort node = redirect.get().node();
            Client client = connection(node);
            if (redirect.get().isAsk()) {
                client.call("ASKING");
            } else {
                owners[redirect.get().slot()] = node;
            }
            client.send(command.words());
            reply = client.read();
            redirect = Redirect.in(reply, node);
        }
        return reply;
    }
}
