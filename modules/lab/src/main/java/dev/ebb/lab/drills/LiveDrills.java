package dev.ebb.lab.drills;

import dev.ebb.lab.drills.expiry.LiveStaleRead;
import dev.ebb.lab.drills.failures.LiveLockFailover;
import dev.ebb.lab.drills.failures.LiveReshard;
import dev.ebb.lab.drills.failures.LiveWriteLoss;
import dev.ebb.lab.live.LiveDrill;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The drills that can run on an existing deployment, and why each of the others cannot. */
public final class LiveDrills {
    private static final Map<String, String> OBSTACLES = Map.of(
            "lock-recipes", "it shows mistakes in a client's recipe, and has to fill its server's memory for one",
            "recovery",
                    "it kills its servers and damages their files. To rehearse on a copy of yours, use --from FOLDER",
            "expiry-storm", "it sets the expiry strategy, and floods the server with keys",
            "eviction", "it sets maxmemory and the eviction policy, and would evict your keys");

    private LiveDrills() {}

    public static List<LiveDrill> all() {
        return List.of(
                new LiveDrill("stale-read", LiveStaleRead.variants()),
                new LiveDrill("lock-failover", LiveLockFailover.variants()),
                new LiveDrill("write-loss", LiveWriteLoss.variants()),
                new LiveDrill("reshard", LiveReshard.variants()));
    }

    /** Why a drill needs servers of its own. Empty for any other name. */
    public static Optional<String> obstacleTo(String drill) {
        return Optional.ofNullable(OBSTACLES.get(drill));
    }
}
