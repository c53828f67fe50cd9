package dev.ebb.base.buffers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.MemorySource;
import dev.ebb.base.bytes.OffHeap;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.time.Chore;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class RecyclingSourceTest {
    private static final int MIB = 1 << 20;

    private final TwentyMebibytes system = new TwentyMebibytes();
    private long nanos;
    private final RecyclingSource source = new RecyclingSource(system, () -> nanos);

    @AfterEach
    void close() {
        source.close();
        assertThat(system.heldBytes).isZero();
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
        assertThat(system.heldBytes).isEqualTo(12 * MIB);

        nanos += source.run();

        assertThat(nanos).isEqualTo(1_000_000_000);
        assertThat(source.run()).isEqualTo(Chore.IDLE);
        assertThat(system.heldBytes).isZero();
    }

    @Test
    void sparesMakeWayWhenMemoryIsRefused() {
        source.give(source.take(8 * MIB));

        OffHeap large = source.take(15 * MIB);

        assertThat(system.heldBytes).isEqualTo(15 * MIB);
        source.give(large);
    }

    @Test
    void aStaleViewOfASpareFails() {
        OffHeap buffer = source.take(MIB);
        Slice view = new Slice().wrap(buffer, 0, 8);

        source.give(buffer);

        assertThatThrownBy(() -> view.byteAt(0)).isInstanceOf(IndexOutOfBoundsException.class);
        assertThat(source.take(MIB).capacity()).isEqualTo(MIB);
        source.give(buffer);
    }

    private static final class TwentyMebibytes implements MemorySource {
        int heldBytes;

        @Override
        public OffHeap take(int bytes) {
            if (heldBytes + bytes > 20 * MIB) {
                throw new MemoryExhaustedException("no memory");
            }
            heldBytes += bytes;
            return new OffHeap(bytes);
        }

        @Override
        public void give(OffHeap buffer) {
            heldBytes -= buffer.capacity();
            buffer.free();
        }
    }
}
