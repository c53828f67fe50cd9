package dev.ebb.sharding.simulation;

import static dev.ebb.consensus.simulation.SimulatedGroup.TIMEOUT;
import static dev.ebb.server.simulation.Timeline.MS;
import static dev.ebb.sharding.simulation.SimulatedCluster.context;

import dev.ebb.base.slots.SlotSet;
import dev.ebb.consensus.setup.Acknowledge;
import dev.ebb.consensus.simulation.GroupFaults;
import dev.ebb.consensus.simulation.GroupMachine;
import dev.ebb.consensus.simulation.SimulatedGroup;
import dev.ebb.server.simulation.Orders;
import dev.ebb.server.simulation.SeedRunner;
import dev.ebb.server.simulation.Timeline;
import dev.ebb.sharding.map.Move;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One seed's story. A cluster forms, and runs a few jobs under load while faults strike their steps. In the calm that
 * follows, the last job has to end with no operator, and then the nodes and all that clients were told are judged.
 */
final class ClusterSimulation implements SeedRunner.Story<ClusterSimulation.Outcome> {
    private static final long LONGEST_STORM_NANOS = 8 * TIMEOUT;

    /** @param fingerprint differs between runs that did anything differently */
    record Outcome(Set<Ambushes.Ambush> ambushes, Set<ClusterSighting> sightings, long fingerprint) {}

    private final Set<ClusterSighting> sightings = EnumSet.noneOf(ClusterSighting.class);
    private final Map<GroupMachine, ShardWitness> witnesses = new HashMap<>();
    private final Timeline time;
    private final SimulatedCluster cluster;
    private final CommittedRecords committed;
    private final Ambushes ambushes;
    private final ClusterLoad load;
    private final ShardOperator operator;
    private final ClusterMessages messages;
    private final UserChanges users;
    private int flushesLeft;

    ClusterSimulation(long seed, @Nullable Consumer<String> trace) {
        time = new Timeline(seed, trace);
        // Consecutive seeds take the ambushes in turn, so that a run of a known length has tried them all.
        Ambushes.Ambush first = Ambushes.ALL.get(Math.floorMod(seed, Ambushes.ALL.size()));
        cluster = new SimulatedCluster(time, chooseSizes(first));
        committed = new CommittedRecords(cluster, this::reached, sightings);
        ambushes = new Ambushes(cluster, committed);
        ambushes.arm(first, 0);
        for (int left = time.oneOf(0, 0, 1, 1, 3); left > 0; left--) {
            ambushes.arm(time.anyOf(Ambushes.ALL), time.oneIn(2) ? 0 : 1 + time.upTo(40 * MS));
        }
        Acknowledge acknowledge = time.oneIn(5) ? Acknowledge.LEADER : Acknowledge.MAJORITY;
        cluster.configure("--consensus-acknowledge " + acknowledge);
        sightIf(acknowledge == Acknowledge.LEADER, ClusterSighting.EARLY_REPLIES);
        load = new ClusterLoad(cluster, committed, sightings, acknowledge);
        operator = new ShardOperator(cluster, committed, sightings);
        messages = new ClusterMessages(cluster, sightings);
        users = new UserChanges(cluster, sightings);
        flushesLeft = time.oneIn(8) ? 2 : 0;
    }

    @Override
    public void noteLogLine(String line) {
        time.noteLogLine(line);
    }

    @Override
    public Outcome run() {
        try (cluster) {
            List<GroupFaults> faults =
                    cluster.groups().stream().map(GroupFaults::new).toList();
            form();
            storm(faults);
            calm(faults);
            judge();
            return new Outcome(
                    ambushes.sprung(), sightings, time.nanos() ^ time.random().nextLong());
        }
    }

    /** Most of a seed's cost is in its processes, so many groups are of one. A change of leader needs an heir. */
    private List<Integer> chooseSizes(Ambushes.Ambush first) {
        boolean needsHeir = first.fault() == Ambushes.Fault.CHANGE_OF_LEADER;
        List<Integer> sizes = new ArrayList<>();
        for (int left = time.oneOf(2, 2, 3); left > 0; left--) {
            sizes.add(time.oneIn(5) ? 3 : 1);
        }
        if (needsHeir) {
            // Group 0 is the first move's source.
            sizes.set(first.side() == Ambushes.Side.TARGET ? 1 : 0, 3);
        }
        return sizes;
    }

    private void form() {
        ShardWitness.Shared shared =
                new ShardWitness.Shared(committed, new Copies(sightings), this::reached, load::noteFlush, sightings);
        cluster.groups().forEach(group -> group.afterEachTurn(machine -> look(shared, group, machine)));
        ClusterLoad.TAGS.forEach(tag -> cluster.configure(Orders.rules(tag)));
        for (GroupMachine machine : cluster.machines()) {
            machine.configure(String.join(
                    " ",
                    "--consensus-compact-size " + time.oneOf("1kb", "4kb", "64mb"),
                    "--busy-reply-threshold " + 2 * TIMEOUT / MS,
                    "--expire-strategy " + time.oneOf("periodic", "timer", "timer", "lazy"),
                    "--latency-tracking no"));
            machine.vary();
        }
        cluster.start().create();
        // The operator adds the others, among the faults.
        for (int index = 1; index < cluster.groups().size() && !time.oneIn(5); index++) {
            cluster.add(index);
        }
    }

    private void storm(List<GroupFaults> faults) {
        time.note("*", () -> "STORM");
        load.begin();
        if (time.oneIn(4)) {
            messages.run();
        }
        if (time.oneIn(4)) {
            users.run();
        }
        if (time.oneIn(4)) {
            time.anyOf(faults).begin();
        }
        if (time.oneIn(8)) {
            cluster.network().degrade(time.oneOf(1, 20, 60) * MS, time.oneOf(0, 10, 50));
        }
        time.runFor(time.upTo(50 * MS));
        operator.begin(cluster.groups().size() > 2 ? time.oneOf(2, 3) : time.oneOf(1, 1, 2));
        long endNanos = time.nanos() + LONGEST_STORM_NANOS;
        cluster.await("the storm ends", () -> operator.isDone() || time.nanos() >= endNanos);
    }

    private void calm(List<GroupFaults> faults) {
        time.note("*", () -> "CALM");
        ambushes.stop();
        operator.stop();
        flushesLeft = 0;
        faults.forEach(GroupFaults::stop);
        cluster.await("the job ends", operator::isDone);
        load.stop();
        messages.stop();
        users.stop();
        cluster.await("the faults are over", () -> faults.stream().allMatch(GroupFaults::isOver));
        // A group can look whole while a pre-vote that was granted in the storm is still on its way.
        time.runFor(TIMEOUT);
        cluster.groups().forEach(SimulatedGroup::awaitWhole);
        cluster.groups().forEach(SimulatedGroup::closeConnections);
        cluster.await("a job whose order got no answer ends", operator::isDone);
        operator.checkJob();
    }

    private void judge() {
        cluster.awaitAgreement();
        cluster.await("every directory names the owners", this::areDirectoriesRight);
        cluster.await(
                "no node holds keys of other shards' slots",
                () -> cluster.groups().stream().allMatch(this::isPurged));
        load.judge();
        users.judge();
        cluster.groups().forEach(SimulatedGroup::compareMembers);
        cluster.groups().forEach(SimulatedGroup::end);
    }

    private boolean areDirectoriesRight() {
        return cluster.machines().stream()
                .map(machine -> context(machine).directory().shards())
                .allMatch(known -> known.stream()
                        .allMatch(shard -> shard.slots().equals(committed.slotsOf(committed.groupOf(shard.id())))));
    }

    private boolean isPurged(SimulatedGroup group) {
        SlotSet foreign = SlotSet.ALL.without(committed.slotsOf(group));
        return group.machines().stream()
                .allMatch(machine -> context(machine).table().sizeOf(foreign) == 0);
    }

    private void look(ShardWitness.Shared shared, SimulatedGroup group, GroupMachine machine) {
        ShardWitness witness = witnesses.get(machine);
        if (witness == null || !witness.watches(context(machine))) {
            witness = new ShardWitness(shared, group, machine);
            witnesses.put(machine, witness);
        }
        witness.look();
    }

    private void reached(Step step, Move move) {
        time.note("*", () -> "STEP of move " + move.number() + ": " + step);
        ambushes.reached(step, move);
        load.reached(step, move);
        SimulatedGroup source = committed.groupOf(move.source());
        SimulatedGroup target = committed.groupOf(move.target());
        if (flushesLeft > 0 && time.oneIn(6)) {
            flushesLeft--;
            time.after(
                    0,
                    () -> time.oneOf(source, target)
                            .leaders()
                            .forEach(leader -> leader.connect().post("FLUSHALL")));
        }
        if (step.equals(new Step(Step.Change.OWNED, true))) {
            sightIf(source == cluster.group(0), ClusterSighting.MOVE_FROM_SHARD_0);
            sightIf(target == cluster.group(0), ClusterSighting.MOVE_TO_SHARD_0);
            sightIf(source != cluster.group(0) && target != cluster.group(0), ClusterSighting.MOVE_BETWEEN_OTHERS);
            sightIf(source.machines().size() == 1, ClusterSighting.MOVE_FROM_GROUP_OF_ONE);
            sightIf(target.machines().size() == 1, ClusterSighting.MOVE_TO_GROUP_OF_ONE);
        }
    }

    private void sightIf(boolean seen, ClusterSighting sighting) {
        if (seen) {
            sightings.add(sighting);
        }
    }
}
