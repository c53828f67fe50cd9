package dev.ebb.consensus.ratis;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class DiskStallTest {
    private final DiskStall stall = new DiskStall();

    @Test
    void aStallCountsFromWhenAnEntryIsFirstSeenWaitingAndEndsWithAnyProgress() {
        assertThat(stall.observe(0, 5, 5)).isZero();
        assertThat(stall.observe(9000, 6, 5)).isZero();
        assertThat(stall.observe(9500, 8, 5)).isEqualTo(500);
        assertThat(stall.observe(9600, 8, 6)).isZero();
        assertThat(stall.observe(9700, 8, 6)).isEqualTo(100);
        assertThat(stall.observe(9800, 6, 6)).isZero();
    }
}
