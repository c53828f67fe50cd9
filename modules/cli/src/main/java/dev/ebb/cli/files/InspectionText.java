package dev.ebb.cli.files;

import dev.ebb.base.settings.Syntaxes;
import dev.ebb.consensus.storage.LogPosition;
import dev.ebb.lab.text.TextTable;
import dev.ebb.sharding.map.Shard;
import dev.ebb.sharding.map.ShardMap;
import dev.ebb.sharding.state.ShardRecord;
import dev.ebb.tools.inspect.Inspection;
import dev.ebb.tools.inspect.KeyCensus;
import dev.ebb.tools.sources.Flush;
import dev.ebb.tools.sources.Source;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** Inspections, for a person. */
final class InspectionText {
    private static final int MAX_FLUSHES = 10;

    private InspectionText() {}

    static String of(List<Inspection> inspections) {
        return inspections.stream()
                .map(inspection -> summary(inspection) + biggestKeys(inspection.census()) + flushes(inspection))
                .collect(Collectors.joining("\n"));
    }

    /** A file's name, or an error that quotes the file, must not steer the terminal. */
    static String oneLine(String text) {
        return text.replaceAll("\\p{Cc}", "?");
    }

    private static String summary(Inspection inspection) {
        Source source = inspection.source();
        KeyCensus census = inspection.census();
        TextTable table = new TextTable()
                .row(source.format().name(), oneLine(source.path().toString()))
                .row("Status", Syntaxes.spell(inspection.status()));
        if (inspection.problem() != null) {
            table.row("Problem", oneLine(inspection.problem()));
        }
        if (source.format() == Source.Format.CONSENSUS) {
            LogPosition last = inspection.lastEntry();
            table.row("Last entry", last == null ? "none" : "term " + last.term() + ", index " + last.index());
        }
        if (inspection.shard() != null) {
            addShard(table, inspection.shard());
        }
        String time = Moments.format(inspection.startTime());
        table.row(
                        "Time",
                        source.format() == Source.Format.RDB
                                ? time
                                : time + " to " + Moments.format(inspection.endTime()))
                .row("Bytes", inspection.fileBytes() + " on disk, " + census.memoryBytes() + " in memory")
                .row(
                        "Keys",
                        census.keys() + (inspection.status() == Inspection.Status.OK ? "" : " before the problem"));
        if (census.keys() > 0) {
            table.row("By type", counts("", census.keysByType()))
                    .row("By database", counts("db", census.keysByDatabase()));
        }
        return table.row("Deadlines", deadlines(census))
                .row("Hashes with field deadlines", Long.toString(census.hashesWithFieldDeadlines()))
                .row("Sets with member deadlines", Long.toString(census.setsWithMemberDeadlines()))
                .row("Function libraries", Integer.toString(census.functionLibraries()))
                .toString();
    }

    private static void addShard(TextTable table, ShardRecord shard) {
        ShardMap map = shard.map();
        String number = map.find(shard.id())
                .map(mapped -> Long.toString(mapped.number()))
                .orElse("none");
        table.row("Cluster", oneLine(map.clusterId()))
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

    private static String biggestKeys(KeyCensus census) {
        TextTable table = new TextTable().row("MEMORY (BYTES)", "TYPE", "DB", "BIGGEST KEYS");
        for (KeyCensus.Key key : census.biggestKeys()) {
            table.row(Long.toString(key.memoryBytes()), key.type(), Integer.toString(key.database()), key.name());
        }
        return census.keys() == 0 ? "" : "\n" + table;
    }

    private static String flushes(Inspection inspection) {
        List<Flush> all = inspection.flushes();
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
        long earlier = inspection.flushCount() - shown.size();
        return shown.isEmpty() ? "" : "\n" + table + (earlier == 0 ? "" : earlier + " came earlier: see --json.\n");
    }
}
