package dev.ebb.replication.replica;

/** What has become of asking a replica, with PSYNC FAILOVER, to be this server's primary. */
public enum Takeover {
    UNASKED,
    /** Every new link asks, until one gets an answer. */
    ASKED,
    ACCEPTED,
    REFUSED
}
