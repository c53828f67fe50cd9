package dev.ebb.replication.primary;

import dev.ebb.rdb.codec.Dialect;

/** The file that a replica can read, as its handshake tells. */
public enum SnapshotForm {
    REDIS,
    /** It has its own way to write field deadlines. */
    VALKEY,
    /** Redis's file in an LZ4 frame. */
    EBB;

    Dialect dialect() {
        return this == VALKEY ? Dialect.VALKEY : Dialect.REDIS;
    }
}
