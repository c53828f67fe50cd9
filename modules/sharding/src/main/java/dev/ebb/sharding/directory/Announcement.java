package dev.ebb.sharding.directory;

import dev.ebb.base.slots.SlotSet;
import dev.ebb.consensus.setup.PeerAddress;
import dev.ebb.sharding.map.Line;
import dev.ebb.sharding.map.LineReader;
import java.util.List;

/**
 * What a leader says of its own shard, first-hand. Its slots and epochs have committed.
 *
 * @param revision of the shard's record, which orders the announcements of one term
 * @param live the members that answer the leader, itself included
 * @param epoch see {@link ShardRecord#epoch}
 * @param usersDigest of the leader's users, committed or not. It only tells other shards when to ask for shard 0's.
 */
public record Announcement(
        String shardId,
        long term,
        long revision,
        PeerAddress leader,
        List<PeerAddress> members,
        List<PeerAddress> live,
        SlotSet slots,
        long epoch,
        long mapEpoch,
        String usersDigest,
        Figures figures)
        implements Line.Part {
    /** For operators. Nothing is decided by them. */
    public record Figures(long keys, long memoryBytes, long appliedIndex, ExportProgress export) implements Line.Part {
        public static final Figures UNKNOWN = new Figures(0, 0, 0, ExportProgress.NONE);

        static Figures read(LineReader line) {
            return new Figures(line.number(), line.number(), line.number(), ExportProgress.read(line));
        }

        @Override
        public void writeTo(Line line) {
            line.add(keys).add(memoryBytes).add(appliedIndex).add(export);
        }
    }

    public static Announcement read(LineReader line) {
        return new Announcement(
                line.text(),
                line.number(),
                line.number(),
                line.address(),
                line.list(LineReader::address),
                line.list(LineReader::address),
                line.slots(),
                line.number(),
                line.number(),
                line.text(),
                Figures.read(line));
    }

    @Override
    public void writeTo(Line line) {
        line.add(shardId).add(term).add(revision).add(leader.toString());
        line.addTexts(members).addTexts(live);
        line.add(slots).add(epoch).add(mapEpoch).add(usersDigest).add(figures);
    }

    boolean isOlderThan(Announcement other) {
        return term < other.term || (term == other.term && revision < other.revision);
    }

    /** Whether the two send every client to the same place. */
    public boolean routesLike(Announcement other) {
        return leader.equals(other.leader)
                && members.equals(other.members)
                && epoch == other.epoch
                && slots.equals(other.slots);
    }
}
