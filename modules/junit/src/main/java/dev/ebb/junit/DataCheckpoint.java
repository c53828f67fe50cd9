package dev.ebb.junit;

import dev.ebb.client.Client;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The keys and the clock of some servers at one moment, to which the servers can be taken back while they run. */
final class DataCheckpoint {
    private final Topology topology;
    private final long clockOffsetMs;

    /** One for each of the topology's groups. */
    private final List<KeyCopies> copies = new ArrayList<>();

    private DataCheckpoint(Topology topology) {
        this.topology = topology;
        clockOffsetMs = topology.clockOffsetMs();
    }

    static DataCheckpoint of(Topology topology) throws IOException {
        DataCheckpoint checkpoint = new DataCheckpoint(topology);
        for (List<NodeSlot> group : topology.groups()) {
            try (Client primary = topology.connect(topology.primaryOf(group))) {
                checkpoint.copies.add(KeyCopies.read(primary));
            }
        }
        return checkpoint;
    }

    /** Returns false, and may be only partly done, if going back could break a reader of a stream. */
    boolean restore() throws IOException {
        boolean hasClockMoved = topology.clockOffsetMs() != clockOffsetMs;
        topology.rewindClockTo(clockOffsetMs);
        for (int group = 0; group < copies.size(); group++) {
            KeyCopies wanted = copies.get(group);
            try (Client primary =
                    topology.connect(topology.primaryOf(topology.groups().get(group)))) {
                KeyCopies present = KeyCopies.read(primary);
                // A listener stops for good when its consumer group vanishes. One that has read an entry with an id
                // from the future skips all entries until then.
                if (present.hasConsumedGroupsBeyond(wanted) || (hasClockMoved && present.hasStreamsUnlike(wanted))) {
                    return false;
                }
                wanted.replace(present, primary);
            }
        }
        topology.awaitReplication();
        return true;
    }
}
