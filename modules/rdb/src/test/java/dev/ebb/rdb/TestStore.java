package dev.ebb.rdb;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.io.ManualWorker;
import dev.ebb.base.io.MemoryDisk;
import dev.ebb.base.settings.Thresholds;
import dev.ebb.base.stats.Section;
import dev.ebb.keyspace.TestKeyspace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A keyspace with its RDB file on a disk in memory, and a worker that the test drives. */
final class TestStore implements AutoCloseable {
    static final Path FILE = Path.of("dump.rdb");

    final TestKeyspace data;
    final ManualWorker worker = new ManualWorker();
    final MemoryDisk disk;
    final Snapshots snapshots;
    final RdbStore store;
    final Loader loader;
    final Map<String, String> header = new HashMap<>();

    TestStore() {
        this(new MemoryDisk());
    }

    TestStore(MemoryDisk disk) {
        this(disk, Thresholds.USUAL);
    }

    TestStore(MemoryDisk disk, Thresholds thresholds) {
        data = new TestKeyspace(1, thresholds);
        this.disk = disk;
        snapshots = new Snapshots(data.keyspace, disk, worker, data.directives);
        store = new RdbStore(data.keyspace, disk, snapshots, data.directives, data.statistics);
        loader = new Loader(data.keyspace, data.statistics);
    }

    /** What a replica that starts on this disk holds. */
    static Map<String, String> contentsOf(MemoryDisk disk) throws IOException {
        try (TestStore restarted = new TestStore(disk)) {
            restarted.data.keyspace.rules().setReplica(true);
            restarted.load();
            return restarted.data.strings();
        }
    }

    void turn() {
        snapshots.run();
        worker.runOne();
    }

    void finishSnapshots() {
        while (snapshots.isBusy()) {
            turn();
        }
    }

    void save() throws IOException {
        List<IOException> outcomes = new ArrayList<>();
        store.save(outcomes::add);
        finishSnapshots();
        rethrow(outcomes);
    }

    void load() throws IOException {
        List<IOException> outcomes = new ArrayList<>();
        store.load(loader, header::putAll, outcomes::add);
        TestKeyspace.finish(loader);
        rethrow(outcomes);
    }

    void load(byte[] file) throws IOException {
        disk.put(FILE, file);
        load();
    }

    String info(String field) {
        return data.info(Section.PERSISTENCE, field);
    }

    @Override
    public void close() {
        data.close();
    }

    private static void rethrow(List<IOException> outcomes) throws IOException {
        assertThat(outcomes).hasSize(1);
        if (outcomes.get(0) != null) {
            throw outcomes.get(0);
        }
    }
}
