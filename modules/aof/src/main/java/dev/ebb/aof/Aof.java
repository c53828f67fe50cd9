package dev.ebb.aof;

import dev.ebb.aof.AofSettings.FsyncPolicy;
import dev.ebb.aof.format.Amendment;
import dev.ebb.aof.format.AofFolder;
import dev.ebb.aof.format.Manifest;
import dev.ebb.aof.recovery.AofLoad;
import dev.ebb.base.io.Disk;
import dev.ebb.base.io.WritableFile;
import dev.ebb.base.stats.Report;
import dev.ebb.base.stats.Section;
import dev.ebb.base.stats.Statistics;
import dev.ebb.base.time.Chore;
import dev.ebb.base.time.Clock;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.effects.Replayer;
import dev.ebb.rdb.SavedPosition;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A server's append-only file. The server starts it with {@link #load} or {@link #start}. In each turn it runs it as a
 * chore, calls {@link #write()}, and only then sends replies, up to {@link #releasedOffset()}.
 */
public final class Aof implements Chore, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Aof.class);
    private static final long TICK_NANOS = 100 * Clock.NANOS_PER_MILLI;

    private final List<Consumer<@Nullable IOException>> flushListeners = new ArrayList<>();
    private final Keyspace keyspace;
    private final AofStorage storage;
    private final AofSettings settings;
    private final Appender appender;
    private final Retention retention;
    private final Rewrites rewrites;
    private @Nullable FirstRewrite firstRewrite;
    private long flushOffset;

    /** Until the data has loaded whole, nothing may be written over the files that it comes from. */
    private boolean started;

    /** The value of {@code appendonly} that is in effect. It is updated only between transactions. */
    private boolean on;

    /** @param position gives the position in the replication stream that each batch records */
    public Aof(
            Keyspace keyspace,
            AofStorage storage,
            Supplier<@Nullable SavedPosition> position,
            AofSettings settings,
            Statistics statistics) {
        this.keyspace = keyspace;
        this.storage = storage;
        this.settings = settings;
        appender = new Appender(
                keyspace.effects(), keyspace.buffers(), keyspace.clock(), storage.syncer(), settings, position);
        retention = new Retention(storage.background(), keyspace.clock(), settings, this::folder);
        rewrites = new Rewrites(
                storage, appender, retention, settings, keyspace.clock(), this::isDataWhole, this::rewritten);
        settings.enabled.onChange(this::switched);
        statistics.add(Section.PERSISTENCE, this::report);
    }

    /** Keeps other servers from the files, if the AOF is on. */
    public void claimFiles() throws IOException {
        if (settings.enabled.get()) {
            folder().claim();
        }
    }

    /** Whether the data is to come from an AOF. If not, the server loads any RDB file and then calls {@link #start}. */
    public boolean hasData() throws IOException {
        AofFolder folder = folder();
        return settings.enabled.get()
                && (folder.readManifest() != null || storage.disk().exists(folder.singleFile()));
    }

    /** Loads the AOF in slices, and goes on with it. The listener gets the base's header, updated to the last position in the log. */
    public void load(
            Replayer replayer, Consumer<Map<String, String>> headerListener, Consumer<@Nullable IOException> done)
            throws IOException {
        AofFolder folder = folder();
        Manifest manifest = folder.readManifest();
        List<Path> files = manifest == null
                ? List.of(folder.singleFile())
                : manifest.files().stream().map(folder::resolve).toList();
        AofLoad load = new AofLoad(keyspace, storage.disk(), files, replayer, settings.loadsTruncated.get());
        storage.loader().start(load, failure -> {
            if (failure != null) {
                done.accept(failure);
                return;
            }
            LOG.info("Loaded {} keys from {} bytes of AOF", keyspace.size(), load.loadedBytes());
            headerListener.accept(load.header());
            try {
                if (manifest != null && !manifest.increments().isEmpty()) {
                    resume(files.get(files.size() - 1), SavedPosition.read(load.header()));
                    long baseBytes =
                            manifest.base() == null ? 0 : storage.disk().size(files.get(0));
                    rewrites.noteLoaded(baseBytes, load.loadedBytes());
                }
            } catch (IOException e) {
                done.accept(new IOException("cannot append to the AOF: " + e, e));
                return;
            }
            start(done);
        });
    }

    /** Starts from the data in memory. If that needs a new AOF, the server stays loading until there is one. */
    public void start(Consumer<@Nullable IOException> done) {
        started = true;
        on = settings.enabled.get() || appender.isLive();
        appender.expectLog(on);
        if (on) {
            try {
                folder().discardUnfinished();
            } catch (IOException e) {
                LOG.warn("Cannot remove what an unfinished rewrite left: {}", e.toString());
            }
            retention.start();
        }
        if (!lacksLog()) {
            done.accept(null);
            return;
        }
        firstRewrite = new FirstRewrite();
        storage.loader().start(firstRewrite, done);
        rewrites.start(folder());
    }

    /**
     * Starts the log again, after the data was replaced behind the effect stream's back, as by a full sync. Until the
     * new files are whole, a restart finds the old data.
     */
    public void restart() {
        rewrites.cancel();
        appender.stop();
    }

    /** Records that a field of a snapshot's header has changed since the base was written. */
    public void amendHeader(String field, String value) {
        appender.amend(new Amendment(field, value));
    }

    /** Asks for a rewrite, unless one is waiting or running. */
    public void rewrite() {
        if (started && rewrites.isIdle()) {
            rewrites.start(folder());
        }
    }

    /** Whether a rewrite is running. One that still waits for another snapshot does not count. */
    public boolean isRewriting() {
        return rewrites.isInProgress();
    }

    /** Why writes must be refused, or null. */
    public @Nullable IOException failure() {
        return on ? appender.failure() : null;
    }

    /**
     * Hands the turn's effects to the OS, as one batch.
     *
     * @return false if the log has just failed: replies that wait, this turn's included, must never be sent
     */
    public boolean write() {
        appender.write();
        appender.syncIfDue(!flushListeners.isEmpty(), storage.snapshots().isBusy());
        if (!flushListeners.isEmpty() && !lacksLog() && appender.hasSynced(flushOffset)) {
            finishFlush(null);
        }
        boolean hasJustFailed = appender.takeRepliesLost();
        if (hasJustFailed && retention.keptBytes() > 0) {
            LOG.warn("If the disk is full, a lower aof-keep-history frees up to {} bytes", retention.keptBytes());
        }
        return !hasJustFailed;
    }

    /** The offset in the effect stream up to which replies may leave, as of the last {@link #write()}. */
    public long releasedOffset() {
        return appender.releasedOffset();
    }

    /**
     * Writes in the middle of a turn, and under {@code always} blocks until that is synced. Returns whether all finished
     * units are now as safe as the policy promises. The next {@link #write()} reports a failure as usual.
     */
    public boolean writeNow() {
        appender.write();
        return failure() == null && (releasedOffset() >= keyspace.effects().offset() || appender.syncNow());
    }

    /** For how much longer a small sync that replies are waiting for can be expected to take. */
    public long lingerNanos() {
        return syncsEveryWrite() ? appender.lingerNanos() : 0;
    }

    public boolean syncsEveryWrite() {
        return isEnabled() && settings.fsync.get() == FsyncPolicy.ALWAYS;
    }

    public boolean isEnabled() {
        return settings.enabled.get();
    }

    /** The offset in the effect stream up to which a restart would find every change. -1 without a whole AOF. */
    public long syncedOffset() {
        return isEnabled() && appender.isLive() ? appender.syncedOffset() : -1;
    }

    /** Makes all that has happened durable over the next turns, whatever the policy. If that takes a rewrite, it waits for one. */
    public void flush(Consumer<@Nullable IOException> done) {
        flushListeners.add(done);
        flushOffset = keyspace.effects().offset();
        if (lacksLog() && isDataWhole()) {
            rewrite();
        }
    }

    @Override
    public long run() {
        if (!started) {
            return IDLE;
        }
        if (on != settings.enabled.get()) {
            on = !on;
            if (!on) {
                restart();
            }
            LOG.info("The AOF is switched {}", on ? "on" : "off");
        }
        appender.expectLog(on);
        if (on
                && rewrites.isIdle()
                && (lacksLog() || rewrites.hasOutgrownBase())
                && isDataWhole()
                && !rewrites.isPausing()) {
            rewrites.start(folder());
            return AT_ONCE;
        }
        boolean hasHistory = retention.removeExpired();
        return on || hasHistory ? TICK_NANOS : IDLE;
    }

    /** Closes the files, after the workers have stopped. It syncs nothing, so call {@link #flush} before. */
    @Override
    public void close() {
        try {
            appender.close();
        } catch (IOException e) {
            LOG.warn("Cannot close the AOF: {}", e.toString());
        }
    }

    private void switched() {
        try {
            claimFiles();
        } catch (IOException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
        // The very next command may be a write, whose reply has to wait for the new log.
        appender.expectLog(on || lacksLog());
    }

    private void resume(Path increment, @Nullable SavedPosition last) throws IOException {
        Disk disk = storage.disk();
        WritableFile file = disk.append(increment);
        appender.resume(appender.newIncrement(file, disk.size(increment)), last);
        // What a killed process left may be only in the OS's cache, and is about to be served.
        file.sync();
        folder().syncNames();
    }

    private void rewritten(@Nullable IOException failure) {
        if (firstRewrite != null) {
            firstRewrite.finish(failure);
            firstRewrite = null;
        }
        if (!on) {
            appender.stop();
        } else if (lacksLog()) {
            if (failure != null && appender.failure() == null) {
                appender.abandonLive(failure);
            }
            finishFlush(failure);
        }
    }

    private void finishFlush(@Nullable IOException failure) {
        List<Consumer<@Nullable IOException>> listeners = List.copyOf(flushListeners);
        flushListeners.clear();
        listeners.forEach(listener -> listener.accept(failure));
    }

    private boolean lacksLog() {
        return started && settings.enabled.get() && !appender.isLive();
    }

    private boolean isDataWhole() {
        return firstRewrite != null || !storage.loader().isLoading();
    }

    private AofFolder folder() {
        return new AofFolder(storage.disk(), settings.folderName.get(), settings.fileName.get());
    }

    private void report(Report report) {
        boolean scheduled = !rewrites.isInProgress() && (lacksLog() || !rewrites.isIdle());
        report.flag("aof_enabled", settings.enabled.get())
                .flag("aof_rewrite_in_progress", rewrites.isInProgress())
                .flag("aof_rewrite_scheduled", scheduled);
        rewrites.report(report);
        report.field("aof_last_write_status", failure() == null ? "ok" : "err")
                .field("aof_history_size", retention.keptBytes());
        if (settings.enabled.get()) {
            rewrites.reportSizes(report);
            report.flag("aof_pending_rewrite", scheduled);
            appender.report(report);
        }
    }
}
