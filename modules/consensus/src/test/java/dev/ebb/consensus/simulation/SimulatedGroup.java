package dev.ebb.consensus.simulation;

import static dev.ebb.server.simulation.Timeline.MS;
import static java.util.Objects.requireNonNull;

import dev.ebb.base.seeds.Seeds;
import dev.ebb.consensus.log.LogEntry;
import dev.ebb.consensus.roles.Cut;
import dev.ebb.consensus.setup.PeerAddress;
import dev.ebb.consensus.status.MemberStatus;
import dev.ebb.server.simulation.Timeline;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * A group of real members on the model of Raft, in one thread. Time passes only in {@link #runFor} and {@link #await}, and
 * the checks of {@link Referee} and {@link MemberWitness} run all the while. A test can script it:
 *
 * <pre>
 * try (SimulatedGroup group = new SimulatedGroup(3)) {
 *     GroupMachine first = group.start();
 *     first.call("SET k v");
 *     first.kill();
 *     assertThat(group.awaitLeader().call("GET k")).isEqualTo(Reply.bulk("v"));
 * }
 * </pre>
 */
public final class SimulatedGroup implements AutoCloseable {
    /** The election time-out. */
    public static final long TIMEOUT = 200 * MS;

    private static final long PATIENCE = 60 * TIMEOUT;

    private final Set<GroupSighting> sightings = EnumSet.noneOf(GroupSighting.class);
    private final List<GroupMachine> machines = new ArrayList<>();
    private final Referee referee = new Referee();
    private final Timeline time;
    private final SimulatedNetwork network;
    private final MemberWrapper wrapper;

    private Consumer<GroupMachine> onDown = machine -> {};
    private Consumer<GroupMachine> onTurn = machine -> {};

    /** Its machines are down, and one that goes down stays so until it is started. */
    public SimulatedGroup(int size) {
        this(new Timeline(Seeds.ofRun(), null), size);
    }

    SimulatedGroup(Timeline time, int size) {
        this(new SimulatedNetwork(time), "", size, MemberWrapper.NONE);
    }

    /** One of several groups on a network. Its machines are named by the prefix and a letter. */
    public SimulatedGroup(SimulatedNetwork network, String prefix, int size, MemberWrapper wrapper) {
        this.network = network;
        this.wrapper = wrapper;
        time = network.time();
        for (char name = 'a'; name < 'a' + size; name++) {
            machines.add(new GroupMachine(this, PeerAddress.parse(prefix + name + ":6379:7379")));
        }
    }

    /** The first one founds the group. */
    public List<GroupMachine> machines() {
        return machines;
    }

    public List<GroupMachine> allBut(GroupMachine one) {
        return machines.stream().filter(machine -> machine != one).toList();
    }

    public SimulatedNetwork network() {
        return network;
    }

    /** Starts the machines that are down, and returns the leader once the group is whole and it can hand over. */
    public GroupMachine start() {
        machines.forEach(GroupMachine::start);
        awaitWhole();
        await("the leader has heard that all are fit", () -> isWhole() && leaderKnowsAllFit());
        return leaders().get(0);
    }

    /** Returns the leader, once every machine is a member that is in step with it. */
    public GroupMachine awaitWhole() {
        await("the group is whole", PATIENCE, TIMEOUT / 10, this::isWhole);
        return leaders().get(0);
    }

    /** Returns the leader, once every member has applied all that it has done. */
    public GroupMachine awaitQuiet() {
        awaitWhole();
        await("all members stand at the same place", () -> isWhole() && standTogether());
        return awaitLeader();
    }

    /** Waits until the group is quiet, and checks that all its members hold the same data. */
    public void compareMembers() {
        awaitQuiet();
        processes()
                .forEach(process -> process.witness()
                        .compare(requireNonNull(process.member().cut())));
    }

    public GroupMachine awaitLeader() {
        return awaitLeaderAmong(machines);
    }

    public GroupMachine awaitLeaderAmong(List<GroupMachine> candidates) {
        await("one of " + candidates + " leads", () -> candidates.stream().anyMatch(GroupMachine::leads));
        return candidates.stream().filter(GroupMachine::leads).findFirst().orElseThrow();
    }

    public void await(String what, BooleanSupplier condition) {
        await(what, PATIENCE, condition);
    }

    public void await(String what, long limitNanos, BooleanSupplier condition) {
        await(what, limitNanos, 5 * MS, condition);
    }

    /** Returns before any message has arrived that was sent when the condition came true. */
    public void awaitExactly(String what, BooleanSupplier condition) {
        await(what, PATIENCE, SimulatedNetwork.FASTEST_NANOS / 2, condition);
    }

    private void await(String what, long limitNanos, long stepNanos, BooleanSupplier condition) {
        long endNanos = time.nanos() + limitNanos;
        while (!condition.getAsBoolean()) {
            Referee.check(
                    time.nanos() < endNanos,
                    () -> "liveness: " + limitNanos / MS + " ms pass before " + what + ": " + this);
            time.runFor(stepNanos);
        }
    }

    public void runFor(long nanos) {
        time.runFor(nanos);
    }

    /** Drops all that passes between a machine and the other members for a while. Clients still reach it. */
    public void isolate(GroupMachine machine, long nanos) {
        allBut(machine).forEach(other -> network.separate(machine, other, nanos));
    }

    /** As the servers themselves would, so that they drop the requests that they still hold. */
    public void closeConnections() {
        processes().forEach(MemberProcess::closeConnections);
    }

    /** Ends every process, and checks that it gives back its memory. */
    public void end() {
        processes().forEach(MemberProcess::end);
    }

    @Override
    public void close() {
        processes().forEach(MemberProcess::release);
    }

    @Override
    public String toString() {
        return machines.stream().map(GroupMachine::describe).toList().toString();
    }

    /** Those that take themselves for the leader. All but one of them are mistaken. */
    public List<GroupMachine> leaders() {
        return machines.stream().filter(GroupMachine::leads).toList();
    }

    List<MemberProcess> processes() {
        return machines.stream()
                .filter(GroupMachine::isUp)
                .map(GroupMachine::process)
                .toList();
    }

    MemberWrapper wrapper() {
        return wrapper;
    }

    Timeline time() {
        return time;
    }

    Referee referee() {
        return referee;
    }

    public Set<GroupSighting> sightings() {
        return sightings;
    }

    void sight(GroupSighting sighting) {
        sightings.add(sighting);
    }

    void sightIf(boolean seen, GroupSighting sighting) {
        if (seen) {
            sight(sighting);
        }
    }

    void onDown(Consumer<GroupMachine> listener) {
        onDown = listener;
    }

    void noteDown(GroupMachine machine) {
        onDown.accept(machine);
    }

    /** Adds a listener that is called after each turn of each member's server. */
    public void afterEachTurn(Consumer<GroupMachine> listener) {
        onTurn = onTurn.andThen(listener);
    }

    /** Sets what takes each entry at the moment when Raft commits it, which is before any member knows that. */
    public void onCommit(Consumer<LogEntry> listener) {
        referee.onCommit(listener);
    }

    void noteTurn(GroupMachine machine) {
        onTurn.accept(machine);
    }

    private boolean standTogether() {
        Cut leaders = leaders().get(0).member().cut();
        return leaders != null
                && machines.stream()
                        .map(machine -> machine.member().cut())
                        .allMatch(cut -> cut != null && cut.sequence() == leaders.sequence());
    }

    private boolean leaderKnowsAllFit() {
        return leaders().get(0).member().view().survey().members().stream().allMatch(MemberStatus::isFit);
    }

    public boolean isWhole() {
        List<GroupMachine> leaders = leaders();
        return leaders.size() == 1 && machines.stream().allMatch(machine -> machine.isInStepWith(leaders.get(0)));
    }
}
