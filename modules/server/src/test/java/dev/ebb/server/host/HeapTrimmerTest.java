package dev.ebb.server.host;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class HeapTrimmerTest {
    private long heapMib = 24;
    private long liveMib = 24;
    private int collections;
    private final HeapTrimmer trimmer = new HeapTrimmer(() -> heapMib << 20, () -> {
        collections++;
        heapMib = liveMib;
    });

    @Test
    void aHeapThatHasStoppedGrowingIsCollected() {
        lookAt(200, 300, 400);
        assertThat(collections).isZero();
        lookAt(400);
        assertThat(heapMib).isEqualTo(24);
    }

    @Test
    void aLittleGrowthCausesNoPause() {
        lookAt(80, 80, 80);
        assertThat(collections).isZero();
    }

    @Test
    void aHeapThatIsInUseIsCollectedOnlyOnce() {
        liveMib = 300;
        lookAt(300, 300, 300, 300);
        assertThat(collections).isOne();
    }

    @Test
    void growthCountsFromTheSmallestSizeSince() {
        liveMib = 300;
        lookAt(300, 300, 24, 200, 200);
        assertThat(collections).isEqualTo(2);
    }

    private void lookAt(long... sizesMib) {
        for (long size : sizesMib) {
            heapMib = size;
            trimmer.look();
        }
    }
}
