package dev.ebb.sharding.simulation;

import static dev.ebb.consensus.simulation.SimulatedGroup.TIMEOUT;

import dev.ebb.consensus.simulation.GroupMachine;
import dev.ebb.consensus.simulation.SimulatedGroup;
import dev.ebb.consensus.simulation.SimulatedNetwork.Traffic;
import dev.ebb.server.simulation.Timeline;
import dev.ebb.sharding.map.Move;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Faults that wait for a step of a move. A step lasts a millisecond or so, and faults at random times would seldom meet
 * it. Each ambush springs once, in the first move in which it can.
 */
final class Ambushes {
    enum Fault {
        CRASH,
        PARTITION,
        CHANGE_OF_LEADER
    }

    enum Side {
        SOURCE,
        TARGET,
        SHARD_0
    }

    record Ambush(Step step, Fault fault, Side side) {}

    static final List<Ambush> ALL = Step.ALL.stream()
            .flatMap(step -> Stream.of(Fault.values())
                    .flatMap(fault -> Stream.of(Side.values()).map(side -> new Ambush(step, fault, side))))
            .toList();

    /** @param delayNanos with one, it strikes between two steps, and does not count as having met its own */
    private record Armed(Ambush ambush, long delayNanos) {}

    private final List<Armed> armed = new ArrayList<>();
    private final Set<Ambush> sprung = new HashSet<>();
    private final SimulatedCluster cluster;
    private final CommittedRecords committed;
    private final Timeline time;
    private int abortsToProvoke;
    private boolean isStopped;

    Ambushes(SimulatedCluster cluster, CommittedRecords committed) {
        this.cluster = cluster;
        this.committed = committed;
        time = cluster.time();
    }

    void arm(Ambush ambush, long delayNanos) {
        armed.add(new Armed(ambush, delayNanos));
        abortsToProvoke += ambush.step.isAbort() ? 1 : 0;
    }

    void stop() {
        isStopped = true;
    }

    Set<Ambush> sprung() {
        return sprung;
    }

    void reached(Step step, Move move) {
        if (isStopped) {
            return;
        }
        for (Armed waiting : List.copyOf(armed)) {
            if (waiting.ambush.step.equals(step) && armed.remove(waiting)) {
                time.after(waiting.delayNanos, () -> spring(waiting, move));
            }
        }
        if (step.equals(Step.HELD) && abortsToProvoke > 0) {
            abortsToProvoke--;
            // The target becomes ready, and the source does not hear of it within its limit for the hold.
            cut(machinesOf(move.target()), machinesOf(move.source()), TIMEOUT * 5 / 4);
        }
    }

    private void spring(Armed waiting, Move move) {
        Ambush ambush = waiting.ambush;
        SimulatedGroup group = switch (ambush.side) {
            case SOURCE -> committed.groupOf(move.source());
            case TARGET -> committed.groupOf(move.target());
            case SHARD_0 -> cluster.group(0);
        };
        boolean lacksHeir =
                ambush.fault == Fault.CHANGE_OF_LEADER && group.machines().size() == 1;
        if (isStopped || lacksHeir || group.leaders().isEmpty()) {
            armed.add(waiting);
            return;
        }
        GroupMachine leader = time.anyOf(group.leaders());
        time.note(leader, () -> "IS AMBUSHED: " + ambush);
        switch (ambush.fault) {
            case CRASH -> crash(group, leader);
            case PARTITION -> partition(group, leader);
            case CHANGE_OF_LEADER -> depose(leader);
        }
        if (waiting.delayNanos == 0) {
            sprung.add(ambush);
        }
    }

    private void crash(SimulatedGroup group, GroupMachine leader) {
        List<GroupMachine> victims = time.oneIn(6) ? group.machines() : List.of(leader);
        victims.forEach(time.oneIn(2) ? GroupMachine::kill : GroupMachine::cutPower);
    }

    private void partition(SimulatedGroup group, GroupMachine leader) {
        long nanos = spell();
        List<GroupMachine> others = cluster.machines().stream()
                .filter(machine -> !group.machines().contains(machine))
                .toList();
        int kind = time.below(5);
        if (kind == 0 || kind == 1) {
            cut(group.machines(), others, nanos);
        }
        if (kind == 0 || kind == 2) {
            cut(others, group.machines(), nanos);
        }
        if (kind == 3 && group.machines().size() > 1) {
            // The other shards still reach it, and it takes itself for the leader for a while.
            group.isolate(leader, nanos);
        } else if (kind >= 3) {
            cluster.isolate(leader, nanos);
        }
    }

    private void depose(GroupMachine leader) {
        switch (time.below(3)) {
            case 0 -> leader.connect().post("FAILOVER");
            case 1 -> leader.member().group().raft().handOver(null, Duration.ZERO);
            default -> leader.pause(2 * TIMEOUT + time.upTo(2 * TIMEOUT));
        }
    }

    private void cut(List<GroupMachine> senders, List<GroupMachine> receivers, long nanos) {
        senders.forEach(from -> receivers.forEach(to -> cluster.network().cut(from, to, Traffic.LINKS, nanos)));
    }

    private long spell() {
        return time.random().nextLong(time.oneOf(1, 3, 5) * TIMEOUT);
    }

    private List<GroupMachine> machinesOf(String shardId) {
        return committed.groupOf(shardId).machines();
    }
}
