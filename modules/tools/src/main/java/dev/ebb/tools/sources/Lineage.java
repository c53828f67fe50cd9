package dev.ebb.tools.sources;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.slots.HashSlots;
import dev.ebb.base.slots.SlotSet;
import dev.ebb.consensus.storage.LogPosition;
import dev.ebb.rdb.SavedPosition;
import dev.ebb.rdb.SnapshotTime;
import dev.ebb.server.offline.OfflineStore;
import dev.ebb.sharding.backups.OfflineShard;
import dev.ebb.sharding.state.ShardRecord;
import java.io.IOException;
import java.time.Instant;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Whose data a node's files hold, and how far ahead they are.
 *
 * @param history is equal for copies of the same data: it names their shard, their group or their replication stream
 * @param ownedSlots null if the files don't say
 * @param term orders the copies of one history, and where it is equal, {@code position} does
 */
record Lineage(Source source, String history, @Nullable SlotSet ownedSlots, long term, long position) {
    static final Comparator<Lineage> BY_PROGRESS =
            Comparator.comparingLong(Lineage::term).thenComparingLong(Lineage::position);

    /** It reads only the header of an RDB file, but all of a log. */
    static Lineage of(Source source, StopPoint stop, Progress progress) throws IOException {
        Optional<RedisClusterNode> node = RedisClusterNode.in(source.folder());
        if (node.isPresent() && source.format() != Source.Format.CONSENSUS) {
            return new Lineage(
                    source,
                    node.get().primaryId(),
                    node.get().slots(),
                    node.get().isPrimary() ? 1 : 0,
                    0);
        }
        try (OfflineStore store = new OfflineStore(source.disk())) {
            OfflineShard shard = new OfflineShard(store);
            if (source.format() == Source.Format.RDB) {
                Map<String, String> header = headerOf(source, store);
                shard.state().readFrom(header);
                return ofHeader(source, header, shard.record());
            }
            Replay replay = Replay.upTo(stop, source, store, shard, progress);
            return source.format() == Source.Format.AOF
                    ? ofHeader(source, replay.header(), null)
                    : ofMember(source, shard.record());
        }
    }

    /** Those that it owns, or if the files don't say, those in which it has keys. */
    SlotSet slots(StopPoint stop, Progress progress) throws IOException {
        if (ownedSlots != null) {
            return ownedSlots;
        }
        BitSet used = new BitSet();
        new FileKeys(source, stop).forEachKey((database, value) -> used.set(HashSlots.of(value.key())), progress);
        return SlotSet.matching(used::get);
    }

    private static Lineage ofMember(Source source, @Nullable ShardRecord shard) throws IOException {
        LogPosition end = requireNonNull(source.audit().end());
        return shard == null
                ? new Lineage(source, "group", SlotSet.ALL, end.term(), end.index())
                : new Lineage(source, shard.id(), shard.slots(), end.term(), end.index());
    }

    private static Lineage ofHeader(Source source, Map<String, String> header, @Nullable ShardRecord shard) {
        if (shard != null) {
            Instant time = SnapshotTime.read(header);
            return new Lineage(source, shard.id(), shard.slots(), 0, time == null ? 0 : time.toEpochMilli());
        }
        SavedPosition position = SavedPosition.read(header);
        return position == null
                ? new Lineage(source, source.path().toString(), null, 0, 0)
                : new Lineage(source, position.id(), null, 0, position.offset());
    }

    private static Map<String, String> headerOf(Source rdb, OfflineStore store) throws IOException {
        RdbScan scan = new RdbScan(store, rdb.disk(), rdb.entry(), (database, value) -> {});
        scan.runThroughHeader();
        return scan.header();
    }
}
