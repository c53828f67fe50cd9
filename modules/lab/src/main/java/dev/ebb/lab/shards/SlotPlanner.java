package dev.ebb.lab.shards;

import dev.ebb.base.slots.HashSlots;
import dev.ebb.base.slots.SlotSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.function.IntPredicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Decides which slots move where. It is a pure function of who owns each slot and what each slot holds.
 *
 * <p>A slot weighs its bytes. In a cluster with next to no data all slots weigh the same, so that they end up spread
 * evenly for the data to come. A shard's <em>load</em> is the weight of its slots, and its <em>share</em> is the mean load.
 *
 * <ol>
 *   <li>A <em>heavy</em> slot outweighs the tolerance, as that of a big hash tag may. Such slots are placed one by one, and
 *       stay where they are unless they alone overload their shard.
 *   <li>The light slots then fill the shards to a common level, as water would. A shard above that level only gives, and
 *       one below it only takes, so no more moves than has to.
 * </ol>
 *
 * <p>A giver parts with its lightest ranges first and splits one range at most. The takers get consecutive stretches of
 * what was given. So the light slots add at most one range to the map for each shard.
 */
final class SlotPlanner {
    /** Less than this in the whole cluster says nothing about where its data will be. */
    static final long NEXT_TO_NO_BYTES = 1 << 20;

    /** How far a load may be from its goal, as a part of the share, before slots move. */
    static final double TOLERANCE = 0.02;

    private static final int NOBODY = -1;

    private final SortedMap<Integer, SlotSet> before;
    private final List<Integer> staying;
    private final int[] owners = new int[HashSlots.COUNT];
    private final long[] weights = new long[HashSlots.COUNT];
    private final double share;
    private final double tolerance;

    private SlotPlanner(SortedMap<Integer, SlotSet> before, SlotUsage usage, int leaving) {
        this.before = before;
        staying = before.keySet().stream().filter(shard -> shard != leaving).toList();
        before.forEach((shard, slots) -> slots.stream().forEach(slot -> owners[slot] = shard));
        boolean countsSlots = usage.totalBytes() < NEXT_TO_NO_BYTES;
        Arrays.setAll(weights, slot -> countsSlots ? 1 : 1 + usage.bytesOf(slot));
        share = (double) LongStream.of(weights).sum() / staying.size();
        tolerance = countsSlots ? 1 : Math.max(1, share * TOLERANCE);
    }

    /** @param shards the slots of each shard, by its number. Every slot has one owner. */
    static List<SlotTransfer> rebalance(SortedMap<Integer, SlotSet> shards, SlotUsage usage) {
        SlotPlanner planner = new SlotPlanner(shards, usage, NOBODY);
        planner.spreadHeavySlots();
        planner.levelLightSlots();
        return planner.transfers();
    }

    /** Gives all of one shard's slots to the least loaded of the others, and moves nothing else. */
    static List<SlotTransfer> drain(SortedMap<Integer, SlotSet> shards, SlotUsage usage, int leaving) {
        SlotPlanner planner = new SlotPlanner(shards, usage, leaving);
        planner.empty(leaving);
        return planner.transfers();
    }

    private void spreadHeavySlots() {
        // Each step lowers the sum of the squares of the heavy loads, so the steps come to an end.
        boolean hasMoved = true;
        while (hasMoved) {
            Map<Integer, Long> heavyLoads = loads(this::isHeavy);
            hasMoved = staying.stream()
                    .filter(shard -> loadIn(heavyLoads, shard) > share + tolerance)
                    .anyMatch(giver -> passOnHeavySlot(giver, heavyLoads));
        }
    }

    /** Moves the slot that comes closest to the giver's surplus, of those that leave the two shards more even. */
    private boolean passOnHeavySlot(int giver, Map<Integer, Long> heavyLoads) {
        double surplus = loadIn(heavyLoads, giver) - share;
        for (int taker : lightestFirst()) {
            long gap = loadIn(heavyLoads, giver) - loadIn(heavyLoads, taker);
            double wanted = Math.min(surplus, share - loadIn(heavyLoads, taker));
            Optional<Integer> best = slotsOf(giver).stream()
                    .filter(slot -> isHeavy(slot) && weights[slot] + tolerance < gap)
                    .boxed()
                    .min(Comparator.comparingDouble(slot -> Math.abs(weights[slot] - wanted)));
            if (wanted > 0 && best.isPresent()) {
                owners[best.get()] = taker;
                return true;
            }
        }
        return false;
    }

    private void levelLightSlots() {
        Map<Integer, Long> loads = loads(slot -> true);
        Map<Integer, Long> heavyLoads = loads(this::isHeavy);
        double level = levelOver(heavyLoads);
        ToDoubleFunction<Integer> surplus =
                shard -> loadIn(loads, shard) - Math.max(level, (double) loadIn(heavyLoads, shard));
        if (staying.stream().allMatch(shard -> Math.abs(surplus.applyAsDouble(shard)) < tolerance)) {
            return;
        }
        List<Integer> takers = takersBelow(level, loads);
        // What one giver keeps or gives too much by rounding is made up for by the next, so that errors do not add up.
        double owed = 0;
        for (int giver : staying) {
            if (!takers.contains(giver)) {
                owed = assign(orderOfGiving(giver, takers), NOBODY, owed + surplus.applyAsDouble(giver));
            }
        }
        fill(takers, level, loads);
    }

    private void empty(int leaving) {
        slotsOf(leaving).stream()
                .filter(this::isHeavy)
                .boxed()
                .sorted(Comparator.comparingLong(slot -> -weights[slot]))
                .forEachOrdered(slot -> owners[slot] = lightestFirst().get(0));
        slotsOf(leaving).stream().forEach(slot -> owners[slot] = NOBODY);
        Map<Integer, Long> loads = loads(slot -> true);
        double level = levelOver(loads);
        fill(takersBelow(level, loads), level, loads);
    }

    /** The load to which the rest of the weight fills the shards, when each has this much that cannot move. */
    private double levelOver(Map<Integer, Long> fixedLoads) {
        long[] fixed = staying.stream()
                .mapToLong(shard -> loadIn(fixedLoads, shard))
                .sorted()
                .toArray();
        double rest = (double) LongStream.of(weights).sum();
        int count = fixed.length;
        while (count > 1 && fixed[count - 1] > rest / count) {
            rest -= (double) fixed[--count];
        }
        return rest / count;
    }

    /** In the order of their first slots, so that each tends to get the stretch next to its own. */
    private List<Integer> takersBelow(double level, Map<Integer, Long> loads) {
        return staying.stream()
                .filter(shard -> loadIn(loads, shard) < level)
                .sorted(Comparator.comparingInt(
                        shard -> slotsOf(shard).stream().findFirst().orElse(HashSlots.COUNT)))
                .toList();
    }

    private int[] orderOfGiving(int giver, List<Integer> takers) {
        IntPredicate isOpen = slot ->
                slot >= 0 && slot < HashSlots.COUNT && (owners[slot] == NOBODY || takers.contains(owners[slot]));
        return slotsOf(giver).ranges().stream()
                .sorted(Comparator.comparingLong(
                        run -> run.stream().mapToLong(slot -> weights[slot]).sum()))
                .flatMapToInt(run -> isOpen.test(run.first() - 1)
                        ? run.stream()
                        : run.stream().map(slot -> run.first() + run.last() - slot))
                .filter(slot -> !isHeavy(slot))
                .toArray();
    }

    private void fill(List<Integer> takers, double level, Map<Integer, Long> loads) {
        double owed = 0;
        for (int i = 0; i < takers.size(); i++) {
            int taker = takers.get(i);
            double wanted = i == takers.size() - 1 ? Double.MAX_VALUE : owed + level - loadIn(loads, taker);
            owed = assign(slotsOf(NOBODY).stream().toArray(), taker, wanted);
        }
    }

    /** Gives the first of these slots to a new owner, as near to this weight as can be, and returns what is missing. */
    private double assign(int[] slots, int owner, double weight) {
        double missing = weight;
        for (int i = 0; i < slots.length && weights[slots[i]] <= 2 * missing; i++) {
            owners[slots[i]] = owner;
            missing -= (double) weights[slots[i]];
        }
        return missing;
    }

    private List<SlotTransfer> transfers() {
        List<SlotTransfer> transfers = new ArrayList<>();
        for (int to : staying) {
            before.forEach((from, had) -> {
                if (from != to && had.stream().anyMatch(slot -> owners[slot] == to)) {
                    SlotSet slots = SlotSet.matching(slot -> had.contains(slot) && owners[slot] == to);
                    transfers.add(new SlotTransfer(slots, from, to));
                }
            });
        }
        return transfers;
    }

    private List<Integer> lightestFirst() {
        Map<Integer, Long> loads = loads(slot -> true);
        return staying.stream()
                .sorted(Comparator.comparingLong(shard -> loadIn(loads, shard)))
                .toList();
    }

    private Map<Integer, Long> loads(IntPredicate counts) {
        Map<Integer, Long> loads = new HashMap<>();
        IntStream.range(0, HashSlots.COUNT)
                .filter(counts)
                .forEach(slot -> loads.merge(owners[slot], weights[slot], Long::sum));
        return loads;
    }

    private static long loadIn(Map<Integer, Long> loads, int shard) {
        return loads.getOrDefault(shard, 0L);
    }

    private SlotSet slotsOf(int shard) {
        return SlotSet.matching(slot -> owners[slot] == shard);
    }

    private boolean isHeavy(int slot) {
        return weights[slot] > tolerance;
    }
}
