package dev.ebb.consensus.simulation;

import static dev.ebb.server.simulation.Timeline.MS;

import dev.ebb.consensus.raft.Links;
import dev.ebb.consensus.setup.PeerAddress;
import dev.ebb.server.simulation.Timeline;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What lies between the members' Raft ports. A message is late, may overtake another, and may be lost. It is sent to a
 * process and not to an address, so none reaches a later process, just as no connection outlives one.
 */
public final class SimulatedNetwork {
    /** The two share a port, but have connections of their own, so one can fail alone. */
    public enum Traffic {
        RAFT,
        LINKS
    }

    public static final long FASTEST_NANOS = MS / 10;

    /** One call of {@link Links}. */
    public record Call(PeerAddress from, PeerAddress to, Links.Topic topic, int requestBytes) {}

    private record Route(PeerAddress from, PeerAddress to, Traffic traffic) {}

    private final Map<PeerAddress, RaftPort> open = new HashMap<>();
    private final Map<Route, Long> cutUntilNanos = new HashMap<>();
    private final Timeline time;

    private long slowestNanos = MS;
    private int lossOneIn;
    private Consumer<Call> onCall = call -> {};

    public SimulatedNetwork(Timeline time) {
        this.time = time;
    }

    Timeline time() {
        return time;
    }

    /** Drops what one machine sends to another for a while. The way back stays open. */
    public void cut(GroupMachine from, GroupMachine to, Traffic traffic, long nanos) {
        time.note("*", () -> "CUTS " + traffic + " from " + from + " to " + to + " for " + nanos / MS + " ms");
        cutUntilNanos.merge(new Route(from.address(), to.address(), traffic), time.nanos() + nanos, Math::max);
    }

    /** Drops all that passes between two machines for a while. */
    public void separate(GroupMachine one, GroupMachine other, long nanos) {
        for (Traffic traffic : Traffic.values()) {
            cut(one, other, traffic, nanos);
            cut(other, one, traffic, nanos);
        }
    }

    /** @param newLossOneIn loses one message in so many, or none if it is 0 */
    public void degrade(long newSlowestNanos, int newLossOneIn) {
        time.note("*", () -> "DELAYS up to " + newSlowestNanos / MS + " ms, and loses one in " + newLossOneIn);
        slowestNanos = newSlowestNanos;
        lossOneIn = newLossOneIn;
    }

    public void heal() {
        cutUntilNanos.clear();
        degrade(MS, 0);
    }

    /** Sets what hears of each call that is made from now on. */
    public void onCall(Consumer<Call> listener) {
        onCall = listener;
    }

    void noteCall(Call call) {
        onCall.accept(call);
    }

    void listen(RaftPort port) {
        open.put(port.address(), port);
    }

    void close(RaftPort port) {
        open.remove(port.address(), port);
    }

    /** Null while no process listens there. */
    @Nullable
    RaftPort portAt(PeerAddress address) {
        return open.get(address);
    }

    boolean isCut(PeerAddress from, PeerAddress to, Traffic traffic) {
        return !cutUntilNanos.isEmpty() && time.nanos() < cutUntilNanos.getOrDefault(new Route(from, to, traffic), 0L);
    }

    void send(RaftPort from, RaftPort to, Traffic traffic, Runnable arrival) {
        if (!isCut(from.address(), to.address(), traffic) && (lossOneIn == 0 || !time.oneIn(lossOneIn))) {
            to.thread().after(FASTEST_NANOS + time.upTo(slowestNanos), arrival);
        }
    }
}
