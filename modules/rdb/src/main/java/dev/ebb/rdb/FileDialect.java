package dev.ebb.rdb;

import dev.ebb.rdb.codec.Dialect;

/** Whose form the server's own files give to hash fields with deadlines: the values of {@code rdb-dialect}. */
enum FileDialect {
    REDIS,
    VALKEY;

    Dialect dialect() {
        return this == VALKEY ? Dialect.VALKEY : Dialect.REDIS;
    }
}
