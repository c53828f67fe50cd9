package dev.ebb.sharding.backups;

import dev.ebb.sharding.map.Line;
import dev.ebb.sharding.map.LineReader;
import dev.ebb.sharding.state.ShardRecord;

/**
 * What a shard tells one that has been restored.
 *
 * @param record has committed
 * @param isRestored whether that is itself the record of a backup, and so may be out of date
 */
record RecordReport(boolean isRestored, ShardRecord record) implements Line.Part {
    static RecordReport read(LineReader line) {
        return new RecordReport(line.flag(), ShardRecord.read(line));
    }

    @Override
    public void writeTo(Line line) {
        line.add(isRestored).add(record);
    }
}
