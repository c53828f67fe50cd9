package dev.ebb.junit;

import dev.ebb.lab.links.LinkEnds;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;

/**
 * Servers inside this JVM, on free ports of the loopback address: a primary and its replicas, a consensus group, or a
 * sharded cluster. Any thread may call it.
 *
 * <pre>{@code
 * try (EmbeddedEbb ebb = EmbeddedEbb.start("appendonly yes")) {
 *     connectTo(ebb.primary().uri());
 * }
 * }</pre>
 */
public final class EmbeddedEbb implements AutoCloseable {
    private static final int MAX_REPLICAS = 16;
    private static final int MAX_MEMBERS = 7;

    /** The proxy needs a port for each pair of them. */
    private static final int MAX_SHARDED_NODES = 16;

    private final List<EbbNode> nodes;
    private final Topology topology;

    private EmbeddedEbb(Topology topology) {
        topology.start();
        this.topology = topology;
        nodes = topology.members().stream()
                .map(member -> new EbbNode(topology, member))
                .toList();
    }

    /**
     * Starts one server.
     *
     * @param directives lines of a configuration file, such as {@code "maxmemory 10mb"}
     * @throws IllegalArgumentException if a directive is not valid
     * @throws UncheckedIOException if the server cannot start
     */
    public static EmbeddedEbb start(String... directives) {
        return startWithReplicas(0, directives);
    }

    /** As {@link #start}, with up to 16 replicas, which are in sync when it returns. All get the same directives. */
    public static EmbeddedEbb startWithReplicas(int replicas, String... directives) {
        if (replicas < 0 || replicas > MAX_REPLICAS) {
            throw new IllegalArgumentException("replicas must be from 0 to " + MAX_REPLICAS + ", not " + replicas);
        }
        return new EmbeddedEbb(ReplicaTopology.of(1 + replicas, new NodeSettings(directives)));
    }

    /**
     * Starts a consensus group, which has a leader and all its members when this returns.
     *
     * @param members 1, or from 3 to 7
     * @throws IllegalStateException if the artifact {@code ebb-junit-cluster} is not on the class path
     */
    public static EmbeddedEbb startGroup(int members, String... directives) {
        checkMembers(members);
        return new EmbeddedEbb(GroupTopology.of(1, members, ClientMode.SENTINEL, new NodeSettings(directives)));
    }

    /**
     * Starts a cluster of up to 16 nodes, whose shards have equal shares of the slots. Each shard is a consensus group.
     *
     * @param members of each shard: 1, or from 3 to 7
     * @throws IllegalStateException if the artifact {@code ebb-junit-cluster} is not on the class path
     */
    public static EmbeddedEbb startSharded(int shards, int members, String... directives) {
        checkMembers(members);
        if (shards < 1 || shards > MAX_SHARDED_NODES / members) {
            throw new IllegalArgumentException("shards must be from 1 to " + MAX_SHARDED_NODES / members
                    + ", for at most " + MAX_SHARDED_NODES + " nodes in all, not " + shards);
        }
        return new EmbeddedEbb(GroupTopology.of(shards, members, ClientMode.CLUSTER, new NodeSettings(directives)));
    }

    /** Starts what an annotation asks for. */
    static EmbeddedEbb startFor(WithEbb wanted) {
        if (wanted.shards() == 0 && wanted.members() == 0) {
            return startWithReplicas(wanted.replicas(), wanted.directives());
        }
        if (wanted.replicas() != 0) {
            throw new IllegalArgumentException(
                    "@WithEbb takes replicas, or else members and shards: a group's followers count among its members");
        }
        return wanted.shards() == 0
                ? startGroup(wanted.members(), wanted.directives())
                : startSharded(wanted.shards(), wanted.members() == 0 ? 1 : wanted.members(), wanted.directives());
    }

    /** Every node, running or not, in the order that they first started. A shard's members are next to each other. */
    public List<EbbNode> nodes() {
        return nodes;
    }

    /**
     * The node that was last {@linkplain EbbNode#promote promoted}, or else the first, running or not. In a consensus
     * group it is the leader that a majority follows and can reach, and this waits for an election if there is none.
     *
     * @throws IllegalStateException if there are several shards, or if no leader is elected within 30 seconds
     */
    public EbbNode primary() {
        return primaryIn(onlyGroup());
    }

    /** All nodes but the {@link #primary}, running or not, in the order that they first started. */
    public List<EbbNode> replicas() {
        return replicasIn(onlyGroup());
    }

    /** As {@link #primary}, for the shard that owns a key. Without shards, the key makes no difference. */
    public EbbNode primaryOf(String key) {
        return primaryIn(topology.groupOf(key));
    }

    /** As {@link #replicas}, for the shard that owns a key. */
    public List<EbbNode> replicasOf(String key) {
        return replicasIn(topology.groupOf(key));
    }

    /**
     * Waits until the replicas have all that their primary has now, except those that are down, paused or cut off from
     * it.
     *
     * @throws IllegalStateException if the primary is down or paused, or after 30 seconds
     */
    public void awaitReplication() {
        topology.awaitReplication();
    }

    /**
     * Moves every node's wall clock forward, so that keys expire. Time-outs, such as BLPOP's, still follow real time.
     */
    public void advanceClock(Duration time) {
        topology.advanceClock(checked(time));
    }

    /** Silences the link between two nodes, as a partition does. Clients still reach both. */
    public void cut(EbbNode one, EbbNode other) {
        Set<LinkEnds> link = link(one, other);
        topology.changeFaults(faults -> faults.cutting(link));
    }

    /** Delays the link between two nodes by so much real time, in each direction. */
    public void delay(EbbNode one, EbbNode other, Duration time) {
        Set<LinkEnds> link = link(one, other);
        topology.changeFaults(faults -> faults.delaying(link, checked(time)));
    }

    /** Ends the cut and the delay between two nodes. */
    public void heal(EbbNode one, EbbNode other) {
        Set<LinkEnds> link = link(one, other);
        topology.changeFaults(faults -> faults.healing(link));
    }

    /** Stops every node, frees its memory and deletes its files. A second call does nothing. */
    @Override
    public void close() {
        topology.close();
    }

    Topology topology() {
        return topology;
    }

    private List<NodeSlot> onlyGroup() {
        if (topology.groups().size() > 1) {
            throw new IllegalStateException(
                    "each shard has its own primary and replicas: use primaryOf(key), replicasOf(key) or nodes()");
        }
        return topology.members();
    }

    private EbbNode primaryIn(List<NodeSlot> group) {
        return nodeOf(topology.primaryOf(group));
    }

    private List<EbbNode> replicasIn(List<NodeSlot> group) {
        EbbNode primary = primaryIn(group);
        return group.stream()
                .map(this::nodeOf)
                .filter(node -> !node.equals(primary))
                .toList();
    }

    private EbbNode nodeOf(NodeSlot member) {
        return nodes.get(topology.members().indexOf(member));
    }

    private Set<LinkEnds> link(EbbNode one, EbbNode other) {
        if (one.equals(other) || !nodes.contains(one) || !nodes.contains(other)) {
            throw new IllegalArgumentException(
                    "a link joins two nodes of this EmbeddedEbb, unlike " + one + " and " + other);
        }
        return Set.of(new LinkEnds(one.name(), other.name()));
    }

    private static void checkMembers(int members) {
        if (members < 1 || members == 2 || members > MAX_MEMBERS) {
            throw new IllegalArgumentException("members must be 1, or from 3 to " + MAX_MEMBERS + ", not " + members);
        }
    }

    private static Duration checked(Duration time) {
        if (time.isNegative() || time.compareTo(ChronoUnit.CENTURIES.getDuration()) > 0) {
            throw new IllegalArgumentException("the time must be from zero to a century, not " + time);
        }
        return time;
    }
}
