package dev.ebb.sharding.commands;

import dev.ebb.consensus.setup.PeerAddress;
import dev.ebb.resp.RespWriter;
import dev.ebb.sharding.context.ShardContext;
import dev.ebb.sharding.directory.Announcement;
import dev.ebb.sharding.directory.Directory;
import dev.ebb.sharding.directory.ExportProgress;
import dev.ebb.sharding.directory.ShardView;
import dev.ebb.sharding.map.Job;
import dev.ebb.sharding.map.Move;
import dev.ebb.sharding.map.ShardMap;
import dev.ebb.sharding.state.ShardRecord;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * The reply of SHARDS STATUS: a map, or nil from a group that is in no cluster. Shards are named by their numbers.
 *
 * @param obstacle why the running move stands still, which only the leader of shard 0 knows
 */
record StatusReply(ShardContext context, String obstacle) {
    void writeTo(RespWriter reply) {
        ShardRecord record = context.state().settled();
        if (record == null) {
            reply.nil();
            return;
        }
        ShardMap map = record.map();
        reply.map(7);
        text(reply, "cluster", map.clusterId());
        number(reply, "epoch", map.epoch());
        number(reply, "shard", map.numberOf(record.id()));
        reply.bulk("shards");
        reply.array(context.directory().shards().size());
        context.directory().shards().forEach(shard -> writeShard(reply, map, shard));
        reply.bulk("move");
        Optional.ofNullable(map.move()).ifPresentOrElse(move -> writeMove(reply, map, move), reply::nil);
        reply.bulk("job");
        Optional.ofNullable(map.job()).ifPresentOrElse(job -> writeJob(reply, map, job), reply::nil);
        number(reply, "leading", context.group().isLeading() ? 1 : 0);
    }

    private void writeShard(RespWriter reply, ShardMap map, ShardView shard) {
        Directory directory = context.directory();
        List<PeerAddress> live = directory
                .latest(shard.id())
                .filter(said -> directory.isAnswering(shard.id()))
                .map(Announcement::live)
                .orElse(List.of());
        reply.map(8);
        number(reply, "number", map.numberOf(shard.id()));
        text(reply, "id", shard.id());
        text(reply, "leader", shard.leader().name());
        reply.bulk("members");
        reply.strings(shard.members().stream().map(PeerAddress::name).toList());
        reply.bulk("live");
        reply.strings(live.stream().map(PeerAddress::name).toList());
        text(reply, "slots", shard.slots().toString());
        boolean isLedHere = context.group().isLeading()
                && shard.leader().equals(context.group().self());
        Announcement.Figures heard = figuresOf(shard.id());
        number(reply, "keys", isLedHere ? context.table().sizeOf(shard.slots()) : heard.keys());
        number(reply, "memory", isLedHere ? context.keyspace().memory().usedBytes() : heard.memoryBytes());
    }

    private void writeMove(RespWriter reply, ShardMap map, Move move) {
        ExportProgress progress = context.directory().progressOf(move);
        reply.map(7);
        number(reply, "number", move.number());
        number(reply, "from", map.numberOf(move.source()));
        number(reply, "to", map.numberOf(move.target()));
        text(reply, "slots", move.slots().toString());
        number(reply, "keys-sent", progress.keysSent());
        number(reply, "keys", progress.keysToSend());
        text(reply, "phase", progress.stage().word());
    }

    private void writeJob(RespWriter reply, ShardMap map, Job job) {
        reply.map(5);
        number(reply, "number", job.number());
        text(reply, "state", job.state().name().toLowerCase(Locale.ROOT));
        number(reply, "slots", job.slotCount());
        number(reply, "slots-left", map.slotsLeftOf(job));
        text(reply, "problem", obstacle.isEmpty() ? job.problem() : obstacle);
    }

    private Announcement.Figures figuresOf(String shardId) {
        return context.directory().latest(shardId).map(Announcement::figures).orElse(Announcement.Figures.UNKNOWN);
    }

    private static void text(RespWriter reply, String name, String value) {
        reply.bulk(name);
        reply.bulk(value);
    }

    private static void number(RespWriter reply, String name, long value) {
        reply.bulk(name);
        reply.integer(value);
    }
}
