package dev.ebb.sharding.simulation;

import static dev.ebb.consensus.simulation.Referee.check;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.ebb.base.slots.SlotSet;
import dev.ebb.consensus.log.LogEntry;
import dev.ebb.consensus.simulation.SimulatedGroup;
import dev.ebb.server.simulation.Timeline;
import dev.ebb.sharding.map.Line;
import dev.ebb.sharding.map.LineReader;
import dev.ebb.sharding.map.ShardMap;
import dev.ebb.sharding.state.MovePhase;
import dev.ebb.sharding.state.ShardRecord;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads each shard's records from its Raft log at the moment when they commit, so it relies on nothing that a member
 * believes. It checks that no slot ever has two owners.
 */
final class CommittedRecords {
    private static final Pattern RECORD = Pattern.compile("SHARDS\r\n\\$6\r\nRECORD\r\n\\$\\d+\r\n(.*)\r\n");

    /** Slots that a group has owned until a time. */
    private record Loss(SimulatedGroup group, SlotSet slots, long atNanos) {}

    private final Map<SimulatedGroup, List<ShardRecord>> records = new LinkedHashMap<>();
    private final Map<String, SimulatedGroup> groupsById = new HashMap<>();
    private final List<Loss> losses = new ArrayList<>();
    private final Timeline time;
    private final Step.Listener steps;
    private final Set<ClusterSighting> sightings;

    CommittedRecords(SimulatedCluster cluster, Step.Listener steps, Set<ClusterSighting> sightings) {
        this.steps = steps;
        this.sightings = sightings;
        time = cluster.time();
        for (SimulatedGroup group : cluster.groups()) {
            records.put(group, new ArrayList<>());
            StringBuilder batch = new StringBuilder();
            group.onCommit(entry -> read(group, batch, entry));
        }
    }

    @Nullable
    ShardRecord latest(SimulatedGroup group) {
        List<ShardRecord> all = records.get(group);
        return all.isEmpty() ? null : all.get(all.size() - 1);
    }

    boolean has(SimulatedGroup group, ShardRecord record) {
        return records.get(group).contains(record);
    }

    ShardMap map() {
        return requireNonNull(latest(records.keySet().iterator().next())).map();
    }

    SimulatedGroup groupOf(String shardId) {
        return requireNonNull(groupsById.get(shardId));
    }

    SlotSet slotsOf(SimulatedGroup group) {
        ShardRecord record = latest(group);
        return record == null ? SlotSet.NONE : record.slots();
    }

    /** Empty between a release and the target's taking over. */
    Optional<SimulatedGroup> ownerOf(int slot) {
        return records.keySet().stream()
                .filter(group -> slotsOf(group).contains(slot))
                .findAny();
    }

    boolean hasOwnedSince(SimulatedGroup group, int slot, long sinceNanos) {
        return slotsOf(group).contains(slot)
                || losses.stream()
                        .anyMatch(
                                loss -> loss.group == group && loss.atNanos >= sinceNanos && loss.slots.contains(slot));
    }

    /** A batch counts only once its last entry has committed. One that a new term interrupts never does. */
    private void read(SimulatedGroup group, StringBuilder batch, LogEntry entry) {
        if (entry.sequence() == 1) {
            batch.setLength(0);
        }
        batch.append(ISO_8859_1.decode(entry.effects()));
        if (entry.hasMore()) {
            return;
        }
        if (batch.indexOf("RECORD") >= 0) {
            RECORD.matcher(batch)
                    .results()
                    .forEach(found -> take(group, ShardRecord.read(new LineReader(found.group(1)))));
        }
        batch.setLength(0);
    }

    private void take(SimulatedGroup group, ShardRecord record) {
        time.note(group.machines(), () -> "COMMITS " + Line.of(record));
        for (SimulatedGroup other : records.keySet()) {
            check(
                    other == group || !slotsOf(other).overlaps(record.slots()),
                    () -> "ownership: " + group.machines() + " and " + other.machines() + " both own "
                            + slotsOf(other).within(record.slots()));
        }
        ShardRecord before = latest(group);
        SlotSet gained = record.slots().without(slotsOf(group));
        if (losses.stream().anyMatch(loss -> loss.group == group && loss.slots.overlaps(gained))) {
            sightings.add(ClusterSighting.SLOTS_RETURNED);
        }
        if (before != null && before.phase() == MovePhase.READY && record.phase() == MovePhase.ABORTED) {
            sightings.add(ClusterSighting.ABORT_AFTER_READY);
        }
        losses.add(new Loss(group, slotsOf(group).without(record.slots()), time.nanos()));
        records.get(group).add(record);
        groupsById.put(record.id(), group);
        Step.between(before, record, true, steps);
    }
}
