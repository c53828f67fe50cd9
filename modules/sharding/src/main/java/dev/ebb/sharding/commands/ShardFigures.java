package dev.ebb.sharding.commands;

import dev.ebb.base.stats.Report;
import dev.ebb.sharding.context.ShardContext;
import dev.ebb.sharding.directory.Directory;
import dev.ebb.sharding.directory.ExportProgress;
import dev.ebb.sharding.map.Job;
import dev.ebb.sharding.map.Move;
import dev.ebb.sharding.map.ShardMap;
import dev.ebb.sharding.state.ShardRecord;

/** INFO's fields on this node's shard, and on the cluster's running move. A group that is in no cluster has none. */
public record ShardFigures(ShardContext context) {
    public void report(Report report) {
        ShardRecord record = context.state().settled();
        if (record == null) {
            return;
        }
        ShardMap map = record.map();
        Directory directory = context.directory();
        report.field("shard_number", map.numberOf(record.id()))
                .field("shard_slots", record.slots().size())
                .field("shard_keys", context.table().sizeOf(record.slots()))
                .field("shard_map_epoch", map.epoch())
                .field("shards_known", map.shards().size())
                .field(
                        "shards_down",
                        map.shards().stream()
                                .filter(shard -> directory.isDown(shard.id()))
                                .count());
        Job job = map.job();
        report.flag("shard_job_running", job != null && job.isRunning())
                .flag("shard_job_failed", job != null && job.state() == Job.State.FAILED)
                .field("shard_job_slots_left", job != null && job.isRunning() ? map.slotsLeftOf(job) : 0);
        Move move = map.move();
        ExportProgress progress = move == null ? ExportProgress.NONE : directory.progressOf(move);
        report.field(
                        "shard_move_phase",
                        move == null ? "none" : progress.stage().word())
                .field("shard_move_from", move == null ? -1 : map.numberOf(move.source()))
                .field("shard_move_to", move == null ? -1 : map.numberOf(move.target()))
                .field("shard_move_slots", move == null ? 0 : move.slots().size())
                .field("shard_move_keys", progress.keysToSend())
                .field("shard_move_keys_sent", progress.keysSent());
        context.tally().report(report);
    }
}
