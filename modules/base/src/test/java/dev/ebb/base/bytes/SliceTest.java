package dev.ebb.base.bytes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.seeds.Seeds;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class SliceTest {
    @Test
    void bytesOfAnyLengthAreCopiedAndComparedAlikeInArraysAndPages() {
        SplittableRandom random = Seeds.random();
        OffHeap page = new OffHeap(100);
        for (int length = 0; length < 80; length++) {
            byte[] bytes = new byte[length];
            random.nextBytes(bytes);
            Slice.of(bytes).copyTo(page, 3);
            Slice stored = new Slice().wrap(page, 3, length);
            assertThat(stored.toBytes()).isEqualTo(bytes);
            assertThat(stored).isEqualTo(Slice.of(bytes)).hasSameHashCodeAs(Slice.of(bytes));
            assertThat(Slice.of(bytes).isAt(page, 3)).isTrue();
            for (int at = 0; at < length; at++) {
                byte[] other = bytes.clone();
                assertThat(stored.compareTo(stored.part(0, at))).isPositive();
                other[length - 1] ^= (byte) (at < length - 1 ? random.nextInt() : 0);
                other[at] ^= (byte) 0x80;
                assertThat(Slice.of(other).isAt(page, 3)).isFalse();
                assertThat(stored.compareTo(Slice.of(other)) < 0).isEqualTo(Arrays.compareUnsigned(bytes, other) < 0);
            }
        }
    }

    @Test
    void aKeywordIsKnownInAnyLetterCase() {
        assertThat(Slice.of("KeepTTL").is("keepttl")).isTrue();
        assertThat(Slice.of("keep").is("keepttl")).isFalse();
    }
}
