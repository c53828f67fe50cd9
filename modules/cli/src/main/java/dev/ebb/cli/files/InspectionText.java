package dev.ebb.cli.files;

import dev.ebb.base.settings.Syntaxes;
import dev.ebb.consensus.storage.LogPosition;
import dev.ebb.lab.text.TextTable;
import dev.ebb.sharding.map.Shard;
import dev.ebb.sharding.map.ShardMap;
import dev.ebb.sharding.state.ShardRecord;
import dev.ebb.tools.inspect.Inspection;
import dev.ebb.tools.inspect.Inspector;
import dev.ebb.tools.inspect.KeyCensus;
import dev.ebb.tools.inspect.KeyChanges;
import dev.ebb.tools.inspect.PrefixGroup;
import dev.ebb.tools.sources.Flush;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** Inspections, for a person. */
final class InspectionText {
    private static final int MAX_FLUSHES = 10;
    private static final int MAX_PREFIXES = 20;

    private InspectionText() {}

    static String of(Inspector.Findings findings) {
        List<String> sections = new ArrayList<>();
        KeyCensus total = findings.total();
        for (Inspection inspection : findings.sources()) {
            KeyChanges history = inspection.log().keyHistory();
            sections.add(
                    history != null
                            ? heading(inspection) + changes(history)
                            : summary(inspection) + tables(inspection.census()) + flushes(inspection.log()));
        }
        if (total != null && findings.sources().get(0).log().keyHistory() == null) {
            sections.add(new TextTable()
                            .row(
                                    "ALL SHARDS",
                                    Integer.toString(findings.sources().size()))
                            .row("Bytes", total.memoryBytes() + " in memory")
                            .row("Keys", Long.toString(total.keys()))
                    + tables(total));
        }
        return String.join("\n", sections);
    }

    private static TextTable heading(Inspection inspection) {
        TextTable table = new TextTable()
                .row(inspection.kind().name(), ForeignText.oneLine(inspection.name()))
                .row("Status", Syntaxes.spell(inspection.status()));
        if (inspection.problem() != null) {
            table.row("Problem", ForeignText.oneLine(inspection.problem()));
        }
        Inspection.LogFindings log = inspection.log();
        if (inspection.kind() == Inspection.Kind.CONSENSUS) {
            LogPosition last = log.lastEntry();
            table.row("Last entry", last == null ? "none" : "term " + last.term() + ", index " + last.index());
        }
        if (inspection.shard() != null) {
            addShard(table, inspection.shard());
        }
        String time = Moments.format(inspection.startTime());
        table.row(
                "Time",
                inspection.kind() == Inspection.Kind.RDB ? time : time + " to " + Moments.format(inspection.endTime()));
        if (log.keptGenerations() > 0) {
            table.row(
                    "History",
                    "from " + Moments.format(log.historyStart()) + ", in " + log.keptGenerations()
                            + (log.keptGenerations() == 1 ? " kept generation" : " kept generations"));
        }
        return table;
    }

    private static String summary(Inspection inspection) {
        KeyCensus census = inspection.census();
        boolean isWhole = inspection.status() == Inspection.Status.OK || inspection.kind() == Inspection.Kind.SERVER;
        String onDisk = inspection.fileBytes() == null ? "" : inspection.fileBytes() + " on disk, ";
        TextTable table = heading(inspection)
                .row("Bytes", onDisk + census.memoryBytes() + " in memory")
                .row("Keys", census.keys() + (isWhole ? "" : " before the problem"));
        if (census.keys() > 0) {
            table.row("By type", counts("", census.keysByType()))
                    .row("By database", counts("db", census.keysByDatabase()));
        }
        return table.row("Deadlines", deadlines(census))
                .row("Hashes with field deadlines", Long.toString(census.hashesWithFieldDeadlines()))
                .row("Sets with member deadlines", Long.toString(census.setsWithMemberDeadlines()))
                .row("Function libraries", Objects.toString(inspection.functionLibraries(), "unknown"))
                .toString();
    }

    private static void addShard(TextTable table, ShardRecord shard) {
        ShardMap map = shard.map();
        String number = map.find(shard.id())
                .map(mapped -> Long.toString(mapped.number()))
                .orElse("none");
        table.row("Cluster", ForeignText.oneLine(map.clusterId()))
                .row(
                        "Shard",
                        number + " of "
                                + map.shards().stream().map(Shard::number).toList())
                .row("Epoch", map.epoch() + (shard.knowsOfMove() ? ", during a move" : ""))
                .row("Slots", shard.slots().isEmpty() ? "none" : shard.slots().toString());
    }

    private static String counts(String prefix, Map<?, Long> counts) {
        return counts.entrySet().stream()
                .map(count -> prefix + count.getKey() + " " + count.getValue())
                .collect(Collectors.joining(", "));
    }

    private static String deadlines(KeyCensus census) {
        return census.keysWithDeadline() == 0
                ? "0"
                : census.keysWithDeadline() + " (" + census.expiredKeys() + " past), from "
                        + Moments.format(census.earliestDeadline()) + " to " + Moments.format(census.latestDeadline());
    }

    private static String tables(KeyCensus census) {
        if (census.keys() == 0) {
            return "";
        }
        List<PrefixGroup> groups = census.prefixes();
        int unlisted = Math.max(0, groups.size() - MAX_PREFIXES);
        return table(CensusTables.prefixes(groups.subList(0, groups.size() - unlisted), census.memoryBytes()))
                + (unlisted == 0 ? "" : unlisted + " more are smaller: see --json or --report.\n")
                + (census.keysWithDeadline() == 0 ? "" : table(CensusTables.expiry(census)))
                + CensusTables.warnings(census).stream()
                        .map(warning -> "Warning: " + warning + "\n")
                        .collect(Collectors.joining())
                + table(CensusTables.biggestKeys(census));
    }

    private static String changes(KeyChanges history) {
        boolean isEmpty = history.base().isEmpty() && history.changeCount() == 0;
        return "\n" + CensusTables.describe(history) + "\n" + (isEmpty ? "" : table(CensusTables.changes(history)));
    }

    private static String table(List<List<String>> rows) {
        TextTable table = new TextTable();
        rows.forEach(row -> table.row(row.toArray(String[]::new)));
        return "\n" + table;
    }

    private static String flushes(Inspection.LogFindings log) {
        List<Flush> all = log.flushes();
        List<Flush> shown = all.subList(Math.max(0, all.size() - MAX_FLUSHES), all.size());
        TextTable table = new TextTable().row("FLUSHED AT", "COMMAND", "DB", "KEYS BEFORE", "NUMBER");
        for (Flush flush : shown) {
            table.row(
                    Moments.format(flush.time()),
                    flush.command(),
                    Objects.toString(flush.database(), "all"),
                    Long.toString(flush.keysBefore()),
                    Long.toString(flush.number()));
        }
        long earlier = log.flushCount() - shown.size();
        return shown.isEmpty() ? "" : "\n" + table + (earlier == 0 ? "" : earlier + " came earlier: see --json.\n");
    }
}
