package dev.ebb.junit;

import dev.ebb.lab.links.LinkEnds;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;

/**
 * A primary and its replicas, inside this JVM and on free ports of the loopback address. Any thread may call it.
 *
 * <pre>{@code
 * try (EmbeddedEbb ebb = EmbeddedEbb.start("appendonly yes")) {
 *     connectTo(ebb.primary().uri());
 * }
 * }</pre>
 */
public final class EmbeddedEbb implements AutoCloseable {
    private static final int MAX_REPLICAS = 16;

    private final List<EbbNode> nodes;
    private final Topology topology;

    private EmbeddedEbb(Topology topology) {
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
        return new EmbeddedEbb(Topology.start(1 + replicas, NodeSlot.argumentsFor(directives)));
    }

    /** The node that was last {@linkplain EbbNode#promote promoted}, or else the first, running or not. */
    public EbbNode primary() {
        return nodes.get(topology.members().indexOf(topology.primary()));
    }

    /** All other nodes, running or not, in the order that they first started. */
    public List<EbbNode> replicas() {
        EbbNode primary = primary();
        return nodes.stream().filter(node -> !node.equals(primary)).toList();
    }

    /**
     * Waits until the replicas have all that the primary has now, except those that are down or cut off from it.
     *
     * @throws IllegalStateException if the primary is down, or after 30 seconds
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

    private Set<LinkEnds> link(EbbNode one, EbbNode other) {
        if (one.equals(other) || !nodes.contains(one) || !nodes.contains(other)) {
            throw new IllegalArgumentException(
                    "a link joins two nodes of this EmbeddedEbb, unlike " + one + " and " + other);
        }
        return Set.of(new LinkEnds(one.name(), other.name()));
    }

    private static Duration checked(Duration time) {
        if (time.isNegative() || time.compareTo(ChronoUnit.CENTURIES.getDuration()) > 0) {
            throw new IllegalArgumentException("the time must be from zero to a century, not " + time);
        }
        return time;
    }
}
