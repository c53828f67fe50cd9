package dev.ebb.tools.sources;

import dev.ebb.aof.recovery.AofLoad;
import dev.ebb.base.time.Budget;
import dev.ebb.rdb.SnapshotTime;
import java.io.IOException;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An AOF, as a server loads it. */
record AofJournal(AofLoad load) implements Journal {
    @Override
    public @Nullable Instant baseTime() {
        return SnapshotTime.read(load.header());
    }

    @Override
    public @Nullable Instant time() {
        return load.time();
    }

    @Override
    public Map<String, String> header() {
        return load.header();
    }

    @Override
    public Map<String, String> state() {
        return Map.of();
    }

    @Override
    public boolean advance(Budget budget) throws IOException {
        return load.advance(budget);
    }

    @Override
    public long loadedBytes() {
        return load.loadedBytes();
    }

    @Override
    public long totalBytes() {
        return load.totalBytes();
    }

    @Override
    public void close() throws IOException {
        load.close();
    }
}
