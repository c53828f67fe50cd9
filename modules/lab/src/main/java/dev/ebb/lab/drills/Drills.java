package dev.ebb.lab.drills;

import dev.ebb.lab.drill.Drill;
import dev.ebb.lab.drills.failures.LockFailoverDrill;
import dev.ebb.lab.drills.failures.RecoveryDrill;
import dev.ebb.lab.drills.failures.WriteLossDrill;
import java.util.List;

/** Every drill, in the order that they are listed. */
public final class Drills {
    private Drills() {}

    public static List<Drill> all() {
        return List.of(new LockFailoverDrill(), new WriteLossDrill(), new RecoveryDrill());
    }
}
