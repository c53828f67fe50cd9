package dev.ebb.cli.shards;

import dev.ebb.lab.shards.JobStatus;
import dev.ebb.lab.shards.MoveStatus;
import dev.ebb.lab.shards.ShardStatus;
import dev.ebb.lab.shards.ShardsStatus;
import dev.ebb.lab.text.JsonObject;
import java.util.List;
import java.util.Optional;

/** A sharded cluster's status for programs. The names are in docs/sharding.md, and do not change. */
public final class ShardsJson {
    private ShardsJson() {}

    static JsonObject of(ShardsStatus status) {
        JsonObject head = new JsonObject()
                .flag("healthy", status.areAllUp())
                .text("cluster", status.clusterId())
                .number("epoch", status.epoch());
        return addTo(head, Optional.of(status));
    }

    /** Adds {@code shards}, {@code move} and {@code job}. */
    public static JsonObject addTo(JsonObject json, Optional<ShardsStatus> status) {
        List<ShardStatus> shards = status.map(ShardsStatus::shards).orElse(List.of());
        return json.objects("shards", shards.stream().map(ShardsJson::shard).toList())
                .object(
                        "move",
                        status.flatMap(ShardsStatus::move).map(ShardsJson::move).orElse(null))
                .object(
                        "job",
                        status.flatMap(ShardsStatus::job).map(ShardsJson::job).orElse(null));
    }

    private static JsonObject shard(ShardStatus shard) {
        return new JsonObject()
                .number("shard", shard.number())
                .text("id", shard.id())
                .text("leader", shard.isUp() ? shard.leader() : null)
                .texts("members", shard.members())
                .texts("live", shard.live())
                .number("slots", shard.slots().size())
                .text("ranges", shard.slots().toString())
                .number("keys", shard.isUp() ? shard.keys() : null)
                .number("memory_bytes", shard.isUp() ? shard.memoryBytes() : null);
    }

    private static JsonObject move(MoveStatus move) {
        return new JsonObject()
                .number("number", move.number())
                .number("from", move.from())
                .number("to", move.to())
                .number("slots", move.slots().size())
                .text("ranges", move.slots().toString())
                .text("phase", move.phase())
                .number("keys_sent", move.keysSent())
                .number("keys", move.keys());
    }

    private static JsonObject job(JobStatus job) {
        return new JsonObject()
                .number("number", job.number())
                .text("state", job.state())
                .number("slots", job.slots())
                .number("slots_left", job.slotsLeft())
                .text("problem", job.problem().isEmpty() ? null : job.problem());
    }
}
