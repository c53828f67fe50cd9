package dev.ebb.commands.admin;

import static dev.ebb.commands.declaration.Flag.READONLY;
import static dev.ebb.commands.declaration.KeyUse.RO;

import dev.ebb.base.stats.Section;
import dev.ebb.base.stats.Statistics;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.Errors;
import dev.ebb.commands.declaration.Keys;
import dev.ebb.keyspace.Value;
import dev.ebb.keyspace.compaction.Compactor;
import dev.ebb.keyspace.memory.Memory;
import dev.ebb.resp.RespWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Where the memory goes. Every figure is counted, and those of Redis that have no meaning here are left out. */
public final class MemoryCommands {
    /** Less than this is not worth a finding. */
    private static final long NOTABLE_BYTES = 16 << 20;
    /** What MEMORY STATS calls each of the sizes that other modules give to INFO. */
    private static final List<Map.Entry<String, String>> FROM_INFO = List.of(
            Map.entry("replication.backlog", "mem_replication_backlog"),
            Map.entry("clients.slaves", "mem_clients_slaves"),
            Map.entry("clients.normal", "mem_clients_normal"),
            Map.entry("fragmentation.bytes", "mem_fragmentation_bytes"));

    private final Compactor compactor;
    private final Statistics statistics;

    public MemoryCommands(Compactor compactor, Statistics statistics) {
        this.compactor = compactor;
        this.statistics = statistics;
    }

    public List<Command.Declaration> all() {
        return List.of(
                Command.of("MEMORY|USAGE key [SAMPLES count]")
                        .summary(
                                "Returns the bytes that a key and its value hold. They are counted, so SAMPLES changes nothing.")
                        .flags(READONLY)
                        .keys(Keys.at(2, RO))
                        .handler(MemoryCommands::usage),
                Command.of("MEMORY|STATS")
                        .summary("Returns the server's memory figures.")
                        .handler(this::stats),
                Command.of("MEMORY|PURGE")
                        .summary("Starts compacting sparse memory, to give it back to the OS.")
                        .handler(this::purge),
                Command.of("MEMORY|DOCTOR")
                        .summary("Describes what is unusual about the memory.")
                        .handler(this::doctor));
    }

    private static void usage(Call call) {
        for (int i = 3; i < call.size(); i += 2) {
            if (!call.is(i, "samples") || call.integer(i + 1) < 0) {
                throw Errors.syntax();
            }
        }
        Value value = call.database().inspect(call.word(2));
        if (value == null) {
            call.reply().nil();
        } else {
            call.reply().integer(value.memoryBytes());
        }
    }

    private void stats(Call call) {
        Memory memory = call.keyspace().memory();
        long used = memory.usedBytes();
        long keys = call.keyspace().size();
        Map<String, Long> sizes = new LinkedHashMap<>();
        sizes.put("peak.allocated", memory.peakBytes());
        sizes.put("total.allocated", used);
        sizes.put("keys.count", call.keyspace().visibleSize());
        sizes.put("keys.bytes-per-key", keys == 0 ? 0 : used / keys);
        sizes.put("allocator.allocated", used + memory.doomedBytes());
        sizes.put("allocator.active", memory.reservedBytes());
        sizes.put("allocator-fragmentation.bytes", memory.slackBytes());
        Map<String, String> info = statistics.report(Section.MEMORY).fields();
        FROM_INFO.stream()
                .filter(names -> info.containsKey(names.getValue()))
                .forEach(names -> sizes.put(names.getKey(), figure(info, names.getValue())));

        RespWriter reply = call.reply();
        reply.map(sizes.size() + 1L);
        sizes.forEach((name, size) -> {
            reply.bulk(name);
            reply.integer(size);
        });
        reply.bulk("peak.percentage");
        reply.real(100.0 * used / Math.max(1, memory.peakBytes()));
    }

    private void purge(Call call) {
        compactor.requestPass();
        call.reply().ok();
    }

    private void doctor(Call call) {
        Memory memory = call.keyspace().memory();
        Map<String, String> info = statistics.report(Section.MEMORY).fields();
        long used = memory.usedBytes();
        long limit = figure(info, "maxmemory");
        long forReplicas = figure(info, "mem_clients_slaves");
        List<String> findings = new ArrayList<>();
        if (limit > 0 && used > limit * 0.9) {
            findings.add(
                    "That is over 90% of maxmemory, " + limit + " bytes, where keys are evicted or writes refused.");
        }
        if (memory.slackBytes() > Math.max(NOTABLE_BYTES, used / 4)) {
            findings.add(memory.slackBytes() + " bytes are held from the OS but unused. MEMORY PURGE compacts them.");
        }
        if (memory.doomedBytes() > NOTABLE_BYTES) {
            findings.add(memory.doomedBytes() + " bytes of deleted data are still being freed.");
        }
        if (forReplicas > NOTABLE_BYTES) {
            findings.add(forReplicas + " bytes wait to be sent to replicas. INFO replication shows which are behind.");
        }
        call.reply()
                .verbatim("The data takes " + used + " bytes, and took " + memory.peakBytes() + " at its peak.\n"
                        + (findings.isEmpty() ? "Nothing is unusual." : String.join("\n", findings)) + "\n");
    }

    private static long figure(Map<String, String> info, String name) {
        return Long.parseLong(info.getOrDefault(name, "0"));
    }
}
