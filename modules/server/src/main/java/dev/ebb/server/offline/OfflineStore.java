package dev.ebb.server.offline;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.bytes.MemorySource;
import dev.ebb.base.io.Disk;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.stats.Statistics;
import dev.ebb.base.time.Chore;
import dev.ebb.base.time.Clock;
import dev.ebb.commands.CommandTable;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.effects.Replayer;
import dev.ebb.rdb.Load;
import dev.ebb.rdb.SnapshotFile;
import dev.ebb.rdb.SnapshotJob;
import dev.ebb.scripting.Scripting;
import dev.ebb.server.engine.Engine;
import java.io.IOException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** A server's own loaders and commands, with no clients. It expires nothing, and writes nothing until it is saved. */
public final class OfflineStore implements AutoCloseable {
    private final InlineWorker worker = new InlineWorker();
    private final Engine engine;
    private @Nullable IOException failure;
    private boolean finished;

    /** @param folder where {@link #save} would write */
    public OfflineStore(Disk folder) {
        this(folder, Keyspace.MAX_DATABASES);
    }

    public OfflineStore(Disk folder, int databases) {
        Directives directives = new Directives();
        Statistics statistics = new Statistics();
        Clock clock = new Clock(System::currentTimeMillis, System::nanoTime);
        RandomGenerator random = new SplittableRandom(new SecureRandom().nextLong());
        engine = new Engine(
                clock, random, new SecureRandom(), MemorySource.SYSTEM, folder, worker, directives, statistics);
        // There are no clients to serve while a script is slow.
        new Scripting(engine.commandAccess(), engine.scripts(), () -> {}, directives, statistics);
        requireNonNull(directives.find("databases")).configure(List.of(Integer.toString(databases)));
        // A replica keeps expired keys, and shows them.
        keyspace().rules().setReplica(true);
        engine.loader().stopLoggingProgress();
    }

    public Keyspace keyspace() {
        return engine.keyspace();
    }

    public CommandTable commands() {
        return engine.table();
    }

    public Replayer newReplayer() {
        return engine.newReplayer();
    }

    /** Runs a load until it ends, fails or has gone far enough. */
    public void load(Load load, BooleanSupplier isFarEnough) throws IOException {
        finished = false;
        engine.loader().start(load, this::finish);
        while (!finished && !isFarEnough.getAsBoolean()) {
            engine.loader().run();
            // What a flush has dropped goes before more is loaded.
            reclaim();
        }
        engine.loader().cancel();
        if (!isFarEnough.getAsBoolean()) {
            rethrowFailure();
        }
    }

    /** Frees the big values and the flushed databases that a server would free in slices. */
    public void reclaim() {
        while (keyspace().reclaiming().run() == Chore.AT_ONCE) {
            // Each run frees one slice.
        }
    }

    /** Writes the RDB file, with these further fields in its header, and returns its name. */
    public Path save(Map<String, String> header) throws IOException {
        finished = false;
        engine.snapshots().request(new SnapshotJob() {
            @Override
            public SnapshotFile begin() {
                return new SnapshotFile(engine.rdb().file(), header, true);
            }

            @Override
            public void finished(@Nullable IOException outcome) {
                finish(outcome);
            }
        });
        while (!finished) {
            engine.snapshots().run();
            worker.runCallbacks();
        }
        rethrowFailure();
        return engine.rdb().file();
    }

    @Override
    public void close() {
        engine.close();
    }

    private void finish(@Nullable IOException outcome) {
        finished = true;
        failure = outcome;
    }

    private void rethrowFailure() throws IOException {
        if (failure != null) {
            throw failure;
        }
    }
}
