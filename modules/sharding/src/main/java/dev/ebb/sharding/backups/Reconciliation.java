package dev.ebb.sharding.backups;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.slots.SlotSet;
import dev.ebb.consensus.setup.PeerAddress;
import dev.ebb.sharding.map.Move;
import dev.ebb.sharding.map.Shard;
import dev.ebb.sharding.map.ShardMap;
import dev.ebb.sharding.state.MovePhase;
import dev.ebb.sharding.state.ShardRecord;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Works out the record with which a restored shard goes on, from its backup's and from those of the other shards.
 *
 * <p>The shard has forgotten the moves since its backup, so for once the map decides. That is shard 0's or, if shard 0 has
 * been restored too, the latest that any shard has logged. The shard keeps a slot only if that map gives it the slot and the
 * backup has its keys. So no slot gets two owners, and none is served empty.
 *
 * <p>The map does not know the outcome of its running move. The source decides that, as always: a restored source releases
 * the slots if the target has their keys, and a restored target waits for its source.
 */
final class Reconciliation {
    private final ShardRecord backup;
    private final Map<String, RecordReport> reports;
    private final ShardMap map;

    /** @param answers by the shards' ids */
    Reconciliation(ShardRecord backup, Map<String, RecordReport> answers) {
        this.backup = backup;
        reports = new HashMap<>(answers);
        reports.put(backup.id(), new RecordReport(true, backup));
        map = Collections.max(
                reports.values().stream().map(report -> report.record().map()).toList(),
                Comparator.comparingLong(ShardMap::epoch));
    }

    /** The map with the highest epoch, among the backup's and those that the other shards have reported. */
    ShardMap map() {
        return map;
    }

    /** Why a group with these members cannot go on as the shard yet. */
    Optional<String> obstacle(List<PeerAddress> members) {
        Optional<Shard> mapped = map.find(backup.id());
        if (mapped.isPresent() && Collections.disjoint(mapped.get().members(), members)) {
            return Optional.of("the cluster has this shard at " + mapped.get().members()
                    + ", and a shard can be restored only at its own addresses");
        }
        List<Long> silent = map.shards().stream()
                .filter(shard -> isNeeded(shard.id()) && !reports.containsKey(shard.id()))
                .map(Shard::number)
                .toList();
        if (!silent.isEmpty()) {
            return Optional.of("it has no answer from the shards " + silent);
        }
        if (reports.values().stream().anyMatch(report -> report.record().isAheadOf(map))) {
            return Optional.of("a shard has had a part in a move that no map has");
        }
        Move move = map.move();
        if (move != null
                && move.target().equals(backup.id())
                && reportOf(move.source()).isRestored()) {
            return Optional.of("the source of move " + move.number() + " has yet to decide it");
        }
        return Optional.empty();
    }

    /** There must be no {@link #obstacle}. */
    ShardRecord record() {
        SlotSet given = map.slotsOf(backup.id());
        ShardRecord next = backup.withMap(map).withSlots(given);
        Move running = map.move();
        Move last = backup.move();
        if (running != null && running.involves(backup.id())) {
            next = next.entering(outcomeOf(running), running);
        } else if (last != null && (backup.phase().isIncoming() || backup.phase() == MovePhase.EXPORTING)) {
            next = next.entering(MovePhase.ABORTED, last);
        }
        return next.withSlots(next.slots().within(backup.completeSlots()));
    }

    private boolean isNeeded(String shardId) {
        RecordReport keeper = reports.get(map.keeper().id());
        Move move = map.move();
        return keeper == null
                || keeper.isRestored()
                || (move != null && move.involves(backup.id()) && move.involves(shardId));
    }

    private MovePhase outcomeOf(Move move) {
        MovePhase ofSource = reportOf(move.source()).record().phaseIn(move);
        MovePhase ofTarget = reportOf(move.target()).record().phaseIn(move);
        if (move.target().equals(backup.id())) {
            return ofSource == MovePhase.RELEASED ? MovePhase.OWNED : MovePhase.ABORTED;
        }
        boolean hasArrived = ofTarget == MovePhase.READY || ofTarget == MovePhase.OWNED;
        return ofSource == MovePhase.RELEASED || (hasArrived && ofSource != MovePhase.ABORTED)
                ? MovePhase.RELEASED
                : MovePhase.ABORTED;
    }

    private RecordReport reportOf(String shardId) {
        return requireNonNull(reports.get(shardId));
    }
}
