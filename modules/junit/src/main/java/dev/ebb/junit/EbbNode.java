package dev.ebb.junit;

import dev.ebb.lab.cluster.Loopback;

/** One server of an {@link EmbeddedEbb}. Its port and its files stay the same across restarts. */
public final class EbbNode {
    private final Topology topology;
    private final NodeSlot member;

    EbbNode(Topology topology, NodeSlot member) {
        this.topology = topology;
        this.member = member;
    }

    public String host() {
        return Loopback.HOST;
    }

    public int port() {
        return member.address().port();
    }

    /** Such as {@code redis://127.0.0.1:12345}. */
    public String uri() {
        return "redis://" + host() + ":" + port();
    }

    /** Stops it as {@code kill -9} would: it saves and sends nothing more. It does nothing to a node that is down. */
    public void crash() {
        topology.crash(member);
    }

    /**
     * Crashes it if it is running or paused, and starts it from its files. Unless it is the {@linkplain EmbeddedEbb#primary
     * primary}, it starts as a replica of that. It has loaded its files when this returns, but may not be in sync.
     * A member of a consensus group rejoins its group instead, and loads its data after this has returned.
     *
     * @throws UncheckedIOException if it cannot start
     */
    public void restart() {
        topology.restart(member);
    }

    /**
     * Freezes it as SIGSTOP would. Its connections stay open and new ones are accepted, but neither clients nor other
     * nodes get an answer. It does nothing to a node that is paused already.
     *
     * @throws IllegalStateException if it is down
     */
    public void pause() {
        topology.pause(member);
    }

    /** Ends its {@link #pause}, if it has one. The node then reads all that was sent to it meanwhile. */
    public void resume() {
        topology.resume(member);
    }

    /**
     * Makes it the primary, and has the other replicas follow it. The old primary is not told: if it is running, it
     * takes writes until it is {@linkplain #restart restarted}.
     *
     * <p>In a consensus group or a shard, the leader hands over to this node, as for FAILOVER.
     *
     * @throws IllegalStateException if it is down or paused, or if its group cannot hand over to it
     */
    public void promote() {
        topology.promote(member);
    }

    @Override
    public String toString() {
        return name() + " at " + host() + ":" + port();
    }

    String name() {
        return member.name();
    }
}
