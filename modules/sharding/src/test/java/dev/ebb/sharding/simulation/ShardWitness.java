package dev.ebb.sharding.simulation;

import static dev.ebb.consensus.simulation.Referee.check;
import static dev.ebb.sharding.simulation.SimulatedCluster.context;
import static java.util.Objects.requireNonNull;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.slots.HashSlots;
import dev.ebb.base.slots.SlotSet;
import dev.ebb.consensus.simulation.GroupMachine;
import dev.ebb.consensus.simulation.SimulatedGroup;
import dev.ebb.keyspace.ChangeListener;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.sharding.context.ShardContext;
import dev.ebb.sharding.directory.ShardView;
import dev.ebb.sharding.map.Move;
import dev.ebb.sharding.state.MovePhase;
import dev.ebb.sharding.state.ShardRecord;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Looks at one process after each of its turns: at its records, its directory, and the keys that it deletes by itself. */
final class ShardWitness implements ChangeListener {
    /** What the witnesses of one seed share. */
    record Shared(
            CommittedRecords committed,
            Copies copies,
            Step.Listener steps,
            Consumer<SlotSet> onFlush,
            Set<ClusterSighting> sightings) {}

    private final Shared shared;
    private final SimulatedGroup group;
    private final GroupMachine machine;
    private final ShardContext node;
    private @Nullable ShardRecord current;
    private @Nullable ShardRecord settled;
    private List<ShardView> directory = List.of();
    private boolean wasLeading;
    private boolean wasHolding;

    /** It is kept for the turn's end, as a command would swallow it. */
    private @Nullable String failure;

    ShardWitness(Shared shared, SimulatedGroup group, GroupMachine machine) {
        this.shared = shared;
        this.group = group;
        this.machine = machine;
        node = context(machine);
        node.keyspace().listen(this);
    }

    boolean watches(ShardContext other) {
        return node == other;
    }

    void look() {
        check(failure == null, () -> failure);
        followCurrent();
        checkSettled();
        checkDirectory();
        boolean isHolding = !node.state().held().isEmpty();
        if (isHolding && !wasHolding) {
            shared.steps.reached(Step.HELD, requireNonNull(current.move()));
        }
        wasHolding = isHolding;
        if (!node.state().throttled().isEmpty()) {
            shared.sightings.add(ClusterSighting.WRITERS_THROTTLED);
        }
    }

    @Override
    public void changed(Database database, Slice key, KeyEvent event) {
        if (!event.isByServer() || node.keyspace().rules().isApplying()) {
            return;
        }
        ShardRecord record = node.state().current();
        int slot = HashSlots.of(key);
        if (record == null
                || !record.slots().contains(slot)
                || node.state().held().contains(slot)) {
            failure = "expiry: " + machine + " does not serve " + key + ", which it has " + event.name();
        }
    }

    @Override
    public void flushing(Database database) {
        ShardRecord record = node.state().current();
        if (record == null || database.index() != 0 || node.keyspace().rules().isReplica()) {
            return;
        }
        followCurrent();
        shared.onFlush.accept(record.slots());
        if (record.phase() == MovePhase.EXPORTING) {
            shared.sightings.add(ClusterSighting.FLUSH_ON_SOURCE);
        } else if (record.phase().isIncoming()) {
            shared.sightings.add(ClusterSighting.FLUSH_ON_TARGET);
        }
    }

    private void followCurrent() {
        ShardRecord before = current;
        boolean hasLed = wasLeading;
        current = node.state().current();
        wasLeading = machine.leads();
        if (!wasLeading || current == null || (hasLed && current == before)) {
            return;
        }
        if (current.phase() == MovePhase.READY) {
            shared.copies.noteReady(current.move(), node.keyspace());
        }
        if (hasLed) {
            Step.between(before, current, false, this::noteEntered);
        }
    }

    private void noteEntered(Step step, Move move) {
        if (step.change() == Step.Change.RELEASED) {
            shared.copies.noteReleased(move, node.keyspace());
        }
        shared.steps.reached(step, move);
    }

    private void checkSettled() {
        ShardRecord now = node.state().settled();
        check(
                now == settled || shared.committed.has(group, now),
                () -> "ownership: " + machine + " acts on a record that has not committed: " + now);
        settled = now;
    }

    private void checkDirectory() {
        List<ShardView> now = node.directory().shards();
        if (now == directory || now.isEmpty()) {
            return;
        }
        directory = now;
        SlotSet covered = now.stream().map(ShardView::slots).reduce(SlotSet.NONE, SlotSet::with);
        int count = now.stream().mapToInt(shard -> shard.slots().size()).sum();
        check(
                covered.equals(SlotSet.ALL) && count == HashSlots.COUNT,
                () -> "directory: that of " + machine + " has a hole or an overlap: " + now);
    }
}
