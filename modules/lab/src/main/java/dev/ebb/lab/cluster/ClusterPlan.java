package dev.ebb.lab.cluster;

import dev.ebb.lab.links.RaftLinks;
import dev.ebb.lab.links.Route;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What to start: nodes on consecutive ports, any Sentinels on the ports that follow, and the proxy.
 *
 * @param shards how many consensus groups, each with so many replicas; or 0 for a cluster that is not sharded
 * @param directives {@code --name value ...} for every node
 */
public record ClusterPlan(
        Programs programs, int firstPort, int replicas, boolean isConsensus, int shards, List<String> directives) {
    public static final int MAX_SHARDED_NODES = ShardWiring.MAX_NODES;

    private static final int MAX_REPLICAS = 32;
    private static final List<String> REPLICATION = List.of("--appendonly", "yes", "--repl-diskless-sync-delay", "0");

    /** {@link ShardWiring} fills in the blanks. */
    private static final List<String> SHARDING =
            List.of("--cluster-enabled", "yes", "--consensus-peers", "", "--consensus-routes", "");

    private static final Set<String> RESERVED = Set.of(
            "--port",
            "--dir",
            "--replicaof",
            "--slaveof",
            "--daemonize",
            "--cluster-enabled",
            "--consensus-peers",
            "--consensus-routes",
            "--replica-announce-port",
            "--slave-announce-port");

    /**
     * The command lines that start each kind of member.
     *
     * @param server takes redis-server's arguments
     * @param proxy takes {@code --dir FOLDER}, and calls {@link Cluster#serveLinks}
     * @param sentinel null for a cluster without Sentinels
     * @param isEbb false if the server is Redis or Valkey, whose shards then form a Redis Cluster
     */
    public record Programs(
            List<String> server,
            List<String> proxy,
            @Nullable Path sentinel,
            boolean isEbb) {
        public Programs(List<String> server, List<String> proxy, @Nullable Path sentinel) {
            this(server, proxy, sentinel, true);
        }

        public int sentinels() {
            return sentinel == null ? 0 : Sentinels.COUNT;
        }
    }

    public ClusterPlan {
        if (replicas < 0 || replicas > MAX_REPLICAS) {
            throw new ClusterException("--replicas must be from 0 to " + MAX_REPLICAS + ", not " + replicas + ".");
        }
        if (shards < 0 || shards > ShardWiring.MAX_NODES / (1 + replicas)) {
            throw new ClusterException("--shards must be from 1 to " + ShardWiring.MAX_NODES / (1 + replicas)
                    + " with --replicas " + replicas + ", not " + shards + ".");
        }
        if (!programs.isEbb() && (isConsensus || (shards > 0 && programs.sentinel() != null))) {
            throw new ClusterException(
                    isConsensus
                            ? "only Ebb has --consensus."
                            : "Redis Cluster needs no Sentinel: leave out --sentinel.");
        }
        if (shards > 0
                && programs.isEbb()
                && (programs.sentinel() != null || (replicas != 0 && replicas != 2 && replicas != 4))) {
            throw new ClusterException(
                    "--shards makes groups of one, three or five, which need no Sentinel: give --replicas 0, 2 or 4, and leave out --sentinel.");
        }
        if (isConsensus && shards == 0 && (programs.sentinel() != null || (replicas != 2 && replicas != 4))) {
            throw new ClusterException(
                    "--consensus makes a group of three or five, which needs no Sentinel: give --replicas 2 or 4, and leave out --sentinel.");
        }
        int highestFirstPort = Loopback.MAX_PORT + 1 - Math.max(1, shards) * (1 + replicas) - programs.sentinels();
        if (firstPort < 1 || firstPort > highestFirstPort) {
            throw new ClusterException("--port must be from 1 to " + highestFirstPort + ", not " + firstPort + ".");
        }
        if (!directives.isEmpty() && !directives.get(0).startsWith("--")) {
            throw new ClusterException("expected a directive such as --maxmemory, not '" + directives.get(0) + "'.");
        }
        for (String word : directives) {
            if (RESERVED.contains(word.toLowerCase(Locale.ROOT))) {
                throw new ClusterException(word + " cannot be given as a directive: the cluster decides it.");
            }
        }
        int nodes = Math.max(1, shards) * (1 + replicas);
        MetricsPorts.in(directives).check(nodes, IntStream.range(firstPort, firstPort + nodes + programs.sentinels()));
    }

    /** A cluster that is not sharded. */
    public ClusterPlan(Programs programs, int firstPort, int replicas, boolean isConsensus, List<String> directives) {
        this(programs, firstPort, replicas, isConsensus, 0, directives);
    }

    /** Whether the nodes replace a lost primary themselves, with no Sentinel or operator. */
    public boolean electsPrimaries() {
        return isConsensus || shards > 0;
    }

    /** How many consecutive ports the nodes and Sentinels take. */
    public int servers() {
        return nodes() + programs.sentinels();
    }

    public ClusterPlan startingAt(int port) {
        return new ClusterPlan(programs, port, replicas, isConsensus, shards, directives);
    }

    boolean isRedisCluster() {
        return shards > 0 && !programs.isEbb();
    }

    private int nodes() {
        return Math.max(1, shards) * (1 + replicas);
    }

    /** Chooses the proxy's ports, and spells out every command line. */
    Roster roster(ClusterFolder folder) {
        int nodes = nodes();
        int peerPorts =
                isRedisCluster() ? RedisClusterNodes.portsFor(nodes) : isConsensus ? RaftLinks.portsFor(nodes) : 0;
        int controlPort = freePortsForProxy(1 + nodes + peerPorts, servers());
        List<Route> toNodes = IntStream.range(0, nodes)
                .mapToObj(index ->
                        Route.to(ClusterProcess.nodeName(index + 1), firstPort + index, controlPort + 1 + index))
                .toList();
        RaftLinks raftLinks = new RaftLinks(toNodes, controlPort + 1 + nodes);
        List<ClusterProcess> members = new ArrayList<>();
        List<Route> routes = new ArrayList<>(toNodes);
        for (int index = 0; index < nodes; index++) {
            List<String> mode = new ArrayList<>(isConsensus ? raftLinks.directives(index) : REPLICATION);
            if (isRedisCluster()) {
                Route bus = RedisClusterNodes.busRoute(
                        toNodes.get(index), controlPort + 1 + nodes + RedisClusterNodes.portsFor(index));
                routes.add(bus);
                mode.addAll(RedisClusterNodes.directives(toNodes.get(index), bus));
            }
            members.add(node(toNodes.get(index), mode, folder));
        }
        if (isConsensus) {
            routes.addAll(raftLinks.routes());
        }
        Path sentinel = programs.sentinel();
        if (sentinel != null) {
            members.addAll(new Sentinels(folder).plan(sentinel, firstPort + nodes));
        }
        members.add(proxy(controlPort, folder));
        return new Roster(members, List.copyOf(routes), isRedisCluster() ? 1 + replicas : 0);
    }

    /** The same for a sharded cluster. */
    Roster shardedRoster(ClusterFolder folder, ShardLayout layout) {
        Set<Integer> taken = new HashSet<>(layout.reservedPorts());
        taken.addAll(MetricsPorts.in(directives).ofFirst(ShardWiring.MAX_NODES));
        ClusterProcess proxy = proxy(Loopback.anyFreePorts(taken, 1).get(0), folder);
        ClusterProcess pattern = node(Route.to(ClusterProcess.nodeName(1), firstPort, 0), SHARDING, folder);
        return ShardWiring.grow(
                new Roster(List.of(proxy), List.of(), 1 + replicas), pattern, layout, layout.groups(), folder);
    }

    private int freePortsForProxy(int count, int servers) {
        Set<Integer> taken = new HashSet<>(MetricsPorts.in(directives).ofFirst(nodes()));
        IntStream.range(firstPort, firstPort + servers).forEach(taken::add);
        return Loopback.freePortsApartFrom(taken, count);
    }

    private ClusterProcess proxy(int controlPort, ClusterFolder folder) {
        List<String> command = new ArrayList<>(programs.proxy());
        command.addAll(List.of("--dir", folder.path().toString()));
        return ClusterProcess.planned(ClusterProcess.PROXY_NAME, ClusterProcess.Kind.PROXY, controlPort, command, "");
    }

    private ClusterProcess node(Route route, List<String> mode, ClusterFolder folder) {
        List<String> command = new ArrayList<>(programs.server());
        command.addAll(List.of("--port", Integer.toString(route.targetPort())));
        command.addAll(List.of("--dir", folder.dataOf(route.target()).toString()));
        command.addAll(List.of("--replica-announce-port", Integer.toString(route.port())));
        command.addAll(mode);
        if (!password().isEmpty()) {
            command.addAll(List.of("--masterauth", password()));
        }
        command.addAll(MetricsPorts.in(directives).commandFor(route.targetPort() - firstPort, directives));
        return ClusterProcess.planned(
                route.target(), ClusterProcess.Kind.NODE, route.targetPort(), command, password());
    }

    /** The password that the directives require, or an empty one. */
    private String password() {
        String password = "";
        for (int i = 1; i < directives.size(); i++) {
            if (directives.get(i - 1).equalsIgnoreCase("--requirepass")) {
                password = directives.get(i);
            }
        }
        return password;
    }
}
