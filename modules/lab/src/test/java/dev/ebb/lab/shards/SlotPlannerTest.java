package dev.ebb.lab.shards;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.ebb.base.slots.HashSlots;
import dev.ebb.base.slots.SlotSet;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SlotPlannerTest {
    private static final int SEEDS = 10;
    private static final SlotUsage EMPTY = new SlotUsage();

    static IntStream seeds() {
        return IntStream.rangeClosed(1, Integer.getInteger("ebb.seeds", SEEDS));
    }

    @Test
    void aNewClusterGetsOneRangeForEachShard() {
        var shards = shards("0-16383", "", "");

        assertThat(after(shards, SlotPlanner.rebalance(shards, EMPTY)))
                .isEqualTo(shards("0-5460", "5461-10921", "10922-16383"));
    }

    @Test
    void aFourthShardGetsAQuarterOfEachAndGivesItBackWhenItLeaves() {
        var three = shards("0-5460", "5461-10922", "10923-16383", "");

        var four = after(three, SlotPlanner.rebalance(three, EMPTY));

        assertThat(four).isEqualTo(shards("0-4095", "6827-10922", "10923-15018", "4096-6826,15019-16383"));
        assertThat(after(four, SlotPlanner.drain(four, EMPTY, 3))).isEqualTo(three);
    }

    @Test
    void aFewKeysDoNotDecideWhereTheSlotsGo() {
        var shards = shards("0-16383", "");
        var usage = new SlotUsage();
        usage.add(7, 1, SlotPlanner.NEXT_TO_NO_BYTES - 1);

        assertThat(SlotPlanner.rebalance(shards, usage)).isEqualTo(SlotPlanner.rebalance(shards, EMPTY));
    }

    @Test
    void aSlotThatOutweighsAShareStaysAndTheOthersShareTheRest() {
        var shards = shards("0-16383", "", "");
        var usage = new SlotUsage();
        IntStream.range(0, HashSlots.COUNT).forEach(slot -> usage.add(slot, 1, slot == 0 ? 1L << 30 : 1000));

        assertThat(after(shards, SlotPlanner.rebalance(shards, usage))).isEqualTo(shards("0", "1-8192", "8193-16383"));
    }

    @Test
    void twoHugeSlotsOfOneShardAreParted() {
        var shards = shards("0-8191", "8192-16383");
        var usage = new SlotUsage();
        usage.add(10, 1, 1L << 30);
        usage.add(20, 1, 1L << 30);

        assertThat(SlotPlanner.rebalance(shards, usage)).containsExactly(new SlotTransfer(SlotSet.parse("10"), 0, 1));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void anEmptyClusterEndsUpEvenByTheFewestMoves(int seed) {
        var shards = randomShards(new Random(seed));
        int least = HashSlots.COUNT / shards.size();

        List<SlotTransfer> plan = SlotPlanner.rebalance(shards, EMPTY);

        var result = after(shards, plan);
        assertThat(result.values()).allSatisfy(slots -> assertThat(slots.size()).isBetween(least, least + 1));
        assertNoShardGivesAndTakes(plan);
        assertThat(rangesOf(result)).isLessThanOrEqualTo(rangesOf(shards) + shards.size());
        assertThat(SlotPlanner.rebalance(result, EMPTY)).isEmpty();
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void unevenDataEndsUpWithinTheToleranceByTheFewestBytes(int seed) {
        Random random = new Random(seed);
        var shards = randomShards(random);
        SlotUsage usage = randomUsage(random, 0);
        double share = (double) usage.totalBytes() / shards.size();

        List<SlotTransfer> plan = SlotPlanner.rebalance(shards, usage);

        var result = after(shards, plan);
        assertThat(result.values())
                .allSatisfy(slots -> assertThat((double) usage.bytesOf(slots))
                        .isCloseTo(share, within(share * SlotPlanner.TOLERANCE)));
        assertNoShardGivesAndTakes(plan);
        assertThat(rangesOf(result)).isLessThanOrEqualTo(rangesOf(shards) + shards.size());
        assertThat(SlotPlanner.rebalance(result, usage)).isEmpty();
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void withHugeSlotsNoShardEndsUpAboveItsShareByMoreThanOneOfThem(int seed) {
        Random random = new Random(seed);
        var shards = randomShards(random);
        SlotUsage usage = randomUsage(random, 1 + random.nextInt(30));
        double share = (double) usage.totalBytes() / shards.size();

        var result = after(shards, SlotPlanner.rebalance(shards, usage));

        assertThat(result.values())
                .allSatisfy(slots -> assertThat((double) usage.bytesOf(slots))
                        .isLessThanOrEqualTo(share * (1 + 2 * SlotPlanner.TOLERANCE)
                                + slots.stream().mapToLong(usage::bytesOf).max().orElse(0)));
        assertThat(SlotPlanner.rebalance(result, usage)).isEmpty();
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aDrainMovesOnlyTheLeavingShardsSlotsAndToTheLeastLoaded(int seed) {
        Random random = new Random(seed);
        var shards = randomShards(random);
        SlotUsage usage = randomUsage(random, random.nextInt(3));
        int leaving = 1 + random.nextInt(shards.size() - 1);
        long heaviestSlot = IntStream.range(0, HashSlots.COUNT)
                .mapToLong(usage::bytesOf)
                .max()
                .orElseThrow();

        List<SlotTransfer> plan = SlotPlanner.drain(shards, usage, leaving);

        var result = after(shards, plan);
        assertThat(result.remove(leaving)).isEqualTo(SlotSet.parse(""));
        long leastLoad =
                result.values().stream().mapToLong(usage::bytesOf).min().orElseThrow();
        assertThat(plan).allSatisfy(transfer -> {
            assertThat(transfer.from()).isEqualTo(leaving);
            assertThat(usage.bytesOf(requireNonNull(result.get(transfer.to()))))
                    .isLessThanOrEqualTo(leastLoad + 2 * heaviestSlot + HashSlots.COUNT);
        });
    }

    /** With equal loads at the end, this means that no plan could move less. */
    private static void assertNoShardGivesAndTakes(List<SlotTransfer> plan) {
        assertThat(plan).noneMatch(given -> plan.stream().anyMatch(taken -> taken.to() == given.from()));
    }

    private static SortedMap<Integer, SlotSet> shards(String... ranges) {
        SortedMap<Integer, SlotSet> shards = new TreeMap<>();
        Stream.of(ranges).forEach(text -> shards.put(shards.size(), SlotSet.parse(text)));
        return shards;
    }

    private static SortedMap<Integer, SlotSet> randomShards(Random random) {
        int count = 2 + random.nextInt(8);
        int filled = 1 + random.nextInt(count);
        int[] owners = new int[HashSlots.COUNT];
        for (int first = 0; first < HashSlots.COUNT; first += 1 + random.nextInt(3000)) {
            Arrays.fill(owners, first, HashSlots.COUNT, random.nextInt(filled));
        }
        return byShard(owners, count);
    }

    private static SlotUsage randomUsage(Random random, int hugeSlots) {
        var usage = new SlotUsage();
        int denseBelow = random.nextInt(HashSlots.COUNT);
        for (int slot = 0; slot < HashSlots.COUNT; slot++) {
            usage.add(slot, 1, random.nextInt(slot < denseBelow ? 100_000 : 10_000));
        }
        for (int i = 0; i < hugeSlots; i++) {
            usage.add(random.nextInt(HashSlots.COUNT), 1, random.nextInt(500_000_000));
        }
        return usage;
    }

    /** It checks that each slot leaves its owner, and once at most. */
    private static SortedMap<Integer, SlotSet> after(SortedMap<Integer, SlotSet> shards, List<SlotTransfer> plan) {
        int[] owners = new int[HashSlots.COUNT];
        shards.forEach((shard, slots) -> slots.stream().forEach(slot -> owners[slot] = shard));
        for (SlotTransfer transfer : plan) {
            SlotSet had = requireNonNull(shards.get(transfer.from()));
            assertThat(transfer.slots().stream()
                            .allMatch(slot -> had.contains(slot) && owners[slot] == transfer.from()))
                    .isTrue();
            transfer.slots().stream().forEach(slot -> owners[slot] = transfer.to());
        }
        return byShard(owners, shards.size());
    }

    private static SortedMap<Integer, SlotSet> byShard(int[] owners, int count) {
        SortedMap<Integer, SlotSet> shards = new TreeMap<>();
        IntStream.range(0, count).forEach(shard -> shards.put(shard, SlotSet.matching(slot -> owners[slot] == shard)));
        return shards;
    }

    private static int rangesOf(SortedMap<Integer, SlotSet> shards) {
        return shards.values().stream().mapToInt(slots -> slots.ranges().size()).sum();
    }
}
