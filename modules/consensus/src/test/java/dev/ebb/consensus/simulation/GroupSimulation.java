package dev.ebb.consensus.simulation;

import static dev.ebb.consensus.simulation.SimulatedGroup.TIMEOUT;
import static dev.ebb.server.simulation.Timeline.MS;

import dev.ebb.consensus.setup.Acknowledge;
import dev.ebb.server.simulation.Orders;
import dev.ebb.server.simulation.SeedRunner;
import dev.ebb.server.simulation.Timeline;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One seed's story. A group forms, and goes through a storm of load and faults. In the calm that follows it has to become
 * whole by itself, and what its clients were told is judged. Some seeds add an unfit leader before that, or a disaster after.
 */
final class GroupSimulation implements SeedRunner.Story<GroupSimulation.Outcome> {
    private static final long STORM_NANOS = 8 * TIMEOUT;
    private static final long UNFIT_NANOS = 10 * TIMEOUT;

    /** @param fingerprint differs between runs that did anything differently */
    record Outcome(Set<GroupSighting> sightings, long fingerprint) {}

    private final Timeline time;
    private final SimulatedGroup group;
    private final boolean isCache;
    private final Acknowledge acknowledge;

    GroupSimulation(long seed, @Nullable Consumer<String> trace) {
        time = new Timeline(seed, trace);
        group = new SimulatedGroup(time, time.oneOf(1, 3, 3, 3, 3, 3, 3, 3, 3, 3, 5, 5));
        isCache = time.oneIn(5);
        acknowledge = time.oneIn(4) ? Acknowledge.LEADER : Acknowledge.MAJORITY;
    }

    @Override
    public void noteLogLine(String line) {
        time.noteLogLine(line);
    }

    @Override
    public Outcome run() {
        try (group) {
            GroupFaults faults = new GroupFaults(group);
            form();
            GroupLoad load = new GroupLoad(group, acknowledge);
            load.begin(isCache);
            faults.begin();
            time.runFor(STORM_NANOS);
            time.note("*", () -> "CALM");
            faults.stop();
            group.await("the faults are over", faults::isOver);
            // In some seeds the group has to recover under load.
            if (time.oneIn(4)) {
                group.awaitWhole();
            }
            load.stop();
            // A group can look whole while a pre-vote that was granted in the storm is still on its way.
            time.runFor(TIMEOUT);
            if (!isAlone() && time.oneIn(15)) {
                disableLeader(faults);
            }
            load.check(group.awaitQuiet());
            load.checkState(group.awaitQuiet());
            group.compareMembers();
            group.onDown(machine -> {});
            if (!isAlone() && time.oneIn(20)) {
                loseMajorityOfLogs();
            }
            group.end();
            return new Outcome(group.sightings(), time.nanos() ^ time.random().nextLong());
        }
    }

    /** In some seeds the storm begins while the group is still forming. */
    private void form() {
        group.sightIf(group.machines().size() == 5, GroupSighting.GROUP_OF_FIVE);
        group.sightIf(isAlone(), GroupSighting.GROUP_OF_ONE);
        boolean isBeingUpgraded = !isAlone() && time.oneIn(6);
        for (GroupMachine machine : group.machines()) {
            machine.setOlderRelease(isBeingUpgraded && time.oneIn(2));
            machine.configure(String.join(
                    " ",
                    "--databases " + (GroupLoad.CHECKED_DATABASE + 1),
                    "--consensus-compact-size " + time.oneOf("1kb", "1kb", "4kb", "64mb"),
                    "--busy-reply-threshold " + 2 * TIMEOUT / MS,
                    "--rdbcompression " + time.oneOf("yes", "no"),
                    "--expire-strategy " + time.oneOf("periodic", "timer", "lazy"),
                    "--consensus-acknowledge " + acknowledge,
                    Orders.rules(""),
                    "--latency-tracking no"));
            if (isCache) {
                machine.configure(CacheLoad.options(time));
            }
            machine.vary();
            machine.start();
        }
        if (!time.oneIn(6)) {
            group.awaitWhole();
        }
    }

    private boolean isAlone() {
        return group.machines().size() == 1;
    }

    /** With every other member fit, one of them has to serve long before the leader recovers. */
    private void disableLeader(GroupFaults faults) {
        GroupMachine leader = group.awaitWhole();
        if (time.oneIn(2)) {
            leader.stick(UNFIT_NANOS);
        } else {
            leader.stallDisk(UNFIT_NANOS);
            leader.connect().post("SET unsynced 1");
        }
        group.await(
                "a fit member takes over from " + leader,
                UNFIT_NANOS - TIMEOUT,
                () -> group.allBut(leader).stream().anyMatch(GroupMachine::leads));
        group.sight(GroupSighting.UNFIT_LEADER_REPLACED);
        group.await("the leader has recovered", faults::isOver);
    }

    /** One log is left, or one damaged folder. The group has to stay down, and the referee allows no new one. */
    private void loseMajorityOfLogs() {
        group.sight(GroupSighting.DISASTER);
        GroupMachine last = time.anyOf(group.machines());
        group.allBut(last).forEach(GroupMachine::wipe);
        time.<Consumer<GroupMachine>>oneOf(GroupMachine::kill, GroupMachine::damageLog)
                .accept(last);
        for (GroupMachine machine : group.machines()) {
            machine.setOlderRelease(false);
            time.after(time.upTo(4 * TIMEOUT), machine::start);
        }
        time.runFor(6 * TIMEOUT);
        Referee.check(group.leaders().isEmpty(), () -> "disaster: a minority serves: " + group);
    }
}
