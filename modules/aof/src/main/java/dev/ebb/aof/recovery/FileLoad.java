package dev.ebb.aof.recovery;

import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import dev.ebb.base.io.Disk;
import dev.ebb.base.time.Budget;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.Prefetcher;
import dev.ebb.keyspace.effects.ReplayResult;
import dev.ebb.keyspace.effects.Replayer;
import dev.ebb.rdb.Load;
import dev.ebb.rdb.RdbLoad;
import dev.ebb.rdb.format.UnsupportedDataException;
import dev.ebb.resp.Request;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Loads one file of an AOF: a snapshot, commands, or a snapshot followed by commands. */
final class FileLoad implements Load {
    private static final int COMMANDS_PER_CLOCK_READING = 64;
    private static final String NO_SUCH_DATABASE = "DB index is out of range";

    /** These carry a value or a library, which may need a newer format, a module or another script engine. */
    private static final Set<String> COMMANDS_WITH_PAYLOADS = Set.of("restore", "function|load", "function|restore");

    private final Keyspace keyspace;
    private final Prefetcher prefetcher;
    private final Disk disk;
    private final Path file;
    private final Replayer replayer;
    private final ReplayProgress progress;
    private final long totalBytes;
    private final @Nullable RdbLoad snapshot;
    private @Nullable CommandReader commands;
    private @Nullable IndexForecast forecast;
    private long wholeBytes;

    /** A command that has been read, and cannot run until a running snapshot has saved its keys. */
    private @Nullable Request waiting;

    FileLoad(Keyspace keyspace, Disk disk, Path file, long totalBytes, Replayer replayer, ReplayProgress progress)
            throws IOException {
        this.keyspace = keyspace;
        prefetcher = keyspace.newPrefetcher();
        this.progress = progress;
        this.disk = disk;
        this.file = file;
        this.replayer = replayer;
        this.totalBytes = totalBytes;
        // An empty log is sound, but even a snapshot of no keys has a header, so an empty one has lost its content.
        boolean isEmptiedSnapshot = totalBytes == 0 && file.toString().endsWith(".base.rdb");
        snapshot = isEmptiedSnapshot || RdbLoad.starts(disk, file)
                ? new RdbLoad(keyspace, disk, file, RdbLoad.ExpiredKeys.KEEP).onHeader(progress::passSnapshot)
                : null;
    }

    @Override
    public boolean advance(Budget budget) throws IOException {
        if (commands == null || forecast == null) {
            if (snapshot != null) {
                boolean loaded = snapshot.advance(budget);
                wholeBytes = snapshot.loadedBytes();
                if (!loaded) {
                    return false;
                }
            }
            replayer.reset(0);
            commands = new CommandReader(disk, file, wholeBytes, totalBytes, keyspace.buffers(), progress, this::warm);
            forecast = new IndexForecast(keyspace, wholeBytes, totalBytes);
        }
        return replay(commands, forecast, budget);
    }

    /** Where the last whole batch, transaction or command ends. Once the load is done, any later bytes are a torn tail. */
    @Override
    public long loadedBytes() {
        return wholeBytes;
    }

    @Override
    public long totalBytes() {
        return totalBytes;
    }

    @Override
    public void close() throws IOException {
        // A load that ends early may leave a transaction open.
        replayer.reset(0);
        if (snapshot != null) {
            snapshot.close();
        }
        if (commands != null) {
            commands.close();
        }
    }

    private boolean replay(CommandReader reader, IndexForecast index, Budget budget) throws IOException {
        replayer.beginBatch();
        for (int count = 1; count % COMMANDS_PER_CLOCK_READING != 0 || !budget.isSpent(); count++) {
            index.reach(reader.position());
            if (waiting == null && applyRun(reader)) {
                continue;
            }
            Request command = waiting != null ? waiting : next(reader);
            waiting = null;
            if (command != null && !apply(command)) {
                waiting = command;
                return false;
            }
            if (!replayer.isInTransaction()) {
                wholeBytes = reader.boundary();
            }
            if (command == null) {
                index.finish();
                replayer.reset(0);
                return true;
            }
        }
        return false;
    }

    private void warm(List<Request> coming) {
        Database database = keyspace.database(replayer.database());
        if (prefetcher.paysFor(database)) {
            coming.forEach(prefetcher::add);
            prefetcher.warm(database);
        }
    }

    /** Returns whether it has applied any commands. */
    private boolean applyRun(CommandReader reader) throws IOException {
        SetRun run;
        try {
            run = reader.peekRun();
        } catch (IllegalArgumentException e) {
            throw damage(reader, e);
        }
        int applied = run == null ? 0 : replayer.applySets(run);
        if (applied > 0) {
            reader.pass(applied);
            wholeBytes = reader.boundary();
        }
        return applied > 0;
    }

    private @Nullable Request next(CommandReader reader) throws IOException {
        try {
            return reader.next();
        } catch (IllegalArgumentException e) {
            throw damage(reader, e);
        }
    }

    /** Returns false if the command has to wait for a snapshot. */
    private boolean apply(Request command) throws IOException {
        if (replayer.isInTransaction() && command.get(0).is("multi")) {
            throw damage(", after byte " + wholeBytes + ": a transaction lacks its EXEC, and another follows it");
        }
        ReplayResult result = replayer.apply(command);
        if (result == ReplayResult.OUT_OF_MEMORY) {
            // The file is sound, and must not be cut.
            throw new MemoryExhaustedException("at byte " + wholeBytes + " of " + disk.describe(file));
        }
        if (result instanceof ReplayResult.Unsupported unsupported) {
            throw unsupported("it uses " + String.join(", ", unsupported.names()) + ", which Ebb lacks");
        }
        if (result instanceof ReplayResult.Failed failed) {
            throw cannotRepeat(failed);
        }
        return result != ReplayResult.MUST_WAIT;
    }

    private IOException cannotRepeat(ReplayResult.Failed failed) {
        String problem = "cannot repeat " + failed.command() + ": " + Words.quote(Slice.of(failed.error()));
        if (failed.error().contains(NO_SUCH_DATABASE)) {
            return unsupported(problem + ", so `databases` must be more than " + keyspace.databaseCount());
        }
        return COMMANDS_WITH_PAYLOADS.contains(failed.command())
                ? unsupported(problem)
                : damage(", after byte " + wholeBytes + ": " + problem);
    }

    private UnsupportedDataException unsupported(String problem) {
        return UnsupportedDataException.ofFile(disk.describe(file), wholeBytes, problem);
    }

    private BrokenAofException damage(CommandReader reader, IllegalArgumentException found) {
        return damage(" is damaged at byte " + reader.boundary() + ": " + found.getMessage());
    }

    private BrokenAofException damage(String detail) {
        return BrokenAofException.damage(disk.describe(file) + detail, disk, file, wholeBytes);
    }
}
