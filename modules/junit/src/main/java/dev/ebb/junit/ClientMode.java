package dev.ebb.junit;

/** The mode in which a Redis client reaches the nodes of an {@link EmbeddedEbb}. */
enum ClientMode {
    /** It connects to the primary's address. */
    STANDALONE,

    /** It asks the members of a consensus group for their leader, as it would ask Sentinels. */
    SENTINEL,

    /** It sends each key to its shard, as in Redis Cluster. */
    CLUSTER
}
