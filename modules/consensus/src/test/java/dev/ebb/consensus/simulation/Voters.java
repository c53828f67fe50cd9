package dev.ebb.consensus.simulation;

import dev.ebb.consensus.setup.PeerAddress;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A list of members, as Raft's log holds it.
 *
 * @param previous the list that it replaces, while both must agree; or else empty
 * @param index of its entry
 */
record Voters(List<PeerAddress> current, List<PeerAddress> previous, long index) {
    static final Voters NONE = new Voters(List.of(), List.of(), -1);

    boolean isJoint() {
        return !previous.isEmpty();
    }

    List<PeerAddress> all() {
        return Stream.concat(current.stream(), previous.stream()).distinct().toList();
    }

    boolean hasMajority(Predicate<PeerAddress> agrees) {
        return hasMajority(current, agrees) && (!isJoint() || hasMajority(previous, agrees));
    }

    private static boolean hasMajority(List<PeerAddress> members, Predicate<PeerAddress> agrees) {
        int agreeing = 0;
        for (PeerAddress member : members) {
            agreeing += agrees.test(member) ? 1 : 0;
        }
        return agreeing > members.size() / 2;
    }
}
