package dev.ebb.base.bytes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OffHeapTest {
    private final OffHeap bytes = new OffHeap(16);

    @Test
    void numbersAreLittleEndianAtAnyOffsetAndCopiesMayOverlap() {
        bytes.putLong(1, 0x0807060504030201L);
        bytes.put(3, bytes, 1, 8);
        byte[] copy = new byte[12];
        bytes.get(0, copy, 1, 11);

        assertThat(copy).containsExactly(0, 0, 1, 2, 1, 2, 3, 4, 5, 6, 7, 8);
        assertThat(bytes.getInt(7)).isEqualTo(0x08070605);
        assertThat(OffHeap.longIn(copy, 4)).isEqualTo(0x0807060504030201L);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 65_535, 65_536, 65_537, 69_631, 100_000})
    void aColdCopyChangesExactlyItsRangeEvenWithinOneBuffer(int length) {
        byte[] original = new byte[length + 20];
        Arrays.fill(original, (byte) -1);
        for (int i = 0; i < length; i++) {
            original[3 + i] = (byte) (i % 251);
        }
        OffHeap source = new OffHeap(original.length);
        source.put(0, original, 0, original.length);

        for (OffHeap target : List.of(new OffHeap(original.length), source)) {
            byte[] expected = contentsOf(target);
            System.arraycopy(original, 3, expected, 10, length);

            target.putCold(10, source, 3, length);

            assertThat(contentsOf(target)).isEqualTo(expected);
            assertThatThrownBy(() -> target.putCold(21, source, 0, length))
                    .isInstanceOf(IndexOutOfBoundsException.class);
            assertThatThrownBy(() -> target.putCold(0, source, 21, length))
                    .isInstanceOf(IndexOutOfBoundsException.class);
        }
    }

    @Test
    void noAccessPassesTheBounds() {
        List<ThrowingCallable> accesses = List.of(
                () -> bytes.get(-1),
                () -> bytes.get(16),
                () -> bytes.getChar(15),
                () -> bytes.getInt(13),
                () -> bytes.getLong(9),
                () -> bytes.put(16, (byte) 0),
                () -> bytes.putChar(15, 'x'),
                () -> bytes.putInt(13, 0),
                () -> bytes.putLong(9, 0),
                () -> bytes.get(9, new byte[8], 0, 8),
                () -> bytes.get(0, new byte[8], 1, 8),
                () -> bytes.get(0, new byte[8], 0, -1),
                () -> bytes.put(9, new byte[8], 0, 8),
                () -> bytes.put(0, new byte[8], 1, 8),
                () -> bytes.put(9, bytes, 0, 8),
                () -> bytes.put(0, bytes, Integer.MAX_VALUE, 8),
                () -> OffHeap.longIn(new byte[7], 0),
                () -> OffHeap.putLongIn(new byte[8], 1, 0),
                () -> OffHeap.EMPTY.getLong(0));

        assertThat(accesses)
                .allSatisfy(access -> assertThatThrownBy(access).isInstanceOf(IndexOutOfBoundsException.class));
    }

    @Test
    void aViewOfFreedMemoryFailsInsteadOfCrashing() {
        Slice view = new Slice().wrap(bytes, 0, 16);

        bytes.free();

        assertThatThrownBy(view::toBytes).isInstanceOf(IndexOutOfBoundsException.class);
    }

    private static byte[] contentsOf(OffHeap buffer) {
        byte[] contents = new byte[buffer.capacity()];
        buffer.get(0, contents, 0, contents.length);
        return contents;
    }
}
