package dev.ebb.lab.discovery;

import java.util.Optional;

/** One way in which clients find their primaries. */
interface PrimarySearch {
    /** Asks again. Empty if no primary is to be found at the moment, in which case the last topology stands. */
    Optional<NodeMap> look();

    /** For the operator, as in "through Sentinel". */
    String method();

    /** Whether a node other than the chosen one said at the last look that it is the primary. */
    default boolean seesRivalPrimary() {
        return false;
    }
}
