package dev.ebb.server.simulation;

/** What a range of seeds must have come across for its passing to mean something. */
enum Sighting {
    FULL_SYNC,
    PARTIAL_SYNC,
    PARTIAL_SYNC_REFUSED,
    PROMOTION,
    CHAINED_REPLICA,
    LINK_CUT,
    LINK_STALLED,
    CLEAN_RESTART,
    KILL,
    POWER_CUT,
    CRASH_BETWEEN_DISK_CALLS,
    CRASH_IN_REWRITE,
    CRASH_IN_SAVE,
    CRASH_IN_LOAD,
    NAME_UNDONE,
    TAIL_ZEROED,
    TORN_TAIL_CUT,
    UNSAFE_WRITES_LOST,
    ACKNOWLEDGED_UNDER_ALWAYS,
    EXPIRY,
    EVICTION,
    SAME_POSITION_COMPARED,
    REPLICA_CONVERGED
}
