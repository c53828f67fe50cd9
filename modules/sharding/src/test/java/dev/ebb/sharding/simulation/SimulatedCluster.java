package dev.ebb.sharding.simulation;

import static dev.ebb.consensus.simulation.SimulatedGroup.TIMEOUT;
import static dev.ebb.server.simulation.Timeline.MS;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.seeds.Seeds;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.settings.Thresholds;
import dev.ebb.base.slots.HashSlots;
import dev.ebb.consensus.Member;
import dev.ebb.consensus.setup.PeerAddress;
import dev.ebb.consensus.simulation.Caller;
import dev.ebb.consensus.simulation.GroupMachine;
import dev.ebb.consensus.simulation.MemberWrapper;
import dev.ebb.consensus.simulation.SimulatedGroup;
import dev.ebb.consensus.simulation.SimulatedNetwork;
import dev.ebb.resp.Reply;
import dev.ebb.server.plugin.Durability;
import dev.ebb.server.simulation.Timeline;
import dev.ebb.sharding.ShardMember;
import dev.ebb.sharding.ShardingPlugin;
import dev.ebb.sharding.context.ShardContext;
import dev.ebb.sharding.directory.ShardView;
import dev.ebb.sharding.map.Job;
import dev.ebb.sharding.map.Shard;
import dev.ebb.sharding.map.ShardMap;
import dev.ebb.sharding.state.MovePhase;
import dev.ebb.sharding.state.ShardRecord;
import dev.ebb.sharding.state.ShardState;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Several {@link SimulatedGroup}s on one clock and one network, whose members are real shards. Time passes only while a
 * method waits. The machines of group 1 are named s1a, s1b and so on. A test can script it:
 *
 * <pre>
 * try (SimulatedCluster cluster = new SimulatedCluster(2, 3).form()) {
 *     cluster.call("k", "SET k v");
 *     cluster.beginMove("0-16383", 1);
 *     cluster.awaitCommitted(1, MovePhase.READY).kill();
 *     assertThat(cluster.awaitJob().state()).isEqualTo(Job.State.DONE);
 *     assertThat(cluster.leader(1).call("GET k")).isEqualTo(Reply.bulk("v"));
 * }
 * </pre>
 *
 * <p>Methods name a group by its index. That is also its shard's number, if the groups are added in order.
 */
public final class SimulatedCluster implements AutoCloseable {
    private static final long PATIENCE = 100 * TIMEOUT;
    private static final int MAX_REDIRECTIONS = 50;

    private static final MemberWrapper AS_SHARD = new MemberWrapper() {
        @Override
        public void declare(Directives directives) {
            new ShardingPlugin().declare(directives);
        }

        @Override
        public Durability wrap(Member member) {
            return new ShardMember(member);
        }
    };

    private final List<SimulatedGroup> groups = new ArrayList<>();
    private final Timeline time;
    private final SimulatedNetwork network;

    /** Its machines are down, so that they can be configured. One that goes down stays so until it is started. */
    public SimulatedCluster(int groupCount, int groupSize) {
        this(new Timeline(Seeds.ofRun(), null), Collections.nCopies(groupCount, groupSize));
    }

    public SimulatedCluster(Timeline time, List<Integer> groupSizes) {
        this.time = time;
        network = new SimulatedNetwork(time);
        groupSizes.forEach(size -> groups.add(new SimulatedGroup(network, "s" + groups.size(), size, AS_SHARD)));
        configure("--cluster-enabled yes");
    }

    public static ShardMember shardMember(GroupMachine machine) {
        return (ShardMember) machine.durability();
    }

    public static ShardContext context(GroupMachine machine) {
        return shardMember(machine).context();
    }

    public static int slotOf(String key) {
        return HashSlots.of(Slice.of(key));
    }

    public List<SimulatedGroup> groups() {
        return groups;
    }

    public SimulatedGroup group(int index) {
        return groups.get(index);
    }

    public List<GroupMachine> machines() {
        return groups.stream().flatMap(group -> group.machines().stream()).toList();
    }

    public SimulatedNetwork network() {
        return network;
    }

    public Timeline time() {
        return time;
    }

    /** Adds options for every machine's next start. {@link GroupMachine#configure} does that for one. */
    public SimulatedCluster configure(String words) {
        machines().forEach(machine -> machine.configure(words));
        return this;
    }

    /** Sets a threshold, such as {@code move-piece-bytes}, for every machine's next start. */
    public SimulatedCluster threshold(String name, int value) {
        for (GroupMachine machine : machines()) {
            Thresholds others = machine.thresholds();
            machine.setThresholds(
                    (asked, least, usual) -> asked.equals(name) ? value : others.choose(asked, least, usual));
        }
        return this;
    }

    /** Starts the machines that are down, and waits until every group is whole and could become a shard. */
    public SimulatedCluster start() {
        machines().forEach(GroupMachine::start);
        for (SimulatedGroup group : groups) {
            await(
                    group.machines() + " are a whole group",
                    () -> group.isWhole()
                            && group.leaders().get(0).member().state().isSeeded());
        }
        return this;
    }

    /** Starts all groups, and makes them the shards of one cluster. Shard 0 has all slots. */
    public SimulatedCluster form() {
        start();
        create();
        for (int index = 1; index < groups.size(); index++) {
            add(index);
        }
        awaitAgreement();
        return this;
    }

    /** Makes group 0 a cluster. */
    public void create() {
        order("SHARDS CREATE");
    }

    /** Adds a group as a shard with no slots, and returns its number. */
    public long add(int index) {
        return order("SHARDS ADD " + leader(index).address());
    }

    /** Returns once the job has committed, and before its first move has begun. The slots are such as {@code 0-9,12}. */
    public void beginMove(String slots, int target) {
        order("SHARDS MOVE " + slots + " " + shard(target).number());
    }

    /** Runs a whole job, which has to succeed, and waits until every node knows. */
    public void move(String slots, int target) {
        beginMove(slots, target);
        Job job = awaitJob();
        assertThat(job.state()).as(job.problem()).isEqualTo(Job.State.DONE);
        awaitAgreement();
    }

    /** Returns the latest job, once it and its last move have ended. */
    public Job awaitJob() {
        await("the job ends", () -> !map().isBusy());
        return requireNonNull(map().job());
    }

    /** Waits until every node of a shard that is up has the latest map, and knows every leader that there is. */
    public void awaitAgreement() {
        await("all nodes agree", this::agrees);
    }

    /**
     * Returns a group's leader right after the turn in which it has entered a phase. The record has not committed, unless
     * the leader was in that phase already.
     */
    public GroupMachine awaitEntered(int index, MovePhase phase) {
        return awaitPhase(index, phase, ShardState::current);
    }

    /** Returns a group's leader once it knows that a phase has committed, and before any other shard can have heard. */
    public GroupMachine awaitCommitted(int index, MovePhase phase) {
        return awaitPhase(index, phase, ShardState::settled);
    }

    /** Waits for a group to have a leader. Of two that take themselves for it, this is the later. */
    public GroupMachine leader(int index) {
        await("group " + index + " has a leader", () -> !group(index).leaders().isEmpty());
        return Collections.max(
                group(index).leaders(),
                Comparator.comparingLong(machine -> machine.member().view().term()));
    }

    /** The latest committed map that a running member of shard 0 knows. */
    public ShardMap map() {
        await("a member of shard 0 has the map", () -> record(0) != null);
        return requireNonNull(record(0)).map();
    }

    /** The latest committed record that a running member of a group knows. */
    public @Nullable ShardRecord record(int index) {
        return group(index).machines().stream()
                .filter(GroupMachine::isUp)
                .map(machine -> context(machine).state().settled())
                .filter(Objects::nonNull)
                .max(Comparator.comparingLong(ShardRecord::revision))
                .orElse(null);
    }

    /** The map's entry for a group. */
    public Shard shard(int index) {
        return find(map(), group(index)).orElseThrow();
    }

    /** Sends a command about a key as a cluster client does: to any node that is up, and then wherever MOVED leads. */
    public Reply call(String key, String command) {
        return call(key, List.of(command.split(" ")));
    }

    /** Likewise, for words that may be empty or hold spaces. */
    public Reply call(String key, List<String> words) {
        GroupMachine machine = guessOwner(key);
        for (int i = 0; i < MAX_REDIRECTIONS; i++) {
            Caller caller = machine.connect();
            Reply reply = caller.call(words);
            caller.hangUp();
            GroupMachine next = redirectionIn(reply);
            if (next == null) {
                return reply;
            }
            runFor(i == 0 ? 0 : TIMEOUT / 4);
            machine = next.isUp() ? next : guessOwner(key);
        }
        throw new AssertionError("liveness: no node serves " + key + ": " + this);
    }

    /** The machine that a MOVED error names, or null for any other reply. */
    public @Nullable GroupMachine redirectionIn(@Nullable Reply reply) {
        if (!(reply instanceof Reply.Failure failure && failure.text().startsWith("MOVED "))) {
            return null;
        }
        String name = failure.text().split(" ")[2];
        return machines().stream()
                .filter(machine -> machine.address().name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    /** Drops all that passes between a machine and all others for a while. Clients still reach it. */
    public void isolate(GroupMachine machine, long nanos) {
        machines().stream().filter(other -> other != machine).forEach(other -> network.separate(machine, other, nanos));
    }

    /** Drops all that passes between two groups for a while. */
    public void separate(int one, int other, long nanos) {
        for (GroupMachine machine : group(one).machines()) {
            group(other).machines().forEach(peer -> network.separate(machine, peer, nanos));
        }
    }

    public void runFor(long nanos) {
        time.runFor(nanos);
    }

    public void await(String what, BooleanSupplier condition) {
        await(what, 5 * MS, condition);
    }

    /** Returns before any message has arrived that was sent when the condition came true. */
    public void awaitExactly(String what, BooleanSupplier condition) {
        await(what, SimulatedNetwork.FASTEST_NANOS / 2, condition);
    }

    @Override
    public void close() {
        groups.forEach(SimulatedGroup::close);
    }

    @Override
    public String toString() {
        return IntStream.range(0, groups.size())
                .mapToObj(index -> "\n" + group(index) + " has " + record(index))
                .collect(Collectors.joining());
    }

    static Optional<Shard> find(ShardMap map, SimulatedGroup group) {
        return map.shards().stream()
                .filter(shard -> group.machines().stream()
                        .anyMatch(machine -> shard.members().contains(machine.address())))
                .findFirst();
    }

    private void await(String what, long stepNanos, BooleanSupplier condition) {
        long endNanos = time.nanos() + PATIENCE;
        while (!condition.getAsBoolean()) {
            if (time.nanos() >= endNanos) {
                throw new AssertionError("liveness: " + PATIENCE / MS + " ms pass before " + what + ": " + this);
            }
            time.runFor(stepNanos);
        }
    }

    private GroupMachine awaitPhase(int index, MovePhase phase, Function<ShardState, @Nullable ShardRecord> recordOf) {
        Supplier<Optional<GroupMachine>> found = () -> group(index).leaders().stream()
                .filter(machine -> {
                    ShardRecord record = recordOf.apply(context(machine).state());
                    return record != null && record.phase() == phase;
                })
                .findFirst();
        awaitExactly("group " + index + " is in " + phase, () -> found.get().isPresent());
        return found.get().orElseThrow();
    }

    private long order(String command) {
        CompletableFuture<@Nullable Reply> reply = leader(0).connect().post(command);
        awaitExactly("shard 0 answers " + command, reply::isDone);
        assertThat(reply.join()).as(command).isInstanceOf(Reply.integer(0).getClass());
        return reply.join().number();
    }

    private GroupMachine guessOwner(String key) {
        for (int index = 0; index < groups.size(); index++) {
            ShardRecord record = record(index);
            if (record != null && record.slots().contains(slotOf(key))) {
                return leader(index);
            }
        }
        return time.anyOf(machines().stream().filter(GroupMachine::isUp).toList());
    }

    private boolean agrees() {
        ShardMap map = map();
        List<SimulatedGroup> shards =
                groups.stream().filter(group -> find(map, group).isPresent()).toList();
        List<GroupMachine> leaders =
                shards.stream().flatMap(group -> group.leaders().stream()).toList();
        return shards.stream()
                .flatMap(group -> group.machines().stream())
                .filter(GroupMachine::isUp)
                .allMatch(machine -> knows(context(machine), map, leaders));
    }

    private static boolean knows(ShardContext node, ShardMap map, List<GroupMachine> leaders) {
        ShardRecord record = node.state().settled();
        List<PeerAddress> known =
                node.directory().shards().stream().map(ShardView::leader).toList();
        return record != null
                && record.map().equals(map)
                && leaders.stream().allMatch(leader -> known.contains(leader.address()));
    }
}
