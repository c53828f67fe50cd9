package dev.ebb.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.slots.HashSlots;
import dev.ebb.base.slots.SlotSet;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import redis.clients.jedis.HostAndPort;

/**
 * Consensus groups with {@code cluster-enabled}, not started yet. Each is a {@link Trio}, through which a test stops and
 * starts its members. A shard's number is its place in {@link #shards}.
 *
 * <pre>
 * ShardedCluster cluster = new ShardedCluster(processes, List.of(3, 1)).start();
 * String key = cluster.keyOn(1);
 * cluster.leaderOf(key).client().set(key, "full");
 * cluster.move(ShardedCluster.slotOf(key), 0);
 * </pre>
 */
public final class ShardedCluster {
    private final List<Trio> shards = new ArrayList<>();

    /** @param sizes how many members each group has */
    public ShardedCluster(Processes processes, List<Integer> sizes, String... directives) {
        String[] all = Stream.concat(Stream.of(directives), Stream.of("--cluster-enabled", "yes"))
                .toArray(String[]::new);
        sizes.forEach(size -> shards.add(new Trio(processes, size, all)));
    }

    public static SlotSet slotOf(String key) {
        int slot = HashSlots.of(Slice.of(key));
        return SlotSet.range(slot, slot);
    }

    public List<Trio> shards() {
        return shards;
    }

    public Trio shard(int number) {
        return shards.get(number);
    }

    /** The members that run. */
    public List<Server> nodes() {
        return shards.stream()
                .flatMap(shard -> shard.nodes().stream().filter(shard::isRunning))
                .toList();
    }

    public Set<HostAndPort> addresses() {
        return nodes().stream().map(Server::address).collect(Collectors.toSet());
    }

    /** Starts the groups, and makes them a cluster in which each has an equal range of slots. */
    public ShardedCluster start() {
        return startGroups().create();
    }

    /** Starts the groups, which are in no cluster yet. */
    public ShardedCluster startGroups() {
        shards.forEach(shard -> shard.nodes().forEach(shard::launch));
        for (Trio shard : shards) {
            shard.awaitWhole();
            Patience.await("the group to share its state")
                    .until(() -> shard.leader().info().says("consensus_shared_state", "1"));
        }
        return this;
    }

    /** Makes a cluster of groups that have started. */
    public ShardedCluster create() {
        assertThat(callKeeper("SHARDS", "CREATE")).isEqualTo("0");
        for (int number = 1; number < shards.size(); number++) {
            Trio shard = shard(number);
            assertThat(callKeeper("SHARDS", "ADD", shard.peerOf(shard.leader())))
                    .isEqualTo(Integer.toString(number));
            move(SlotSet.range(firstSlotOf(number), firstSlotOf(number + 1) - 1), number);
        }
        return awaitAgreement();
    }

    /** Moves slots, and waits until the job is done and every node knows their owner. */
    public ShardedCluster move(SlotSet slots, int target) {
        assertThat(callKeeper("SHARDS", "MOVE", slots.toString(), Integer.toString(target)))
                .as("the job's number")
                .containsOnlyDigits();
        Caller keeper = new Caller(shard(0).leader());
        Patience.await("the slots " + slots + " to move")
                .untilAsserted(() -> assertThat(keeper.call("SHARDS", "STATUS")).contains("state, done"));
        return awaitAgreement();
    }

    /** Waits until all nodes that run give the same CLUSTER SLOTS, which is not empty. */
    public ShardedCluster awaitAgreement() {
        List<Caller> callers = nodes().stream().map(Caller::new).toList();
        Patience.await("the nodes to agree on the slots")
                .untilAsserted(() -> assertThat(callers.stream()
                                .map(caller -> wordsOf(caller.call("CLUSTER", "SLOTS")))
                                .distinct())
                        .singleElement()
                        .satisfies(words -> assertThat(words).contains("16383")));
        return this;
    }

    /** The leader of the shard that owns a key's slot. */
    public Server leaderOf(String key) {
        return shards.stream()
                .map(Trio::leader)
                .filter(leader -> !new Caller(leader).call("EXISTS", key).startsWith("MOVED"))
                .findFirst()
                .orElseThrow();
    }

    /** A key in the range that {@link #create} gave a shard. It is one hash tag, so any suffix keeps its slot. */
    public String keyOn(int number) {
        SlotSet range = SlotSet.range(firstSlotOf(number), firstSlotOf(number + 1) - 1);
        return IntStream.range(0, HashSlots.COUNT)
                .mapToObj(tag -> "{" + tag + "}")
                .filter(key -> range.containsAll(slotOf(key)))
                .findFirst()
                .orElseThrow();
    }

    private int firstSlotOf(int number) {
        return HashSlots.COUNT * number / shards.size();
    }

    private String callKeeper(String... words) {
        return new Caller(shard(0).leader()).call(words);
    }

    private static List<String> wordsOf(String reply) {
        return List.of(reply.split("[\\[\\], ]+"));
    }
}
