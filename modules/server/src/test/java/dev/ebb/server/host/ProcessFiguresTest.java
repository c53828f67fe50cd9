package dev.ebb.server.host;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.bytes.MemorySource;
import dev.ebb.base.stats.Section;
import dev.ebb.base.stats.Statistics;
import dev.ebb.base.time.Clock;
import dev.ebb.keyspace.memory.Account;
import dev.ebb.keyspace.memory.Memory;
import dev.ebb.keyspace.slots.SlotAccess;
import java.time.Duration;
import java.util.Map;
import org.agrona.concurrent.CachedNanoClock;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

class ProcessFiguresTest {
    private final Statistics statistics = new Statistics();
    private final Memory memory = new Memory(MemorySource.SYSTEM);
    private final CachedNanoClock nanos = new CachedNanoClock();

    @BeforeEach
    void report() {
        ProcessFigures.report(statistics, memory, new SlotAccess(), new Clock(() -> 5, nanos));
    }

    @AfterEach
    void freeMemory() {
        memory.close();
    }

    @Test
    void uptimeFollowsTheMonotonicClock() {
        nanos.advance(Duration.ofHours(25).toNanos());

        assertThat(statistics.report(Section.SERVER).fields())
                .containsEntry("uptime_in_seconds", "90000")
                .containsEntry("uptime_in_days", "1")
                .containsEntry("server_time_usec", "5000");
    }

    @Test
    void thePeakOutlastsTheData() {
        Account account = new Account(memory);
        account.allocate(64);
        account.free(account.allocate(1024));

        assertThat(statistics.report(Section.MEMORY).fields())
                .containsEntry("used_memory", "64")
                .containsEntry("used_memory_peak", "1088");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void cpuTimeAgreesWithTheJdkAndResidentMemoryIsInBytes() {
        long beforeMs = cpuMs();
        Map<String, String> cpu = statistics.report(Section.CPU).fields();
        double seconds = Double.parseDouble(cpu.get("used_cpu_user")) + Double.parseDouble(cpu.get("used_cpu_sys"));

        assertThat(Math.round(seconds * 1000)).isBetween(beforeMs, cpuMs());
        assertThat(Long.parseLong(statistics.report(Section.MEMORY).fields().get("used_memory_rss")))
                .isGreaterThan(10 << 20);
    }

    private static long cpuMs() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toMillis();
    }
}
