package dev.ebb.keyspace.index;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.bytes.MemorySource;
import dev.ebb.keyspace.memory.Account;
import dev.ebb.keyspace.memory.Memory;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class DeadlineHeapTest {
    @Property(tries = 10)
    void itGivesTheEarliestFirstAndKnowsEveryPlace(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        try (Memory memory = new Memory(MemorySource.SYSTEM)) {
            Map<Long, Integer> places = new HashMap<>();
            Map<Long, Long> model = new HashMap<>();
            DeadlineHeap heap = newHeap(memory, places::put);
            for (int step = 0; step < 8000; step++) {
                long deadlineMs = random.nextLong(1L << random.nextInt(1, 55));
                long fresh = random.nextLong() & Memory.REF_MASK;
                int place = random.nextInt(Math.max(1, heap.size()));
                switch (heap.size() == 0 ? 3 : random.nextInt(6)) {
                    case 0 -> {
                        model.remove(heap.refAt(place));
                        heap.remove(place);
                    }
                    case 1 -> {
                        model.put(heap.refAt(place), deadlineMs);
                        heap.reschedule(place, deadlineMs);
                    }
                    case 2 -> {
                        model.put(fresh, model.remove(heap.refAt(place)));
                        heap.replace(place, fresh);
                    }
                    default -> {
                        model.put(fresh, deadlineMs);
                        heap.add(fresh, deadlineMs);
                    }
                }
            }
            assertThat(model.keySet()).allMatch(ref -> heap.refAt(places.get(ref)) == ref);
            assertThat(heap.countBefore(1 << 30))
                    .isEqualTo(
                            model.values().stream().filter(ms -> ms < 1 << 30).count());
            for (long expectedMs : model.values().stream().sorted().toList()) {
                assertThat(heap.earliestMs()).isEqualTo(expectedMs).isEqualTo(model.get(heap.refAt(0)));
                heap.remove(0);
            }
            assertThat(heap.earliestMs()).isEqualTo(Long.MAX_VALUE);
            assertThat(memory.usedBytes()).isEqualTo(DeadlineHeap.HEADER_BYTES);
        }
    }

    @Test
    void aDeadlineBeyondItsBitsStaysLast() {
        try (Memory memory = new Memory(MemorySource.SYSTEM)) {
            DeadlineHeap heap = newHeap(memory, (ref, place) -> {});
            heap.add(1, Long.MAX_VALUE);
            heap.add(2, 5);
            assertThat(heap.refAt(0)).isEqualTo(2);
            assertThat(heap.boundAt(1)).isEqualTo((1L << 55) - 1);
        }
    }

    private static DeadlineHeap newHeap(Memory memory, DeadlineHeap.Places places) {
        Account account = new Account(memory);
        return new DeadlineHeap(account, places).create(account.allocate(DeadlineHeap.HEADER_BYTES));
    }
}
