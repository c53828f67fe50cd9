package dev.ebb.base.bytes;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SliceHeadTest {
    @Test
    void onlyCapitalsChangeAndNoNeighbourShowsWhereverTheBytesLie() {
        OffHeap page = new OffHeap(16);
        for (int value = 0; value < 256; value++) {
            for (int at = 0; at < page.capacity(); at++) {
                page.put(at, (byte) (value + at));
            }
            for (int from = 0; from < page.capacity(); from++) {
                for (int length = 0; from + length <= page.capacity(); length++) {
                    Slice word = new Slice().wrap(page, from, length);
                    long expected = 0;
                    for (int i = Math.min(length, Long.BYTES) - 1; i >= 0; i--) {
                        expected = expected << Byte.SIZE | word.lowerCaseAt(i);
                    }
                    assertThat(word.lowerCaseHead())
                            .isEqualTo(word.copy().lowerCaseHead())
                            .isEqualTo(expected);
                }
            }
        }
    }
}
