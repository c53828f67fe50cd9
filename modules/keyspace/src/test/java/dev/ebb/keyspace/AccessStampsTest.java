package dev.ebb.keyspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.bytes.Slice;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AccessStampsTest {
    private final TestKeyspace test = new TestKeyspace();

    @AfterEach
    void close() {
        test.close();
    }

    @Test
    void idleTimeRunsFromTheLastUseAndAPeekIsNone() {
        test.set("k", "v");
        test.advance(7000);
        test.keyspace.database(0).peek(Slice.of("k"));
        assertThat(idleSeconds()).isEqualTo(7);
        test.get("k");
        assertThat(idleSeconds()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"0,100,105,105", "0,1000,255,255", "10,100,8,12", "10,1000,15,24", "10,100000,125,165"})
    void theCounterGrowsWithTheLogarithmOfUse(int logFactor, int uses, int least, int most) {
        test.configure("maxmemory-policy allkeys-lfu");
        test.configure("lfu-log-factor " + logFactor);
        test.set("k", "v");
        IntStream.range(0, uses).forEach(use -> test.get("k"));
        assertThat(frequency()).isBetween(least, most);
    }

    @ParameterizedTest
    @CsvSource({"1,3,2", "2,3,4", "1,60,0", "0,60,5"})
    void theCounterFallsWithIdleMinutes(int decayTime, long minutes, int expected) {
        test.configure("maxmemory-policy allkeys-lfu");
        test.configure("lfu-decay-time " + decayTime);
        test.set("k", "v");
        test.advance(minutes * 60_000);
        assertThat(frequency()).isEqualTo(expected);
    }

    @Test
    void aClockSetBackALittleMakesNoKeyLookOldOrUnused() {
        test.set("k", "v");
        test.advance(-1000);
        assertThat(idleSeconds()).isZero();

        test.advance(1000);
        test.configure("maxmemory-policy allkeys-lfu");
        test.endCommand();
        test.keyspace.flushAll();
        test.set("k", "v");
        test.advance(-1000);
        assertThat(frequency()).isEqualTo(5);
    }

    private int idleSeconds() {
        return test.keyspace.stamps().idleSeconds(test.keyspace.database(0).inspect(Slice.of("k")));
    }

    private int frequency() {
        return test.keyspace.stamps().frequency(test.keyspace.database(0).inspect(Slice.of("k")));
    }
}
