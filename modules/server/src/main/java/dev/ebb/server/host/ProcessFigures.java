package dev.ebb.server.host;

import dev.ebb.base.stats.Report;
import dev.ebb.base.stats.Section;
import dev.ebb.base.stats.Statistics;
import dev.ebb.base.time.Clock;
import dev.ebb.keyspace.memory.Memory;
import dev.ebb.keyspace.slots.SlotAccess;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Optional;

/** INFO's figures about the process and its memory. */
public final class ProcessFigures {
    private static final int RUN_ID_BYTES = 20;

    /** Asking Linux for the resident size costs more than the rest of INFO. */
    private static final long RESIDENT_MAX_AGE_MS = 100;

    private final Memory memory;
    private final SlotAccess slots;
    private final Clock clock;
    private final long startedMs;
    private final String version = Version.ebb();
    private final String runId;
    private Optional<Long> lastResidentBytes = Optional.empty();
    private long residentReadMs;

    private ProcessFigures(Memory memory, SlotAccess slots, Clock clock) {
        this.memory = memory;
        this.slots = slots;
        this.clock = clock;
        startedMs = clock.monotonicMs();
        byte[] random = new byte[RUN_ID_BYTES];
        new java.security.SecureRandom().nextBytes(random);
        runId = HexFormat.of().formatHex(random);
    }

    public static void report(Statistics statistics, Memory memory, SlotAccess slots, Clock clock) {
        ProcessFigures figures = new ProcessFigures(memory, slots, clock);
        statistics.add(Section.SERVER, figures::reportServer);
        statistics.add(Section.MEMORY, figures::reportMemory);
        statistics.add(Section.CPU, ProcessFigures::reportCpu);
    }

    private void reportServer(Report report) {
        Duration uptime = Duration.ofMillis(clock.monotonicMs() - startedMs);
        report.field("redis_version", Version.REDIS)
                .field("server_name", "ebb")
                .field("ebb_version", version)
                .field("redis_mode", slots.mode())
                .field(
                        "os",
                        System.getProperty("os.name") + " " + System.getProperty("os.version") + " "
                                + System.getProperty("os.arch"))
                .field("arch_bits", System.getProperty("sun.arch.data.model", "64"))
                .field("java_version", Runtime.version().toString())
                .field("process_id", ProcessHandle.current().pid())
                .field("run_id", runId)
                .field("server_time_usec", clock.liveMs() * 1000)
                .field("server_start_time", (clock.liveMs() - uptime.toMillis()) / 1000)
                .field("uptime_in_seconds", uptime.toSeconds())
                .field("uptime_in_days", uptime.toDays());
    }

    private void reportMemory(Report report) {
        long used = memory.usedBytes();
        long allocated = used + memory.doomedBytes();
        Runtime jvm = Runtime.getRuntime();
        report.size("used_memory", used)
                .size("used_memory_peak", memory.peakBytes())
                .field("used_memory_slack", memory.slackBytes())
                .field("lazyfree_pending_bytes", memory.doomedBytes())
                .field("allocator_allocated", allocated)
                .field("allocator_active", memory.reservedBytes())
                .decimal("allocator_frag_ratio", ratio(memory.reservedBytes(), allocated))
                .field("jvm_heap_used", jvm.totalMemory() - jvm.freeMemory())
                .field("jvm_heap_committed", jvm.totalMemory())
                .field("jvm_heap_max", jvm.maxMemory());
        residentBytes()
                .ifPresent(resident -> report.size("used_memory_rss", resident)
                        .decimal("mem_fragmentation_ratio", ratio(resident, used))
                        .field("mem_fragmentation_bytes", resident - used));
    }

    private Optional<Long> residentBytes() {
        long nowMs = clock.monotonicMs();
        if (lastResidentBytes.isEmpty() || nowMs - residentReadMs >= RESIDENT_MAX_AGE_MS) {
            lastResidentBytes = ProcessUsage.residentBytes();
            residentReadMs = nowMs;
        }
        return lastResidentBytes;
    }

    private static void reportCpu(Report report) {
        ProcessUsage.cpu()
                .ifPresent(cpu -> report.decimal("used_cpu_sys", cpu.system()).decimal("used_cpu_user", cpu.user()));
    }

    /** Zero while nothing is stored. */
    private static double ratio(long heldBytes, long usedBytes) {
        return usedBytes == 0 ? 0 : (double) heldBytes / usedBytes;
    }
}
