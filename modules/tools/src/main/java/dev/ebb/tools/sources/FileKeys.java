package dev.ebb.tools.sources;

import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.Value;
import dev.ebb.server.offline.OfflineStore;
import dev.ebb.sharding.backups.OfflineShard;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Optional;

/**
 * The keys in a server's files, as of some point. An RDB file is streamed, so only one value is in memory at a time. A
 * log may change any key again, so it is loaded whole first. Of a shard's files, only the keys that it owns count.
 */
public record FileKeys(Source source, StopPoint stop) implements DataSet {
    private static final int KEYS_PER_SCAN = 1000;

    @Override
    public String name() {
        return source.path().toString();
    }

    @Override
    public void forEachKey(KeyVisitor visitor, Progress progress) throws IOException {
        try (OfflineStore store = new OfflineStore(source.disk())) {
            if (source.format() == Source.Format.RDB) {
                stream(store, visitor, progress);
            } else {
                replay(store, visitor, progress);
            }
            store.keyspace().libraries().sources().forEach(visitor::visitLibrary);
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    private void stream(OfflineStore store, KeyVisitor visitor, Progress progress) throws IOException {
        RdbScan scan =
                new RdbScan(store, source.disk(), source.entry(), (database, value) -> show(visitor, database, value));
        scan.run("Reading " + name(), progress);
    }

    private void replay(OfflineStore store, KeyVisitor visitor, Progress progress) throws IOException {
        OfflineShard shard = new OfflineShard(store);
        Replay replay = Replay.upTo(stop, source, store, shard, progress);
        Optional.ofNullable(replay.dataTime()).ifPresent(visitor::visitDataTime);
        String whyIncomplete = replay.whyIncomplete();
        if (whyIncomplete != null) {
            progress.warn(whyIncomplete + ". Later writes may be missing");
        }
        shard.dropHiddenKeys();
        for (Database database : store.keyspace().databases()) {
            long cursor = 0;
            do {
                cursor = database.scan(cursor, KEYS_PER_SCAN, value -> show(visitor, database, value));
            } while (cursor != 0);
        }
    }

    /** Loads and scans take no visitor that throws, so a failure passes through them unchecked. */
    private static void show(KeyVisitor visitor, Database database, Value value) {
        try {
            if (visitor.wants(database.index(), value.key())) {
                visitor.visit(database.index(), value);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
