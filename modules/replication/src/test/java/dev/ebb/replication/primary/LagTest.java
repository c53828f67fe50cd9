package dev.ebb.replication.primary;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class LagTest {
    private final Lag lag = new Lag();

    @Test
    void theWaitForTheNextAcknowledgementIsNoLag() {
        lag.acknowledged(10, 1000);
        lag.grewTo(20, 1100);

        assertThat(lag.millis(1999)).isZero();
    }

    @Test
    void itIsTheAgeOfTheFirstByteThatAnAcknowledgementLacks() {
        lag.grewTo(20, 1100);
        lag.grewTo(30, 1700);
        lag.grewTo(40, 1900);
        lag.acknowledged(20, 2000);

        assertThat(lag.millis(2500)).isEqualTo(300);
        lag.acknowledged(40, 3000);
        assertThat(lag.millis(9000)).isZero();
    }

    @Test
    void itGrowsWhileTheReplicaIsSilentHoweverMuchIsWritten() {
        lag.acknowledged(0, 0);
        LongStream.rangeClosed(1, 10_000).forEach(i -> lag.grewTo(i, i));

        assertThat(lag.millis(10_001)).isEqualTo(10_000);
        lag.acknowledged(10_000, 10_002);
        assertThat(lag.millis(10_003)).isZero();
    }
}
