package dev.ebb.lab.top;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.lab.client.Info;
import org.junit.jupiter.api.Test;

class InfoSampleTest {
    private final InfoSample first =
            reading(0, "expired_keys:10", "cmdstat_get:calls=10,usec=100", "cmdstat_info:calls=1,usec=900");

    @Test
    void ratesCoverTheTimeBetweenTwoReadings() {
        InfoSample second = reading(
                2,
                "expired_keys:50",
                "cmdstat_get:calls=13,usec=106",
                "cmdstat_set:calls=1,usec=6",
                "cmdstat_info:calls=2,usec=1800");

        assertThat(second.perSecond("expired_keys", first)).isEqualTo(20);
        assertThat(second.microsPerCommand(first)).isEqualTo(3);
    }

    @Test
    void aRestartGivesNoNegativeRate() {
        InfoSample second = reading(1, "expired_keys:0");

        assertThat(second.perSecond("expired_keys", first)).isZero();
        assertThat(second.microsPerCommand(first)).isZero();
    }

    @Test
    void theLagIsThatOfTheSlowestReplica() {
        assertThat(reading(0, "slave0:lag=0,lag_ms=40", "slave1:lag=1,lag_ms=7").lag())
                .isEqualTo("40 ms");
        assertThat(reading(0, "slave0:lag=2").lag()).isEqualTo("2000 ms");
        assertThat(reading(0, "master_link_status:down").lag()).isEqualTo("link down");
    }

    private static InfoSample reading(int second, String... fields) {
        return new InfoSample(Info.parse(String.join("\r\n", fields)), second * 1_000_000_000L, 0);
    }
}
