package dev.ebb.aof;

import static java.util.Objects.requireNonNull;

import dev.ebb.aof.format.AofFolder;
import dev.ebb.aof.format.Succession;
import dev.ebb.base.io.Worker;
import dev.ebb.base.io.WritableFile;
import dev.ebb.rdb.SnapshotFile;
import dev.ebb.rdb.SnapshotJob;
import java.io.IOException;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes one generation: a base from a snapshot, and an increment with all that follows its cut. Until the commit, the
 * files in force are untouched and go on growing, so a rewrite that fails or is cut short loses nothing.
 */
final class Rewrite implements SnapshotJob {
    private static final Logger LOG = LoggerFactory.getLogger(Rewrite.class);

    private enum Stage {
        WAITING,
        WRITING,
        COMMITTING
    }

    private final AofStorage storage;
    private final AofFolder folder;
    private final Appender appender;
    private final Retention retention;
    private final long generation;
    private final BooleanSupplier isDataWhole;
    private final Consumer<@Nullable IOException> done;
    private Stage stage = Stage.WAITING;
    private @Nullable Increment increment;
    private @Nullable Succession succession;
    private boolean cancelled;
    private long baseBytes;

    Rewrite(
            AofStorage storage,
            AofFolder folder,
            Appender appender,
            Retention retention,
            long generation,
            BooleanSupplier isDataWhole,
            Consumer<@Nullable IOException> done) {
        this.storage = storage;
        this.folder = folder;
        this.appender = appender;
        this.retention = retention;
        this.generation = generation;
        this.isDataWhole = isDataWhole;
        this.done = done;
    }

    @Override
    public SnapshotFile begin() throws IOException {
        if (!isDataWhole.getAsBoolean()) {
            throw new IOException("the data is being replaced");
        }
        stage = Stage.WRITING;
        increment = appender.newIncrement(folder.propose(generation), 0);
        succession = appender.addSuccessor(increment);
        return new SnapshotFile(folder.base(generation), Map.of("aof-base", "1"), true);
    }

    @Override
    public void finished(@Nullable IOException failure) {
        if (failure != null) {
            end(failure);
            return;
        }
        // Replies may wait for the commit, so the bulk of the increment is synced ahead of it.
        WritableFile file = requireNonNull(increment).file();
        Worker.Task prepare = () -> {
            file.sync();
            baseBytes = storage.disk().size(folder.base(generation));
        };
        storage.background().submit(prepare, this::commit);
    }

    boolean hasBegun() {
        return stage != Stage.WAITING;
    }

    long baseBytes() {
        return baseBytes;
    }

    /** Gives up without calling back, so the owner must stop the appender. A commit that has begun still completes. */
    void cancel() {
        cancelled = true;
        storage.snapshots().cancel(this);
        if (stage == Stage.WRITING) {
            discard();
        }
    }

    private void commit(@Nullable IOException failure) {
        if (cancelled) {
            return;
        }
        if (failure != null) {
            end(failure);
            return;
        }
        stage = Stage.COMMITTING;
        boolean keepsHistory = retention.isOn();
        if (keepsHistory) {
            // Nothing syncs the old increment once it has been replaced.
            appender.syncAllFiles();
        }
        Worker.Task publish = () -> {
            if (keepsHistory) {
                Retention.keepCurrent(folder, generation, requireNonNull(succession));
            }
            folder.commit(generation);
        };
        appender.commit(publish, this::end);
    }

    private void end(@Nullable IOException failure) {
        if (failure == null) {
            retention.committed(generation);
        } else {
            discard();
        }
        if (!cancelled) {
            appender.dropSuccessor();
            done.accept(failure);
        }
    }

    private void discard() {
        storage.background().submit(() -> folder.discard(generation), failure -> {
            if (failure != null) {
                LOG.warn("Cannot remove files that the AOF no longer needs: {}", failure.toString());
            }
        });
    }
}
