package dev.ebb.lab.rig;

import dev.ebb.client.Client;
import dev.ebb.client.Polling;
import dev.ebb.client.ShutdownHook;
import dev.ebb.lab.cluster.Folders;
import dev.ebb.lab.cluster.Loopback;
import dev.ebb.lab.history.Event;
import dev.ebb.lab.history.History;
import dev.ebb.lab.history.Recorder;
import dev.ebb.lab.links.LinkEnds;
import dev.ebb.lab.links.LinkFaults;
import dev.ebb.lab.links.LinkProxy;
import dev.ebb.lab.links.RaftLinks;
import dev.ebb.lab.links.Route;
import dev.ebb.resp.Reply;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Servers in a temporary folder, with a proxy between them. Nothing of it outlasts {@link #close}, or Ctrl-C. */
public final class Rig implements Closeable {
    public static final Duration PATIENCE = Duration.ofSeconds(30);

    private static final int MAX_SERVERS = 5;
    private static final int GROUP_SIZE = 3;
    private static final int CLUSTER_SIZE = 4;

    private final Recorder recorder = new Recorder();
    private final List<RigNode> servers = new ArrayList<>();
    private final ShutdownHook onInterrupt;
    private final Path folder;
    private final List<Route> routes;

    /** The first of the ports for Raft or for Redis Cluster's bus. A run uses them for only one of the two. */
    private final int firstPeerPort;

    private final LinkProxy links;
    private final Set<RigNode> isolated = new HashSet<>();
    private LinkFaults delays = LinkFaults.NONE;

    public Rig(ServerProgram program) throws IOException {
        int firstPort = Loopback.freePorts(2 * MAX_SERVERS + RaftLinks.portsFor(CLUSTER_SIZE));
        routes = IntStream.range(0, MAX_SERVERS)
                .mapToObj(i -> Route.to("node-" + (i + 1), firstPort + i, firstPort + MAX_SERVERS + i))
                .toList();
        firstPeerPort = firstPort + 2 * MAX_SERVERS;
        links = LinkProxy.open(routes);
        folder = Files.createTempDirectory("ebb-drill-");
        routes.forEach(route -> servers.add(new RigNode(route, folder.resolve(route.target()), program, recorder)));
        onInterrupt = ShutdownHook.add(this::cleanUp);
    }

    public Recorder recorder() {
        return recorder;
    }

    /** From 1 to 5. It runs only once it is started. */
    public RigNode node(int number) {
        return servers.get(number - 1);
    }

    /** The first three nodes, set up as a consensus group and not started. */
    public List<RigNode> group() throws IOException {
        return groups(GROUP_SIZE);
    }

    /** The first four nodes, not started, for a sharded cluster of Ebb: a group of three, and a group of one. */
    public List<RigNode> shardGroups() throws IOException {
        return groups(CLUSTER_SIZE).stream()
                .map(node -> node.with("--cluster-enabled", "yes"))
                .toList();
    }

    /** The first four nodes, not started, for a Redis Cluster whose bus and replication go through the proxy. */
    public List<RigNode> redisClusterNodes() throws IOException {
        List<RigNode> nodes = servers.subList(0, CLUSTER_SIZE);
        for (RigNode node : nodes) {
            int busPort = busLinkPort(node) + CLUSTER_SIZE;
            links.extendTo(List.of(Route.to(node.name(), busPort, busLinkPort(node))));
            node.with("--cluster-enabled", "yes", "--cluster-port", Integer.toString(busPort))
                    .with("--cluster-announce-ip", Loopback.HOST)
                    .with("--cluster-announce-port", Integer.toString(node.linkPort()))
                    .with("--cluster-announce-bus-port", Integer.toString(busLinkPort(node)));
        }
        return List.copyOf(nodes);
    }

    /** Where the others reach the bus of one of the {@link #redisClusterNodes}. */
    public int busLinkPort(RigNode node) {
        return firstPeerPort + servers.indexOf(node);
    }

    /** Starts them together, and waits until they serve and the replicas among them are in sync. */
    public void start(RigNode... nodes) throws IOException {
        for (RigNode node : nodes) {
            node.launch();
        }
        for (RigNode node : nodes) {
            if (!node.awaitServing()) {
                throw new IOException(node.name() + " does not start: " + node.logTail());
            }
        }
        for (RigNode node : nodes) {
            await(
                    node.name() + " to be in sync",
                    () -> node.says("role", "master") || node.says("master_link_status", "up"));
        }
    }

    /** Cuts a node off from the others. Its clients still reach it. */
    public void isolate(RigNode node) {
        isolated.add(node);
        applyFaults();
        node.beginFault("cut off");
    }

    /**
     * Simulates the death of a node's machine. Unlike after a kill, the bytes that it had sent are lost, and its peers
     * see no close.
     */
    public void crash(RigNode node) {
        isolated.add(node);
        applyFaults();
        node.kill();
    }

    /** Undoes the cuts of {@link #isolate} or {@link #crash}. */
    public void rejoin(RigNode node) {
        isolated.remove(node);
        applyFaults();
        node.endFault();
    }

    public void delay(RigNode node, Duration eachWay) {
        delays = delays.delaying(linksOf(node), eachWay);
        applyFaults();
    }

    public void promote(RigNode replica) throws IOException {
        replica.call("REPLICAOF", "NO", "ONE");
        recorder.addNow(replica.name(), Event.Kind.REPAIR, "promoted", Event.NONE);
    }

    /** Waits until so many replicas have all that the primary holds. */
    public void awaitReplicas(RigNode primary, int count) throws IOException {
        try (Client client = primary.connect()) {
            // WAIT covers only its own connection's writes, and all before them.
            await(primary.name() + " to take a write", () -> takesWrite(client));
            if (client.call("WAIT", Integer.toString(count), Long.toString(PATIENCE.toMillis() / 2))
                            .number()
                    < count) {
                throw new IOException("the replicas of " + primary.name() + " do not catch up");
            }
        }
    }

    public static void await(String what, BooleanSupplier condition) throws IOException {
        if (!Polling.until(condition::getAsBoolean, PATIENCE)) {
            throw new IOException("waited " + PATIENCE.toSeconds() + " seconds for " + what);
        }
    }

    /** Sleeps. A drill shows what happens in real time, so it cannot move a clock instead. */
    public static void pass(Duration time) {
        long endNanos = System.nanoTime() + time.toNanos();
        for (long left = time.toNanos(); left > 0; left = endNanos - System.nanoTime()) {
            LockSupport.parkNanos(left);
        }
    }

    /** Ends the recording. */
    public History history() {
        servers.forEach(RigNode::endFault);
        return recorder.history();
    }

    @Override
    public void close() {
        cleanUp();
        links.close();
        onInterrupt.remove();
    }

    private static boolean takesWrite(Client client) {
        try {
            return client.ask("INCR", "drill:sync") instanceof Reply.Int;
        } catch (IOException e) {
            return false;
        }
    }

    /** So many nodes, in groups of three. The last group may be smaller. */
    private List<RigNode> groups(int count) throws IOException {
        RaftLinks raftLinks = new RaftLinks(routes.subList(0, count), firstPeerPort);
        links.extendTo(raftLinks.routes());
        for (int i = 0; i < count; i++) {
            int first = i - i % GROUP_SIZE;
            List<String> directives = raftLinks.directives(i, first, Math.min(GROUP_SIZE, count - first));
            servers.get(i).withQuickCompilerOnly().with(directives.toArray(String[]::new));
        }
        return List.copyOf(servers.subList(0, count));
    }

    private Set<LinkEnds> linksOf(RigNode node) {
        return LinkFaults.between(
                List.of(node.name()), servers.stream().map(RigNode::name).toList());
    }

    private void applyFaults() {
        links.apply(delays.cutting(
                isolated.stream().flatMap(node -> linksOf(node).stream()).collect(Collectors.toSet())));
    }

    private synchronized void cleanUp() {
        servers.forEach(RigNode::retire);
        try {
            Folders.delete(folder);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
