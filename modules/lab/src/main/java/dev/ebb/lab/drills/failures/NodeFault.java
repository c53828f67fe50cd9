package dev.ebb.lab.drills.failures;

import dev.ebb.lab.rig.Rig;
import dev.ebb.lab.rig.RigNode;
import java.io.IOException;

/** The ways in which a drill makes a leader fail. */
enum NodeFault {
    KILL,
    PAUSE,
    /** It loses its peers, and keeps its clients. */
    CUT_OFF;

    /** A fault that is in force. */
    interface Strike {
        void undo() throws IOException;
    }

    static NodeFault inTurn(int turn) {
        return values()[turn % values().length];
    }

    Strike strike(Rig rig, RigNode victim) throws IOException {
        return switch (this) {
            case KILL -> {
                victim.kill();
                yield victim::restart;
            }
            case PAUSE -> {
                victim.pause();
                yield victim::resume;
            }
            case CUT_OFF -> {
                rig.isolate(victim);
                yield () -> rig.rejoin(victim);
            }
        };
    }
}
