package dev.ebb.commands;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.MemorySource;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import dev.ebb.base.io.ManualWorker;
import dev.ebb.base.io.MemoryDisk;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.settings.Thresholds;
import dev.ebb.base.stats.Section;
import dev.ebb.base.stats.Statistics;
import dev.ebb.base.time.Chore;
import dev.ebb.base.time.Clock;
import dev.ebb.commands.digest.Digests;
import dev.ebb.keyspace.Entry;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.effects.ReplayResult;
import dev.ebb.keyspace.effects.Replayer;
import dev.ebb.keyspace.memory.Account;
import dev.ebb.keyspace.memory.Scarcity;
import dev.ebb.keyspace.store.Table;
import dev.ebb.resp.Reply;
import dev.ebb.resp.Request;
import dev.ebb.resp.RequestReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** An engine on a disk in memory and a clock that the test moves. As an extension, it closes itself. */
public final class TestNode implements AutoCloseable, AfterEachCallback {
    public static final long START_MS = 1_800_000_000_000L;

    public final Directives directives;
    public final Statistics statistics = new Statistics();
    public final MemoryDisk disk = new MemoryDisk();
    public final ManualWorker worker = new ManualWorker();
    public final TestEngine engine;
    private final TestClient client;
    private final RequestReader stream = RequestReader.standalone();
    private long elapsedMs;

    public TestNode() {
        this(Thresholds.USUAL);
    }

    public TestNode(Thresholds thresholds) {
        directives = new Directives(thresholds);
        Clock clock = new Clock(() -> START_MS + elapsedMs, () -> elapsedMs * Clock.NANOS_PER_MILLI);
        engine = new TestEngine(
                clock,
                new SplittableRandom(1),
                new SplittableRandom(2),
                MemorySource.SYSTEM,
                disk,
                worker,
                directives,
                statistics);
        engine.keyspace().effects().attachLog(piece -> stream.input().append(piece));
        configure("save \"\"");
        client = connect();
    }

    /** Takes a line as a configuration file would have it. */
    public void configure(String line) {
        List<String> words = Words.split(line);
        directives.find(words.get(0)).configure(words.subList(1, words.size()));
    }

    public TestClient connect() {
        return new TestClient(engine);
    }

    public String call(String line) {
        return client.call(line);
    }

    public Reply ask(String... words) {
        return client.ask(words);
    }

    /** See {@link TestClient#expect}. */
    public void expect(String transcript) {
        client.expect(transcript);
    }

    /** Moves the clocks. Nothing happens in the background until {@link #runChores()}. */
    public void advance(long millis) {
        elapsedMs += millis;
        engine.keyspace().clock().tick();
    }

    /** Lets time pass inside a command, which is not to notice. */
    public void elapse(long millis) {
        elapsedMs += millis;
    }

    /** Runs the chores and the worker until neither has anything left to do now. */
    public void runChores() {
        boolean busy = true;
        while (busy) {
            busy = false;
            for (Chore chore : engine.chores()) {
                busy |= chore.run() == Chore.AT_ONCE;
            }
            busy |= worker.runOne();
        }
    }

    /** The effects since they were last taken, less the SELECT of the first database. */
    public List<String> effects() {
        return takeStream().stream()
                .map(Request::toString)
                .filter(line -> !line.equals("SELECT 0"))
                .toList();
    }

    /** Applies the effects since they were last taken to another node, where none may fail. */
    public void replicateTo(TestNode replica) {
        engine.keyspace().effects().cut();
        Replayer replayer = replica.engine.newReplayer();
        for (Request request : takeStream()) {
            assertThat(replayer.apply(request)).as(request.toString()).isIn(ReplayResult.APPLIED, ReplayResult.HELD);
        }
    }

    /** Replicates to another node, which must then hold the same data. */
    public void assertCopiedBy(TestNode replica) {
        replicateTo(replica);
        assertThat(Digests.ofAll(replica.engine.keyspace()).toHex())
                .isEqualTo(Digests.ofAll(engine.keyspace()).toHex());
    }

    /** Leaves no free block of any small size, and lets the OS give no more. */
    public void takeAllMemory() {
        Scarcity.impose(engine.keyspace().memory(), 0);
        Account hoard = new Account(engine.keyspace().memory());
        for (int bytes = 16 * 1024; bytes > 0; bytes -= Long.BYTES) {
            int size = bytes;
            assertThatThrownBy(() ->
                            LongStream.generate(() -> hoard.allocate(size)).sum())
                    .isInstanceOf(MemoryExhaustedException.class);
        }
    }

    /** Saves, empties every database, and loads the file again. */
    public void reload() throws IOException {
        engine.rdb().save(failure -> assertThat(failure).isNull());
        runChores();
        engine.keyspace().flushAll();
        engine.rdb()
                .load(
                        engine.loader(),
                        header -> {},
                        failure -> assertThat(failure).isNull());
        runChores();
    }

    /** Moves a key's value out of the pages that are being evacuated, as compaction does. */
    public void relocate(String key) {
        Keyspace keyspace = engine.keyspace();
        Table table = keyspace.database(0).table();
        Entry entry = keyspace.newEntry();
        table.find(Slice.of(key), entry.record());
        long cursor = 0;
        do {
            cursor = entry.bind(table, entry.record().ref()).relocateSome(cursor);
        } while (cursor != 0);
        assertThat(keyspace.memory().isEvacuating(entry.root())).isFalse();
    }

    public String info(Section section, String field) {
        return statistics.report(section).fields().get(field);
    }

    @Override
    public void afterEach(ExtensionContext context) {
        close();
    }

    @Override
    public void close() {
        engine.close();
    }

    private List<Request> takeStream() {
        engine.keyspace().effects().drain();
        List<Request> requests = new ArrayList<>();
        for (Request request = new Request(); stream.next(request); stream.consume(request)) {
            requests.add(request.copy());
        }
        return requests;
    }
}
