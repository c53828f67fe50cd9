package dev.ebb.sharding.simulation;

import static dev.ebb.consensus.simulation.Referee.check;
import static dev.ebb.sharding.simulation.SimulatedCluster.context;
import static dev.ebb.sharding.simulation.SimulatedCluster.slotOf;

import dev.ebb.consensus.setup.Acknowledge;
import dev.ebb.consensus.simulation.Caller;
import dev.ebb.consensus.simulation.GroupLockVenue;
import dev.ebb.consensus.simulation.GroupMachine;
import dev.ebb.consensus.simulation.Journal;
import dev.ebb.consensus.simulation.Registers;
import dev.ebb.resp.Reply;
import dev.ebb.server.simulation.LockContenders;
import dev.ebb.server.simulation.Orders;
import dev.ebb.server.simulation.Timeline;
import java.util.List;
import java.util.Set;

/** The checked keys that share one hash tag, and so move together. A flush of their owner ends what is promised of them. */
final class TaggedKeys {
    final String tag;
    final Registers registers;
    final Journal journal;
    final Orders orders;

    private final SimulatedCluster cluster;
    private final Set<ClusterSighting> sightings;
    private final Acknowledge acknowledge;
    private final LockContenders contenders;
    private int flushes;

    TaggedKeys(SimulatedCluster cluster, String tag, Acknowledge acknowledge, Set<ClusterSighting> sightings) {
        this.cluster = cluster;
        this.tag = tag;
        this.acknowledge = acknowledge;
        this.sightings = sightings;
        Timeline time = cluster.time();
        registers = new Registers(time, List.of(tag + "register"));
        journal = new Journal(time, tag + "journal", acknowledge, uncounted -> {});
        orders = new Orders(time, tag);
        contenders = new LockContenders(time, 0, tag, () -> sightings.add(ClusterSighting.LOCK_HANDED_OVER));
    }

    int slot() {
        return slotOf(tag);
    }

    void contendAt(GroupMachine machine) {
        contenders.contendAt(new GroupLockVenue(this, () -> flushes, cluster::machines, machine.server()));
    }

    void noteFlush() {
        flushes++;
    }

    void stop() {
        contenders.stop();
    }

    /** Asks the owner's leader for the end state, and judges all that clients were told once it has answered. */
    Caller finish(GroupMachine owner) {
        if (Orders.check(owner, context(owner).keyspace(), 0, tag, flushes > 0)) {
            sightings.add(ClusterSighting.EXPIRED_ORDERS_ALL_FOUND);
        }
        Caller caller = owner.connect();
        registers.finish(caller);
        caller.post(
                List.of("GET", tag + "journal"),
                text -> cluster.time().after(0, () -> {
                    check(
                            text != null && !(text instanceof Reply.Failure),
                            () -> "liveness: " + owner + " answers " + text);
                    if (flushes == 0) {
                        journal.check(text instanceof Reply.Nil ? "" : text.text());
                    }
                    if (flushes == 0 && acknowledge == Acknowledge.MAJORITY) {
                        registers.check();
                    }
                }));
        return caller;
    }
}
