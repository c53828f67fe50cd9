package dev.ebb.tools.sources;

import dev.ebb.base.io.Disk;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.Value;
import dev.ebb.rdb.RdbLoad;
import dev.ebb.server.offline.OfflineStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;

/** One pass over an RDB file, which holds one value in memory at a time. Keys that are past their deadline count too. */
public final class RdbScan {
    private final Map<String, String> header = new HashMap<>();
    private final OfflineStore store;
    private final RdbLoad load;

    /** @param listener is shown each key, which is good only during the call */
    public RdbScan(OfflineStore store, Disk disk, Path file, BiConsumer<Database, Value> listener) throws IOException {
        this.store = store;
        load = new RdbLoad(store.keyspace(), disk, file, RdbLoad.ExpiredKeys.KEEP)
                .onHeader(header::putAll)
                .passingKeysTo(listener);
    }

    /** Reads the whole file. After a failure, the header and the counts are those of its sound part. */
    public void run(String step, Progress progress) throws IOException {
        store.load(load, () -> {
            progress.report(step, load.loadedBytes(), load.totalBytes());
            return false;
        });
    }

    /** Reads no further than it must to know the header. */
    void runThroughHeader() throws IOException {
        store.load(load, () -> !header.isEmpty());
    }

    public Map<String, String> header() {
        return header;
    }

    public long totalBytes() {
        return load.totalBytes();
    }

    public long keys() {
        return load.loadedKeys();
    }
}
