package dev.ebb.base.bytes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.seeds.Seeds;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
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
    void aByteIsFoundAtItsFirstPlaceFromAnIndexOn() {
        byte[] alphabet = {0, 1, 'a', (byte) 0x80, (byte) 0xff};
        SplittableRandom random = Seeds.random();
        for (int round = 0; round < 2000; round++) {
            byte[] bytes = new byte[random.nextInt(30)];
            for (int i = 0; i < bytes.length; i++) {
                bytes[i] = alphabet[random.nextInt(alphabet.length)];
            }
            byte wanted = alphabet[random.nextInt(alphabet.length)];
            int from = random.nextInt(bytes.length + 1);
            int expected = IntStream.range(from, bytes.length)
                    .filter(i -> bytes[i] == wanted)
                    .findFirst()
                    .orElse(bytes.length);

            assertThat(Slice.of(bytes).indexOrEnd(wanted, from)).isEqualTo(expected);
        }
    }

    @Test
    void aKeywordIsKnownInAnyLetterCase() {
        assertThat(Slice.of("KeepTTL").is("keepttl")).isTrue();
        assertThat(Slice.of("keep").is("keepttl")).isFalse();
    }
}
