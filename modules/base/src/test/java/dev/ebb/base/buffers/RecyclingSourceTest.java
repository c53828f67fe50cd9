package dev.ebb.base.buffers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.OffHeap;
import dev.ebb.base.time.Chore;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class RecyclingSourceTest {
    private static final int MIB = 1 << 20;

    private final List<OffHeap> taken = new ArrayList<>();
    private long nanos;
    private final RecyclingSource source = new RecyclingSource(this::takeWithinTwentyMebibytes, () -> nanos);

    @AfterEach
    void close() {
        source.close();
        assertThat(heldBytes()).isZero();
    }

    @Test
    void aBufferTakesASlightlyLargerSpareAndDataOnlyAnExactOne() {
        OffHeap spare = source.take(MIB);
        source.give(spare);
        assertThat(source.take(MIB - 1)).isSameAs(spare);
        source.give(spare);

        OffHeap data = source.takeForData(MIB - 1);
        assertThat(data.capacity()).isEqualTo(MIB - 1);
        source.give(data);
    }

    @Test
    void sparesAreBoundedAndFreedAfterASecond() {
        List.of(source.take(6 * MIB), source.take(6 * MIB), source.take(6 * MIB))
                .forEach(source::give);
        assertThat(heldBytes()).isEqualTo(12 * MIB);

        nanos += source.run();

        assertThat(nanos).isEqualTo(1_000_000_000);
        assertThat(source.run()).isEqualTo(Chore.IDLE);
        assertThat(heldBytes()).isZero();
    }

    @Test
    void sparesMakeWayWhenMemoryIsRefused() {
        source.give(source.take(8 * MIB));

        OffHeap large = source.take(15 * MIB);

        assertThat(heldBytes()).isEqualTo(15 * MIB);
        source.give(large);
    }

    private OffHeap takeWithinTwentyMebibytes(int bytes) {
        if (heldBytes() + bytes > 20 * MIB) {
            throw new MemoryExhaustedException("no memory");
        }
        taken.add(new OffHeap(bytes));
        return taken.get(taken.size() - 1);
    }

    private int heldBytes() {
        return taken.stream().mapToInt(OffHeap::capacity).sum();
    }
}
