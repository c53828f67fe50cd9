package dev.ebb.lab.drills;

import dev.ebb.lab.drill.Drill;
import dev.ebb.lab.drills.eviction.EvictionDrill;
import dev.ebb.lab.drills.expiry.ExpiryStormDrill;
import dev.ebb.lab.drills.expiry.StaleReadDrill;
import dev.ebb.lab.drills.failures.LockFailoverDrill;
import dev.ebb.lab.drills.failures.RecoveryDrill;
import dev.ebb.lab.drills.failures.ReshardDrill;
import dev.ebb.lab.drills.failures.WriteLossDrill;
import dev.ebb.lab.drills.locks.LockRecipesDrill;
import java.util.List;

/** Every drill, in the order that they are listed. */
public final class Drills {
    private Drills() {}

    public static List<Drill> all() {
        return List.of(
                new StaleReadDrill(),
                new LockFailoverDrill(),
                new LockRecipesDrill(),
                new WriteLossDrill(),
                new ReshardDrill(),
                new RecoveryDrill(),
                new ExpiryStormDrill(),
                new EvictionDrill());
    }
}
