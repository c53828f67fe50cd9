package dev.ebb.cli.files;

import dev.ebb.base.settings.Syntaxes;
import dev.ebb.consensus.storage.LogPosition;
import dev.ebb.lab.text.JsonObject;
import dev.ebb.sharding.map.Shard;
import dev.ebb.sharding.state.ShardRecord;
import dev.ebb.tools.inspect.ExpiryBursts;
import dev.ebb.tools.inspect.ExpiryForecast;
import dev.ebb.tools.inspect.Inspection;
import dev.ebb.tools.inspect.Inspector;
import dev.ebb.tools.inspect.KeyCensus;
import dev.ebb.tools.inspect.KeyChanges;
import dev.ebb.tools.inspect.PrefixGroup;
import dev.ebb.tools.sources.Flush;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Inspections, for a program. Scripts rely on these names: add fields, but rename and remove none. */
final class InspectionJson {
    private InspectionJson() {}

    static String of(Inspector.Findings findings) {
        JsonObject all = new JsonObject()
                .text("status", Syntaxes.spell(findings.worst()))
                .objects("sources", each(findings.sources(), InspectionJson::source));
        return (findings.total() == null ? all : all.object("total", addCensus(new JsonObject(), findings.total())))
                + "\n";
    }

    private static JsonObject source(Inspection inspection) {
        Inspection.LogFindings log = inspection.log();
        LogPosition last = log.lastEntry();
        JsonObject source = new JsonObject()
                .text("path", inspection.name())
                .text("format", Syntaxes.spell(inspection.kind()))
                .text("status", Syntaxes.spell(inspection.status()))
                .text("problem", inspection.problem())
                .number("start_time_ms", millis(inspection.startTime()))
                .number("end_time_ms", millis(inspection.endTime()))
                .number("last_term", last == null ? null : last.term())
                .number("last_index", last == null ? null : last.index())
                .number("disk_bytes", inspection.fileBytes());
        addCensus(source, inspection.census())
                .number("function_libraries", inspection.functionLibraries())
                .number("kept_generations", log.keptGenerations())
                .number("history_start_ms", millis(log.historyStart()))
                .number("flushes", log.flushCount())
                .objects("latest_flushes", each(log.flushes(), InspectionJson::flush));
        if (log.keyHistory() != null) {
            source.object("key_history", history(log.keyHistory()));
        }
        return inspection.shard() == null ? source : source.object("shard", shard(inspection.shard()));
    }

    private static JsonObject addCensus(JsonObject target, KeyCensus census) {
        return target.number("memory_bytes", census.memoryBytes())
                .number("keys", census.keys())
                .object("keys_by_type", counts(census.keysByType()))
                .object("keys_by_database", counts(census.keysByDatabase()))
                .number("keys_with_deadline", census.keysWithDeadline())
                .number("keys_past_deadline", census.expiredKeys())
                .number("earliest_deadline_ms", millis(census.earliestDeadline()))
                .number("latest_deadline_ms", millis(census.latestDeadline()))
                .number("hashes_with_field_deadlines", census.hashesWithFieldDeadlines())
                .number("sets_with_member_deadlines", census.setsWithMemberDeadlines())
                .objects("biggest_keys", each(census.biggestKeys(), InspectionJson::key))
                .objects(
                        "prefixes",
                        each(
                                census.prefixes(),
                                group -> prefix(group).objects("parts", each(group.parts(), InspectionJson::prefix))))
                .objects("expiry", each(census.expiry().spans(), InspectionJson::span))
                .objects("expiry_bursts", each(census.expiry().bursts(), InspectionJson::burst))
                .texts("warnings", CensusTables.warnings(census));
    }

    private static JsonObject prefix(PrefixGroup group) {
        return new JsonObject()
                .text("prefix", group.prefix())
                .number("keys", group.keys())
                .number("memory_bytes", group.memoryBytes())
                .number("keys_without_deadline", group.keysWithoutDeadline());
    }

    private static JsonObject span(ExpiryForecast.Span span) {
        return new JsonObject()
                .number("from_ms", span.fromMs())
                .number("to_ms", span.toMs())
                .number("keys", span.keys())
                .number("memory_bytes", span.memoryBytes());
    }

    private static JsonObject burst(ExpiryBursts.Burst burst) {
        return new JsonObject()
                .number("start_ms", millis(burst.start()))
                .number("seconds", burst.seconds())
                .number("keys", burst.keys());
    }

    private static JsonObject history(KeyChanges history) {
        return new JsonObject()
                .text("key", history.name())
                .objects("in_base", each(history.base(), InspectionJson::state))
                .number("change_count", history.changeCount())
                .objects(
                        "changes",
                        each(
                                history.latestChanges(),
                                change -> state(change)
                                        .text("effect", Syntaxes.spell(change.effect()))
                                        .text("command", change.command())));
    }

    private static JsonObject state(KeyChanges.Change change) {
        return new JsonObject()
                .number("time_ms", millis(change.time()))
                .number("database", change.database())
                .number("deadline_ms", millis(change.deadline()));
    }

    private static <T> List<JsonObject> each(List<T> items, Function<T, JsonObject> toJson) {
        return items.stream().map(toJson).toList();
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
