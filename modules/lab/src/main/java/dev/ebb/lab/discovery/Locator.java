package dev.ebb.lab.discovery;

import dev.ebb.client.Client;
import dev.ebb.client.ClientLogin;
import dev.ebb.client.HostPort;
import dev.ebb.client.Remote;
import dev.ebb.client.ServerUrl;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Keeps track of where a deployment's primaries are. It sends only commands that ask, and any thread may use it. */
public final class Locator implements Closeable {
    private static final Duration FIRST_REPLY_TIMEOUT = Duration.ofSeconds(5);

    /** The name for which the members of a consensus group answer Sentinel's commands. */
    private static final String GROUP_NAME = "ebb";

    private final Set<HostPort> earlierNodes = new LinkedHashSet<>();
    private final NodeAccess access;
    private final ServerUrl dataUrl;
    private final Probes probes;
    private final PrimarySearch discovery;
    private volatile NodeMap topology;

    private record Greeted(Remote remote, ClientLogin login, Greeting greeting) {
        HostPort address() {
            return remote.url().server();
        }
    }

    private Locator(NodeAccess access, ServerUrl dataUrl, Probes probes, PrimarySearch discovery) throws IOException {
        this.access = access;
        this.dataUrl = dataUrl;
        this.probes = probes;
        this.discovery = discovery;
        topology = discovery
                .look()
                .orElseThrow(
                        () -> new IOException("no primary that lets this user in was found " + discovery.method()));
        if (discovery.seesRivalPrimary()) {
            throw new IOException("more than one of the nodes is a primary. Name the nodes of one deployment");
        }
    }

    /**
     * Tells from the nodes what kind of deployment they are. All of them have to answer, so that a mistyped address shows
     * now and not after the failover.
     *
     * @param sentinelName null if the Sentinels watch only one primary, or if there are none
     */
    public static Locator open(List<Remote> remotes, @Nullable String sentinelName) throws IOException {
        List<Greeted> nodes = new ArrayList<>();
        Map<HostPort, ClientLogin> logins = new HashMap<>();
        for (Remote remote : remotes) {
            if (!logins.containsKey(remote.url().server())) {
                Greeted node = greet(remote);
                nodes.add(node);
                logins.put(node.address(), node.login);
            }
        }
        Remote forData = nodes.stream()
                .filter(node -> !node.greeting.isSentinel())
                .findFirst()
                .orElse(nodes.get(0))
                .remote;
        NodeAccess access =
                new NodeAccess(logins, forData.login(), forData.url().database());
        Probes probes = new Probes(access);
        try {
            return new Locator(access, forData.url(), probes, choose(nodes, sentinelName, probes));
        } catch (IOException e) {
            probes.close();
            throw e;
        }
    }

    public NodeAccess access() {
        return access;
    }

    /** As of the last look that found the primaries. */
    public NodeMap topology() {
        return topology;
    }

    public boolean isSharded() {
        return discovery instanceof BySlots;
    }

    /** The URL whose login, database and use of TLS hold for every data node. */
    public ServerUrl dataUrl() {
        return dataUrl;
    }

    /** The deployment's shape: {@code replication}, {@code sentinel}, {@code consensus} or {@code cluster}. */
    public synchronized String mode() {
        if (isSharded()) {
            return "cluster";
        }
        if (isMember(topology.primaries().get(0), probes)) {
            return "consensus";
        }
        return discovery instanceof BySentinel ? "sentinel" : "replication";
    }

    /** The nodes that answer Sentinel's commands, as the members of a group do too. */
    public synchronized List<HostPort> sentinels() {
        if (discovery instanceof BySentinel bySentinel) {
            return bySentinel.sentinels();
        }
        return mode().equals("consensus") ? topology.nodes() : List.of();
    }

    /** The name to ask the {@link #sentinels} for, or nothing. */
    public String sentinelName() {
        if (discovery instanceof BySentinel bySentinel) {
            return bySentinel.name();
        }
        return sentinels().isEmpty() ? "" : GROUP_NAME;
    }

    /** How the primaries are found, as in "by asking 3 nodes for their roles". */
    public String method() {
        return discovery.method();
    }

    public synchronized void look() {
        earlierNodes.addAll(topology.nodes());
        discovery.look().ifPresent(found -> topology = found);
    }

    /**
     * The nodes that follow nobody, although another is the primary. They keep their copies of the keys that are deleted on
     * the primary. A sharded cluster has none, since it makes a replaced primary a replica by itself.
     */
    public synchronized List<HostPort> strayPrimaries() {
        return earlierNodes.stream()
                .filter(node -> !isSharded() && !topology.primaries().contains(node))
                .filter(node ->
                        probes.stateOf(node).filter(Probes.NodeState::isPrimary).isPresent())
                .toList();
    }

    public synchronized boolean seesRivalPrimary() {
        return discovery.seesRivalPrimary();
    }

    /** Reads the primaries' counts of evicted keys. A primary that dies takes its count along, so this is done often. */
    public synchronized void sampleEvictions() {
        topology.primaries().forEach(probes::stateOf);
    }

    /** How many keys the primaries have evicted since they were first asked. Empty if the user may not run INFO. */
    public synchronized OptionalLong evictedKeys() {
        sampleEvictions();
        return probes.evictedKeys();
    }

    @Override
    public synchronized void close() {
        probes.close();
    }

    private static PrimarySearch choose(List<Greeted> nodes, @Nullable String sentinelName, Probes probes)
            throws IOException {
        List<HostPort> all = nodes.stream().map(Greeted::address).toList();
        List<HostPort> sentinels = nodes.stream()
                .filter(node -> node.greeting.isSentinel())
                .map(Greeted::address)
                .toList();
        if (sentinelName != null) {
            return new BySentinel(sentinels.isEmpty() ? all : sentinels, sentinelName, probes);
        }
        if (!sentinels.isEmpty()) {
            List<String> names =
                    probes.ask(sentinels.get(0), BySentinel::namesAt).orElse(List.of());
            if (names.size() != 1) {
                throw new IOException("choose a primary with --sentinel-name. The Sentinel lists " + names);
            }
            return new BySentinel(sentinels, names.get(0), probes);
        }
        if (nodes.get(0).greeting.isSharded()) {
            return new BySlots(all, probes);
        }
        if (all.size() == 1 && isMember(all.get(0), probes)) {
            PrimarySearch group = new BySentinel(all, GROUP_NAME, probes).withPeers();
            if (group.look().isPresent()) {
                return group;
            }
        }
        return new ByRole(all, probes);
    }

    private static boolean isMember(HostPort node, Probes probes) {
        return probes.stateOf(node)
                .flatMap(Probes.NodeState::info)
                .filter(info -> info.has("consensus_leader"))
                .isPresent();
    }

    private static Greeted greet(Remote remote) throws IOException {
        try {
            return greet(remote, remote.login());
        } catch (IOException e) {
            return greetAsOpenSentinel(remote).orElseThrow(() -> new IOException(remote + ": " + e.getMessage(), e));
        }
    }

    /** Sentinels often have no password where their nodes have one, and then refuse the nodes' password. */
    private static Optional<Greeted> greetAsOpenSentinel(Remote remote) {
        try {
            return Optional.of(greet(
                            remote, new ClientLogin(null, null, remote.login().sockets())))
                    .filter(node -> node.greeting.isSentinel());
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    private static Greeted greet(Remote remote, ClientLogin login) throws IOException {
        try (Client client = login.connect(remote.url().server(), FIRST_REPLY_TIMEOUT)) {
            return new Greeted(remote, login, Greeting.of(client));
        }
    }
}
