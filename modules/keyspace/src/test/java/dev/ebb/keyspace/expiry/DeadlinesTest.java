package dev.ebb.keyspace.expiry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.keyspace.TestKeyspace;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class DeadlinesTest {
    private static final long NOW = TestKeyspace.START_MS;

    private final TestKeyspace test = new TestKeyspace();
    private final Deadlines deadlines =
            new Deadlines(test.keyspace.clock(), test.keyspace.rules(), test.keyspace.random(), test.directives);

    @AfterEach
    void close() {
        test.close();
    }

    @Test
    void everyUnitReducesToOneDeadline() {
        assertThat(List.of(
                        deadlines.resolve(5, TtlUnit.EX),
                        deadlines.resolve(5000, TtlUnit.PX),
                        deadlines.resolve(NOW / 1000 + 5, TtlUnit.EXAT),
                        deadlines.resolve(NOW + 5000, TtlUnit.PXAT)))
                .containsOnly(NOW + 5000);
    }

    @Test
    void aTimeBefore1970IsNeverMistakenForNoDeadline() {
        assertThat(deadlines.resolve(-1, TtlUnit.PXAT)).isZero();
        assertThat(deadlines.resolve(-NOW - 1, TtlUnit.PX)).isZero();
    }

    @Test
    void overflowIsReportedAndJitterCausesNone() {
        test.configure("expire-jitter-percent 100");
        assertThat(deadlines.resolve(Long.MAX_VALUE - NOW, TtlUnit.PX)).isEqualTo(Long.MAX_VALUE);
        assertThat(List.of(
                        deadlines.resolve(Long.MAX_VALUE - NOW + 1, TtlUnit.PX),
                        deadlines.resolve(Long.MAX_VALUE / 999, TtlUnit.EXAT),
                        deadlines.resolve(Long.MIN_VALUE / 999, TtlUnit.EX)))
                .containsOnly(Deadlines.OVERFLOW);
    }

    @Test
    void jitterSpreadsRelativeTtlsOverItsShareAndShortensNone() {
        test.configure("expire-jitter-percent 10");
        LongSummaryStatistics ttls = IntStream.range(0, 2000)
                .mapToLong(i -> deadlines.resolve(100, TtlUnit.EX) - NOW)
                .summaryStatistics();
        assertThat(ttls.getMin()).isBetween(100_000L, 100_100L);
        assertThat(ttls.getMax()).isBetween(109_900L, 110_000L);
        assertThat(ttls.getAverage()).isBetween(104_700.0, 105_300.0);
    }

    @Test
    void jitterLeavesAbsoluteAndPastDeadlinesAndHistoryAlone() {
        test.configure("expire-jitter-percent 100");
        assertThat(deadlines.resolve(NOW + 9000, TtlUnit.PXAT)).isEqualTo(NOW + 9000);
        assertThat(deadlines.resolve(-9, TtlUnit.EX)).isEqualTo(NOW - 9000);
        test.keyspace.rules().setApplying(true);
        assertThat(deadlines.resolve(9, TtlUnit.EX)).isEqualTo(NOW + 9000);
    }

    @Test
    void onlyAPrimaryCountsADeadlineAsPast() {
        assertThat(deadlines.isPast(NOW)).isTrue();
        assertThat(deadlines.isPast(NOW + 1)).isFalse();
        test.keyspace.rules().setReplica(true);
        assertThat(deadlines.isPast(NOW)).isFalse();
    }
}
