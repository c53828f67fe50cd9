package dev.ebb.lab.drills.failures;

import dev.ebb.lab.cluster.Loopback;
import dev.ebb.lab.drill.DrillSettings;
import dev.ebb.lab.history.Event;
import dev.ebb.lab.rig.Rig;
import dev.ebb.lab.rig.RigNode;
import java.io.IOException;

/** A primary with one replica behind a slow link, and the node that clients currently treat as the primary. */
final class ReplicatedPair {
    static final String WAIT_CAVEAT =
            "WAIT confirms that a replica has a write in memory, so a power cut of all nodes can still lose it";

    final RigNode old;
    final RigNode heir;

    private final Rig rig;
    private volatile RigNode primary;

    /** Starts them. */
    ReplicatedPair(Rig rig, DrillSettings settings) throws IOException {
        this.rig = rig;
        old = rig.node(1).with("--save", "");
        heir = rig.node(2).with("--save", "").replicaOf(old);
        primary = old;
        rig.start(old, heir);
        rig.awaitReplicas(old, 1);
        rig.delay(old, settings.delay());
    }

    RigNode primary() {
        return primary;
    }

    void promoteHeir() throws IOException {
        rig.promote(heir);
        primary = heir;
    }

    /** The old primary comes back, and gives up its own history for the new one's. */
    void rejoin() throws IOException {
        rig.rejoin(old);
        old.call("REPLICAOF", Loopback.HOST, Integer.toString(heir.linkPort()));
    }

    void handOver() throws IOException {
        long startUs = rig.recorder().nowUs();
        old.call("FAILOVER");
        Rig.await("the replica to take over", () -> heir.says("role", "master"));
        primary = heir;
        rig.recorder().addSince(startUs, old.name(), Event.Kind.FAULT, "handing over", Event.NONE);
    }
}
