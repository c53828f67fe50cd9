package dev.ebb.server.replication;

import dev.ebb.aof.Aof;
import dev.ebb.replication.setup.LocalLog;

/** The AOF as replication uses it. */
public record AofLog(Aof aof) implements LocalLog {
    @Override
    public long syncedOffset() {
        return aof.syncedOffset();
    }

    @Override
    public void restart() {
        aof.restart();
    }

    @Override
    public void amendHeader(String field, String value) {
        aof.amendHeader(field, value);
    }
}
