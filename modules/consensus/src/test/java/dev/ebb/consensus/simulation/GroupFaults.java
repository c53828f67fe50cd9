package dev.ebb.consensus.simulation;

import static dev.ebb.consensus.simulation.SimulatedGroup.TIMEOUT;
import static dev.ebb.server.simulation.Timeline.MS;
import static java.util.Objects.requireNonNull;

import dev.ebb.consensus.raft.Membership;
import dev.ebb.consensus.simulation.SimulatedNetwork.Traffic;
import dev.ebb.server.simulation.Outages;
import dev.ebb.server.simulation.Timeline;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The faults, and the operator's orders, that strike a group. Each seed leaves some kinds out and doubles others, so that
 * one kind does not always hide what another would do. A supervisor starts every process again that has ended.
 */
public final class GroupFaults {
    private final List<Consumer<GroupMachine>> deck = new ArrayList<>();

    /** The members that the operator is removing. It wipes them afterwards, and they join again. */
    private final Set<GroupMachine> leaving = new HashSet<>();

    private final SimulatedGroup group;
    private final SimulatedNetwork network;
    private final Timeline time;

    private int unansweredOrders;
    private boolean isStopped;

    public GroupFaults(SimulatedGroup group) {
        this.group = group;
        network = group.network();
        time = group.time();
        group.onDown(this::restart);
        List<Consumer<GroupMachine>> kinds = List.of(
                GroupMachine::kill,
                GroupMachine::cutPower,
                GroupMachine::crashSoon,
                machine -> group.machines().forEach(time.oneIn(3) ? GroupMachine::cutPower : GroupMachine::crashSoon),
                GroupMachine::terminate,
                machine -> order(machine, time.oneOf("SHUTDOWN", "SHUTDOWN NOW", "SHUTDOWN SAVE", "BGSAVE", "BGSAVE")),
                seen(GroupSighting.PAUSE, machine -> machine.pause(spell())),
                seen(GroupSighting.STUCK_THREAD, machine -> machine.stick(spell())),
                seen(GroupSighting.STALLED_DISK, machine -> machine.stallDisk(spell())),
                seen(GroupSighting.PARTITION, machine -> group.isolate(machine, spell())),
                amongOthers(seen(GroupSighting.PARTITION, this::split)),
                amongOthers(seen(
                        GroupSighting.ONE_WAY_PARTITION, machine -> cutOneWay(machine, List.of(Traffic.values())))),
                amongOthers(seen(GroupSighting.LINKS_CUT_ALONE, machine -> cutOneWay(machine, List.of(Traffic.LINKS)))),
                seen(
                        GroupSighting.LOSSY_NETWORK,
                        machine -> network.degrade(time.oneOf(1, 20, 150) * MS, time.oneOf(0, 4, 20))),
                survivable(seen(GroupSighting.FOLDER_WIPED, GroupMachine::wipe)),
                survivable(machine -> time.<Runnable>oneOf(machine::damageLog, machine::damageLogWhileRunning)
                        .run()),
                survivable(GroupMachine::damageCheckpoint),
                survivable(this::remove),
                this::failOver,
                this::failOver,
                machine -> machine.process().raft().setFailsNextAppend(true),
                machine -> machine.outages().begin(time.oneOf(Outages.Kind.values())),
                machine -> machine.outages().beginInCommands(),
                machine -> machine.advanceWallClock(time.upTo(2000)));
        kinds.forEach(kind -> deck.addAll(Collections.nCopies(time.oneOf(0, 0, 1, 1, 2), kind)));
    }

    /** Strikes now and then until it is stopped. */
    public void begin() {
        repeat(time.oneOf(2, 4, 6) * TIMEOUT);
    }

    /** Nothing more strikes. A pause or a stall that has begun runs its time. */
    public void stop() {
        isStopped = true;
        network.heal();
        group.machines().forEach(GroupMachine::spare);
        group.processes().forEach(process -> process.raft().setFailsNextAppend(false));
    }

    /** Whether all that had begun has ended. A damaged log has yet to make its member leave. */
    public boolean isOver() {
        return leaving.isEmpty()
                && group.machines().stream()
                        .noneMatch(machine -> machine.folder().isLogDamaged())
                && unansweredOrders == 0
                && group.processes().stream().noneMatch(MemberProcess::isUnsettled);
    }

    private void repeat(long longestPauseNanos) {
        later(time.random().nextLong(longestPauseNanos), () -> {
            List<GroupMachine> leaders = group.leaders();
            strike(time.anyOf(leaders.isEmpty() || time.oneIn(2) ? group.machines() : leaders));
            repeat(longestPauseNanos);
        });
    }

    /** Faults come in bursts, because the worst moment for one is while a member is dealing with another. */
    private void strike(GroupMachine machine) {
        if (machine.isUp() && !deck.isEmpty()) {
            time.anyOf(deck).accept(machine);
        }
        if (time.oneIn(2)) {
            later(time.upTo(4 * TIMEOUT), () -> strike(time.oneIn(2) ? machine : time.anyOf(group.machines())));
        }
    }

    private void later(long delayNanos, Runnable action) {
        time.after(delayNanos, () -> {
            if (!isStopped) {
                action.run();
            }
        });
    }

    private long spell() {
        return time.random().nextLong(time.oneOf(1, 5, 5) * TIMEOUT);
    }

    private Consumer<GroupMachine> seen(GroupSighting sighting, Consumer<GroupMachine> fault) {
        return fault.andThen(machine -> group.sight(sighting));
    }

    private Consumer<GroupMachine> amongOthers(Consumer<GroupMachine> fault) {
        return group.machines().size() > 1 ? fault : machine -> {};
    }

    /** A group survives the loss of a minority of its logs. The join that follows is often interrupted. */
    private Consumer<GroupMachine> survivable(Consumer<GroupMachine> loss) {
        return machine -> {
            long lost = 1
                    + group.allBut(machine).stream()
                            .filter(other -> !other.folder().isSound() || leaving.contains(other))
                            .count();
            if (lost <= group.machines().size() / 2) {
                loss.accept(machine);
                if (time.oneIn(2)) {
                    interruptJoin(machine);
                }
            }
        };
    }

    private void interruptJoin(GroupMachine machine) {
        if (machine.folder().membership() == Membership.JOINING) {
            later(time.upTo(TIMEOUT), time.oneIn(2) ? machine::cutPower : () -> strike(machine));
        } else {
            later(10 * MS, () -> interruptJoin(machine));
        }
    }

    /** Parts the machine and one other from the rest, or only from each other. */
    private void split(GroupMachine machine) {
        long nanos = spell();
        GroupMachine partner = time.anyOf(group.allBut(machine));
        if (time.oneIn(3)) {
            network.separate(machine, partner, nanos);
            return;
        }
        for (GroupMachine other : group.allBut(machine)) {
            if (other != partner) {
                network.separate(machine, other, nanos);
                network.separate(partner, other, nanos);
            }
        }
    }

    private void cutOneWay(GroupMachine machine, List<Traffic> kinds) {
        long nanos = spell();
        boolean isDeaf = time.oneIn(2);
        for (GroupMachine other : time.oneIn(3) ? List.of(time.anyOf(group.allBut(machine))) : group.allBut(machine)) {
            kinds.forEach(traffic -> network.cut(isDeaf ? other : machine, isDeaf ? machine : other, traffic, nanos));
        }
    }

    private void failOver(GroupMachine machine) {
        String target = " TO " + time.anyOf(group.machines()).hostAndPort();
        String timeout = " TIMEOUT " + (1 + time.upTo(1000));
        order(machine, "FAILOVER" + time.oneOf("", target) + timeout);
    }

    private void order(GroupMachine machine, String command) {
        unansweredOrders++;
        machine.connect().post(command).thenRun(() -> unansweredOrders--);
    }

    /** Whatever the answer is, the member may have been removed. So the operator starts it afresh in any case. */
    private void remove(GroupMachine machine) {
        List<GroupMachine> leaders = group.leaders();
        if (!leaders.isEmpty() && leaving.add(machine)) {
            List<String> command = List.of(("CONSENSUS REMOVE " + machine.hostAndPort()).split(" "));
            time.anyOf(leaders)
                    .connect()
                    .post(
                            command,
                            reply -> time.after(spell(), () -> {
                                machine.wipe();
                                leaving.remove(machine);
                            }));
        }
    }

    private void restart(GroupMachine machine) {
        switch (requireNonNull(machine.lastEnding())) {
            case CRASHED -> {}
            case STOPPED -> group.sight(GroupSighting.CLEAN_STOP);
            case OUT_OF_MEMORY -> group.sight(GroupSighting.STOP_FOR_LACK_OF_MEMORY);
            case REMOVED -> {
                Referee.check(
                        leaving.contains(machine),
                        () -> "stop: " + machine + " has been removed, and nobody asked for that");
                group.sight(GroupSighting.MEMBER_REMOVED);
            }
            case GAVE_UP -> throw new AssertionError("stop: " + machine + " has given up; its log says why");
        }
        if (time.oneIn(3)) {
            machine.setOlderRelease(false);
        }
        time.after(time.upTo(5 * TIMEOUT), machine::start);
    }
}
