package dev.ebb.lab.shards;

import dev.ebb.base.slots.SlotRange;
import dev.ebb.base.slots.SlotSet;
import dev.ebb.lab.text.TextTable;
import java.util.List;
import java.util.Locale;

/** Shards, jobs and plans, for people. */
public final class ShardTables {
    private static final int MOST_RANGES_SHOWN = 6;

    private ShardTables() {}

    public static String of(ShardsStatus status) {
        TextTable table = new TextTable().row("SHARD", "LEADER", "LIVE", "SLOTS", "KEYS", "MEMORY", "RANGES");
        for (ShardStatus shard : status.shards()) {
            table.row(
                    Integer.toString(shard.number()),
                    shard.isUp() ? shard.leader() : "down",
                    shard.live().size() + " of " + shard.members().size(),
                    count(shard.slots().size()),
                    shard.isUp() ? count(shard.keys()) : "-",
                    shard.isUp() ? mebibytes(shard.memoryBytes()) : "-",
                    ranges(shard.slots()));
        }
        return table
                + status.job()
                        .filter(job -> !job.isDone())
                        .map(job -> jobLines(job, status))
                        .orElse("");
    }

    public static String of(ShardPlan plan) {
        if (plan.isEmpty()) {
            return "No slot has to move.\n";
        }
        TextTable table = new TextTable().row("FROM", "TO", "SLOTS", "KEYS", "DATA", "RANGES");
        for (SlotTransfer transfer : plan.transfers()) {
            SlotSet slots = transfer.slots();
            table.row(
                    "shard " + transfer.from(),
                    "shard " + transfer.to(),
                    count(slots.size()),
                    plan.usage().map(usage -> count(usage.keysOf(slots))).orElse("-"),
                    plan.usage().map(usage -> mebibytes(usage.bytesOf(slots))).orElse("-"),
                    ranges(slots));
        }
        return (plan.transfers().isEmpty() ? "" : table.toString())
                + (plan.leaving().isPresent() ? "Shard " + plan.leaving().getAsInt() + " leaves the cluster.\n" : "");
    }

    private static String jobLines(JobStatus job, ShardsStatus status) {
        return "\nJob " + job.describe() + ".\n"
                + status.move().map(move -> "It is " + move.describe() + ".\n").orElse("")
                + (job.problem().isEmpty() ? "" : "Its last problem: " + job.problem() + ".\n");
    }

    private static String ranges(SlotSet slots) {
        List<SlotRange> runs = slots.ranges();
        if (runs.isEmpty()) {
            return "-";
        }
        String shown =
                SlotRange.formatList(runs.stream().limit(MOST_RANGES_SHOWN).toList());
        return runs.size() > MOST_RANGES_SHOWN ? shown + " and " + (runs.size() - MOST_RANGES_SHOWN) + " more" : shown;
    }

    private static String count(long number) {
        return String.format(Locale.ROOT, "%,d", number);
    }

    private static String mebibytes(long bytes) {
        return String.format(Locale.ROOT, "%,.1f MiB", bytes / (double) (1 << 20));
    }
}
