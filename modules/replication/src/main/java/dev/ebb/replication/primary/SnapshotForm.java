package dev.ebb.replication.primary;

import dev.ebb.rdb.codec.Dialect;

/** The file that a replica can read, as its handshake tells. */
public enum SnapshotForm {
    REDIS,
    /** Valkey writes the deadlines of hash fields in a format of its own. */
    VALKEY,
    /** Redis's file in an LZ4 frame. */
    EBB;

    Dialect dialect() {
        return this == VALKEY ? Dialect.VALKEY : Dialect.REDIS;
    }
}
