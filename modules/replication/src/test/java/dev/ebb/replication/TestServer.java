package dev.ebb.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.io.ManualWorker;
import dev.ebb.base.io.MemoryDisk;
import dev.ebb.base.stats.Section;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.TestKeyspace;
import dev.ebb.keyspace.effects.EffectStream;
import dev.ebb.rdb.Loader;
import dev.ebb.rdb.RdbStore;
import dev.ebb.rdb.Snapshots;
import dev.ebb.replication.link.Address;
import dev.ebb.replication.link.Dialer;
import dev.ebb.replication.primary.BufferLimit;
import dev.ebb.replication.replica.LinkState;
import dev.ebb.replication.replica.UpstreamContext;
import dev.ebb.replication.setup.ReplicationSettings;
import dev.ebb.replication.setup.SyncFiles;
import dev.ebb.resp.Request;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** A keyspace with its files and its replication, whose turns the test gives. */
final class TestServer implements AutoCloseable {
    final int port;
    final TestKeyspace data;
    final MemoryDisk disk;
    final StringReplayer replayer;
    final Replication replication;
    final Failover failover;
    final RecordingClients clients = new RecordingClients();
    final RecordingLog log = new RecordingLog();
    BufferLimit bufferLimit = new BufferLimit(0, 0, 0);

    private final ManualWorker worker = new ManualWorker();
    private final Snapshots snapshots;
    private final Loader loader;
    private final RdbStore store;
    private long waitNanos;

    TestServer(int port, long seed, MemoryDisk disk, Dialer dialer, String... configuration) {
        this.port = port;
        this.disk = disk;
        data = new TestKeyspace(seed);
        Keyspace keyspace = data.keyspace;
        replayer = new StringReplayer(keyspace);
        snapshots = new Snapshots(keyspace, disk, worker, data.directives);
        loader = new Loader(keyspace, data.statistics);
        store = new RdbStore(keyspace, disk, snapshots, data.directives, data.statistics);
        replication = new Replication(
                keyspace,
                new SyncFiles(disk, worker, snapshots, loader, store, keyspace.buffers()),
                log,
                new UpstreamContext(dialer, replayer, () -> port, () -> false),
                () -> bufferLimit,
                new SplittableRandom(seed),
                new ReplicationSettings(data.directives),
                data.statistics);
        failover = new Failover(replication, clients, keyspace.clock(), data.statistics);
        data.configure("repl-diskless-sync-delay 0");
        List.of(configuration).forEach(data::configure);
        replication.start();
        if (!disk.exists(store.file())) {
            replication.started();
        }
    }

    void load() {
        if (!disk.exists(store.file())) {
            return;
        }
        try {
            store.load(
                    loader,
                    replication::resumeFrom,
                    failure -> assertThat(failure).isNull());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        TestKeyspace.finish(loader);
        replication.started();
    }

    void save() {
        store.save(failure -> assertThat(failure).isNull());
        while (store.isSaving()) {
            turn();
        }
    }

    void follow(TestServer primary) {
        replication.follow(new Address("node", primary.port));
    }

    /** Runs commands as one unit. */
    void write(int database, String... commands) {
        StringReplayer client = new StringReplayer(data.keyspace);
        client.reset(database);
        EffectStream effects = data.keyspace.effects();
        effects.beginUnit();
        for (String command : commands) {
            Request request = Request.of(command.split(" "));
            client.apply(request);
            effects.add(database, request);
        }
        effects.endUnit();
    }

    void write(String... commands) {
        write(0, commands);
    }

    void turn() {
        worker.runAll();
        long loaderNanos = loader.run();
        snapshots.run();
        data.keyspace.effects().drain();
        failover.advance();
        waitNanos = Math.min(loaderNanos, replication.run());
    }

    /** How long a real server could sleep after the last turn, as far as its load and its links go. */
    long waitNanos() {
        return waitNanos;
    }

    boolean isLoading() {
        return loader.isLoading();
    }

    /** A field of INFO's replication, stats or memory section. */
    String info(String field) {
        return Stream.of(Section.REPLICATION, Section.STATS, Section.MEMORY)
                .map(section -> data.info(section, field))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    /** How many full and how many partial syncs it has served. */
    String syncs() {
        return info("sync_full") + " full, " + info("sync_partial_ok") + " partial";
    }

    void assertMirrors(TestServer primary) {
        assertThat(replication.linkState()).isEqualTo(LinkState.UP);
        assertThat(data.strings()).isEqualTo(primary.data.strings());
        assertThat(info("master_replid")).isEqualTo(primary.info("master_replid"));
        assertThat(replication.offset()).isEqualTo(primary.replication.offset());
    }

    @Override
    public void close() {
        replication.close();
        data.close();
    }
}
