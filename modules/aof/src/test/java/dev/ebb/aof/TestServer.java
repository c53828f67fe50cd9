package dev.ebb.aof;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.bytes.Words;
import dev.ebb.base.io.Disk;
import dev.ebb.base.io.ManualWorker;
import dev.ebb.base.io.MemoryDisk;
import dev.ebb.base.stats.Section;
import dev.ebb.base.time.Chore;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.TestKeyspace;
import dev.ebb.keyspace.effects.EffectStream;
import dev.ebb.keyspace.effects.ReplayResult;
import dev.ebb.keyspace.effects.Replayer;
import dev.ebb.rdb.Loader;
import dev.ebb.rdb.SavedPosition;
import dev.ebb.rdb.Snapshots;
import dev.ebb.resp.Request;
import dev.ebb.resp.RespWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** One run of a server with an AOF, whose only command is SET. The test drives its turns and its workers. */
final class TestServer implements AutoCloseable {
    static final Path FOLDER = Path.of("appendonlydir");
    static final Path MANIFEST = FOLDER.resolve("appendonly.aof.manifest");
    static final Path INCREMENT = FOLDER.resolve("appendonly.aof.1.incr.aof");

    final TestKeyspace data = new TestKeyspace();
    final ManualWorker background = new ManualWorker();
    final ManualWorker syncer = new ManualWorker();
    final EffectStream effects = data.keyspace.effects();
    final Snapshots snapshots;
    final Loader loader = new Loader(data.keyspace, data.statistics);
    final Aof aof;
    int timesRepliesWereLost;
    boolean replicates;
    long streamOnlyBytes;
    Map<String, String> header;

    TestServer(Disk disk, String... directives) {
        snapshots = new Snapshots(data.keyspace, disk, background, data.directives);
        AofStorage storage = new AofStorage(disk, snapshots, loader, background, syncer);
        aof = new Aof(
                data.keyspace,
                storage,
                () -> replicates
                        ? new SavedPosition("stream", effects.offset() + streamOnlyBytes, effects.database())
                        : null,
                new AofSettings(data.directives),
                data.statistics);
        data.configure("appendonly yes");
        data.configure("appendfsync always");
        Stream.of(directives).forEach(data::configure);
    }

    static TestServer started(Disk disk, String... directives) throws IOException {
        return new TestServer(disk, directives).start();
    }

    /** What a restart would load, as {@link #values()}. */
    static Map<String, String> recover(Disk disk) throws IOException {
        try (TestServer server = started(disk)) {
            return server.values();
        }
    }

    static List<String> fileNames(MemoryDisk disk) {
        return disk.list(FOLDER).stream()
                .map(file -> file.getFileName().toString())
                .toList();
    }

    static byte[] encode(String... commands) {
        RespWriter bytes = RespWriter.standalone();
        Stream.of(commands).forEach(command -> bytes.strings(Words.split(command)));
        return bytes.bytes().toBytes();
    }

    TestServer start() throws IOException {
        List<IOException> outcome = new ArrayList<>();
        if (aof.hasData()) {
            aof.load(new Applier(), fields -> header = fields, outcome::add);
        } else {
            aof.start(outcome::add);
        }
        settle();
        assertThat(outcome).hasSize(1);
        if (outcome.get(0) != null) {
            close();
            throw outcome.get(0);
        }
        return this;
    }

    /** Sets keys to values in one unit, and returns the position that its reply waits for. */
    long set(String... keysAndValues) {
        effects.beginUnit();
        for (int i = 0; i < keysAndValues.length; i += 2) {
            data.set(keysAndValues[i], keysAndValues[i + 1]);
            effects.add(0).word("SET").word(keysAndValues[i]).word(keysAndValues[i + 1]);
        }
        effects.endUnit();
        return effects.offset();
    }

    /** Returns whether a chore wants another turn at once. */
    boolean turn() {
        long waitNanos = Math.min(loader.run(), Math.min(aof.run(), snapshots.run()));
        if (!aof.write()) {
            timesRepliesWereLost++;
        }
        return waitNanos == Chore.AT_ONCE;
    }

    /** A turn, and a task of each worker. Returns whether there was anything to do. */
    boolean step() {
        boolean busy = turn();
        busy |= background.runOne();
        busy |= syncer.runOne();
        return busy;
    }

    void settle() {
        for (int steps = 0; step(); steps++) {
            assertThat(steps).as("steps until idle").isLessThan(100_000);
        }
    }

    void pass(long millis) {
        data.advance(millis);
        settle();
    }

    boolean isReleased(long position) {
        return aof.releasedOffset() >= position;
    }

    String info(String field) {
        return data.info(Section.PERSISTENCE, field);
    }

    /** Keys outside database 0 have its number and a slash before them. */
    Map<String, String> values() {
        Map<String, String> values = new TreeMap<>();
        data.strings().forEach((key, value) -> values.put(key.replaceFirst("^0/", ""), value.replaceFirst("@.*", "")));
        return values;
    }

    @Override
    public void close() {
        data.close();
    }

    private final class Applier implements Replayer {
        private List<Request> queued;
        private int database;

        @Override
        public ReplayResult apply(Request request) {
            if (request.get(0).is("multi")) {
                queued = new ArrayList<>();
            } else if (request.get(0).is("exec")) {
                List<Request> transaction = queued;
                queued = null;
                transaction.forEach(this::apply);
            } else if (queued != null) {
                queued.add(request.copy());
            } else if (request.get(0).is("select")) {
                database = Integer.parseInt(request.get(1).toString());
            } else if (request.get(0).is("set")) {
                data.set(database, request.get(1).toString(), request.get(2).toString(), Database.NO_DEADLINE);
            } else if (request.get(0).is("huge")) {
                return ReplayResult.OUT_OF_MEMORY;
            } else {
                return new ReplayResult.Unsupported(List.of(request.get(0).keyword()), "ERR unknown command");
            }
            return isInTransaction() ? ReplayResult.HELD : ReplayResult.APPLIED;
        }

        @Override
        public boolean isInTransaction() {
            return queued != null;
        }

        @Override
        public int database() {
            return database;
        }

        @Override
        public void reset(int newDatabase) {
            queued = null;
            database = newDatabase;
        }
    }
}
