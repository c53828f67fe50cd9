package dev.ebb.cli.files;

import dev.ebb.base.settings.Syntaxes;
import dev.ebb.consensus.storage.LogPosition;
import dev.ebb.lab.text.JsonObject;
import dev.ebb.sharding.map.Shard;
import dev.ebb.sharding.state.ShardRecord;
import dev.ebb.tools.inspect.Inspection;
import dev.ebb.tools.inspect.KeyCensus;
import dev.ebb.tools.sources.Flush;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Inspections, for a program. Scripts rely on these names: add fields, but rename and remove none. */
final class InspectionJson {
    private InspectionJson() {}

    static String of(Inspection.Status worst, List<Inspection> inspections) {
        return new JsonObject()
                        .text("status", Syntaxes.spell(worst))
                        .objects(
                                "sources",
                                inspections.stream().map(InspectionJson::source).toList())
                + "\n";
    }

    private static JsonObject source(Inspection inspection) {
        KeyCensus census = inspection.census();
        LogPosition last = inspection.lastEntry();
        JsonObject source = new JsonObject()
                .text("path", inspection.source().path().toString())
                .text("format", Syntaxes.spell(inspection.source().format()))
                .text("status", Syntaxes.spell(inspection.status()))
                .text("problem", inspection.problem())
                .number("start_time_ms", millis(inspection.startTime()))
                .number("end_time_ms", millis(inspection.endTime()))
                .number("last_term", last == null ? null : last.term())
                .number("last_index", last == null ? null : last.index())
                .number("disk_bytes", inspection.fileBytes())
                .number("memory_bytes", census.memoryBytes())
                .number("keys", census.keys())
                .object("keys_by_type", counts(census.keysByType()))
                .object("keys_by_database", counts(census.keysByDatabase()))
                .number("keys_with_deadline", census.keysWithDeadline())
                .number("keys_past_deadline", census.expiredKeys())
                .number("earliest_deadline_ms", millis(census.earliestDeadline()))
                .number("latest_deadline_ms", millis(census.latestDeadline()))
                .number("hashes_with_field_deadlines", census.hashesWithFieldDeadlines())
                .number("sets_with_member_deadlines", census.setsWithMemberDeadlines())
                .number("function_libraries", census.functionLibraries())
                .objects(
                        "biggest_keys",
                        census.biggestKeys().stream().map(InspectionJson::key).toList())
                .number("flushes", inspection.flushCount())
                .objects(
                        "latest_flushes",
                        inspection.flushes().stream().map(InspectionJson::flush).toList());
        return inspection.shard() == null ? source : source.object("shard", shard(inspection.shard()));
    }

    private static JsonObject shard(ShardRecord shard) {
        return new JsonObject()
                .text("cluster", shard.map().clusterId())
                .number(
                        "number",
                        shard.map().find(shard.id()).map(Shard::number).orElse(null))
                .number("shards", shard.map().shards().size())
                .number("epoch", shard.map().epoch())
                .flag("during_move", shard.knowsOfMove())
                .text("slots", shard.slots().toString());
    }

    private static JsonObject key(KeyCensus.Key key) {
        return new JsonObject()
                .text("key", key.name())
                .number("database", key.database())
                .text("type", key.type())
                .number("memory_bytes", key.memoryBytes());
    }

    private static JsonObject flush(Flush flush) {
        return new JsonObject()
                .number("number", flush.number())
                .number("time_ms", millis(flush.time()))
                .text("command", flush.command())
                .number("database", flush.database())
                .number("keys_before", flush.keysBefore());
    }

    private static JsonObject counts(Map<?, Long> counts) {
        JsonObject object = new JsonObject();
        counts.forEach((name, count) -> object.number(name.toString(), count));
        return object;
    }

    private static @Nullable Long millis(@Nullable Instant time) {
        return time == null ? null : time.toEpochMilli();
    }
}
