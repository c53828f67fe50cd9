package dev.ebb.sharding.simulation;

/** What a seed has come across, beside its ambushes. A long run has to see all of it, or it proves less than it seems to. */
enum ClusterSighting {
    MOVE_FROM_SHARD_0,
    MOVE_TO_SHARD_0,
    MOVE_BETWEEN_OTHERS,
    MOVE_FROM_GROUP_OF_ONE,
    MOVE_TO_GROUP_OF_ONE,
    SLOTS_RETURNED,
    ABORT_AFTER_READY,
    JOB_CANCELLED,
    SHARD_ADDED,
    SHARD_REMOVED,
    FLUSH_ON_SOURCE,
    FLUSH_ON_TARGET,
    EARLY_REPLIES,
    COPY_COMPARED,
    WRITERS_THROTTLED,
    CLIENT_REDIRECTED,
    CLUSTER_DOWN,
    LOCK_HANDED_OVER,
    MESSAGE_FROM_OTHER_SHARD,
    USER_CHANGED_THROUGH_OTHER_SHARD,
    EXPIRED_ORDERS_ALL_FOUND
}
