package dev.ebb.sharding.simulation;

import static dev.ebb.consensus.simulation.Referee.check;
import static dev.ebb.sharding.simulation.SimulatedCluster.slotOf;

import dev.ebb.base.slots.SlotSet;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.server.simulation.Data;
import dev.ebb.sharding.map.Move;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Checks that what a move's target holds while it is ready is what the source held when it released the slots. */
final class Copies {
    private final Map<Move, Data> released = new HashMap<>();
    private final Map<Move, List<Data>> ready = new HashMap<>();
    private final Set<ClusterSighting> sightings;

    Copies(Set<ClusterSighting> sightings) {
        this.sightings = sightings;
    }

    void noteReady(Move move, Keyspace target) {
        ready.computeIfAbsent(move, first -> new ArrayList<>()).add(read(target, move.slots()));
        compare(move);
    }

    void noteReleased(Move move, Keyspace source) {
        released.put(move, read(source, move.slots()));
        compare(move);
    }

    private void compare(Move move) {
        Data original = released.get(move);
        if (original == null) {
            return;
        }
        for (Data copy : ready.getOrDefault(move, List.of())) {
            check(
                    copy.equals(original),
                    () -> "copy: the target of move " + move.number() + " differs from the source in "
                            + copy.contrast(original));
            sightings.add(ClusterSighting.COPY_COMPARED);
        }
    }

    private static Data read(Keyspace keyspace, SlotSet slots) {
        Map<String, Data.Item> items = new HashMap<>(Data.of(keyspace).items());
        items.keySet().removeIf(name -> !name.startsWith("0/") || !slots.contains(slotOf(name.substring(2))));
        return new Data(items);
    }
}
