package dev.ebb.tools.inspect;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.tools.inspect.ExpiryBursts.Burst;
import java.time.Instant;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExpiryForecastTest {
    private static final long NOW = 1_800_000_000;
    private static final long HOUR = 3600;
    private static final long YEAR = 365 * 24 * HOUR;

    private final ExpiryForecast forecast = new ExpiryForecast(NOW * 1000);
    private final SplittableRandom random = new SplittableRandom(1);

    @Test
    void eachDeadlineIsInOneSpan() {
        for (long fromNowMs : new long[] {-1, 0, 59_999, 60_000, 2 * HOUR * 1000, Long.MAX_VALUE - NOW * 1000}) {
            forecast.count(NOW * 1000 + fromNowMs, 10);
        }

        assertThat(forecast.spans())
                .extracting(ExpiryForecast.Span::keys)
                .containsExactly(1L, 2L, 1L, 0L, 1L, 0L, 0L, 0L, 1L);
        assertThat(forecast.spans().get(1))
                .isEqualTo(new ExpiryForecast.Span("within 1 min", NOW * 1000, (NOW + 60) * 1000, 2, 20));
    }

    @ParameterizedTest
    @CsvSource({"50, 1", "100000, 90", "100000, 600", "100000, 86400"})
    void aHandfulOfKeysOrAnEvenSpreadIsNoBurst(int keys, long seconds) {
        spread(keys, HOUR, seconds);

        assertThat(forecast.bursts()).isEmpty();
    }

    @Test
    void keysThatArePastTheirDeadlineAreNoBurst() {
        spread(5000, -HOUR, 1);

        assertThat(forecast.bursts()).isEmpty();
    }

    @Test
    void steadyWritesWithAShortTtlAreNoBurst() {
        spread(10_000, 0, 10);

        assertThat(forecast.bursts()).isEmpty();
    }

    @Test
    void aCacheThatWasFilledInHalfAMinuteIsABurst() {
        spread(30_000, HOUR, 30);

        assertThat(forecast.bursts()).containsExactly(new Burst(at(HOUR), 30, 30_000));
    }

    @Test
    void burstsStandOutFromAnEvenSpread() {
        spread(36_000, 0, HOUR);
        spread(2000, 600, 1);
        spread(9000, 2 * HOUR, 3);

        assertThat(forecast.bursts())
                .satisfiesExactly(
                        biggest -> assertThat(biggest).isEqualTo(new Burst(at(2 * HOUR), 3, 9000)),
                        next -> assertThat(next.start()).isEqualTo(at(600)));
    }

    @Test
    void aBurstIsFoundAmongMoreSecondsThanAreRemembered() {
        ExpiryBursts bursts = new ExpiryBursts(NOW * 1000);
        for (int i = 0; i < 150_000; i++) {
            bursts.count((NOW + random.nextLong(YEAR)) * 1000);
            if (i % 50 == 0) {
                bursts.count((NOW + 2 * YEAR) * 1000);
            }
        }

        assertThat(bursts.seconds()).isLessThanOrEqualTo(ExpiryBursts.MAX_SECONDS);
        assertThat(bursts.find()).containsExactly(new Burst(at(2 * YEAR), 1, 3000));
    }

    private void spread(int keys, long fromNow, long seconds) {
        for (int i = 0; i < keys; i++) {
            forecast.count((NOW + fromNow) * 1000 + random.nextLong(seconds * 1000), 1);
        }
    }

    private static Instant at(long fromNow) {
        return Instant.ofEpochSecond(NOW + fromNow);
    }
}
