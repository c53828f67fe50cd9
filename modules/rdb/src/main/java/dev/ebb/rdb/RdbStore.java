package dev.ebb.rdb;

import dev.ebb.base.io.Disk;
import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.settings.Syntaxes;
import dev.ebb.base.stats.Report;
import dev.ebb.base.stats.Section;
import dev.ebb.base.stats.Statistics;
import dev.ebb.base.time.Chore;
import dev.ebb.base.time.Clock;
import dev.ebb.keyspace.Keyspace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The server's own RDB file: when it is saved, and how the last save went. */
public final class RdbStore implements Chore {
    private static final Logger LOG = LoggerFactory.getLogger(RdbStore.class);
    private static final long RETRY_MS = 5000;
    private static final long CHECK_NANOS = 100 * Clock.NANOS_PER_MILLI;

    private final Keyspace keyspace;
    private final Clock clock;
    private final Disk disk;
    private final Snapshots snapshots;
    private final Directive<List<SaveRule>> rules;
    private final Directive<String> fileName;
    private final Directive<Boolean> stopsWrites;

    /** There are at most two saves: one that has made its cut, and one that waits to save what has changed since. */
    private final Deque<Save> saves = new ArrayDeque<>();

    private SaveGuard guard = SaveGuard.NONE;
    private long savedChanges;
    private long lastSaveMs;
    private long lastTryMs;
    private long lastDurationSeconds = -1;
    private long saveCount;
    private long loadedKeys;
    private long skippedKeys;
    private boolean lastFailed;

    /** A save that the guard withholds says nothing about the disk, and so leaves this as it was. */
    private boolean diskFailed;

    public RdbStore(Keyspace keyspace, Disk disk, Snapshots snapshots, Directives directives, Statistics statistics) {
        this.keyspace = keyspace;
        this.disk = disk;
        this.snapshots = snapshots;
        clock = keyspace.clock();
        lastSaveMs = clock.nowMs();
        rules = directives.declare(
                "save",
                SaveRule.SYNTAX,
                List.of(new SaveRule(3600, 1), new SaveRule(300, 100), new SaveRule(60, 10_000)),
                "Saves the RDB file when, for any pair, so many seconds have passed and so many changes were made; and"
                        + " at shutdown. `\"\"` is never.");
        fileName = directives
                .declare(
                        "dbfilename",
                        Syntaxes.fileName(),
                        "dump.rdb",
                        "The RDB file, within `dir`. See `enable-protected-configs`.")
                .guarded()
                .onChange(this::claimNewFile);
        stopsWrites = directives.yesNo(
                "stop-writes-on-bgsave-error", true, "Refuses writes while `save` has rules and the last save failed.");
        statistics.add(Section.PERSISTENCE, this::report);
    }

    /** Puts every later save under a guard, whoever asks for it. */
    public void guardWith(SaveGuard newGuard) {
        guard = newGuard;
    }

    public Path file() {
        return Path.of(fileName.get());
    }

    public boolean hasRules() {
        return !rules.get().isEmpty();
    }

    /** Whether {@code save} has rules, and the guard has nothing against a save. */
    public boolean savesByItself() {
        return hasRules() && guard.obstacle() == null;
    }

    public boolean isSaving() {
        return !saves.isEmpty();
    }

    public boolean refusesWrites() {
        return diskFailed && stopsWrites.get() && hasRules();
    }

    public long lastSaveMs() {
        return lastSaveMs;
    }

    /** Saves all that has been written so far, after any snapshot that is running. */
    public void save(Consumer<@Nullable IOException> done) {
        if (saves.isEmpty() || saves.getLast().begun) {
            saves.add(new Save());
            snapshots.request(saves.getLast());
        }
        saves.getLast().listeners.add(done);
    }

    /** Like {@link #save}, but in place of a running save, whose data is out of date. */
    public void saveAfresh(Consumer<@Nullable IOException> done) {
        save(done);
        if (saves.size() > 1) {
            Save outdated = saves.remove();
            snapshots.cancel(outdated);
            saves.getLast().listeners.addAll(outdated.listeners);
        }
    }

    /** Loads the file, which must exist. The listener gets its header before the first key. */
    public void load(Loader loader, Consumer<Map<String, String>> headerListener, Consumer<@Nullable IOException> done)
            throws IOException {
        RdbLoad.ExpiredKeys expired =
                keyspace.rules().isReplica() ? RdbLoad.ExpiredKeys.KEEP : RdbLoad.ExpiredKeys.SKIP;
        RdbLoad load = new RdbLoad(keyspace, disk, file(), expired).onHeader(headerListener);
        loader.start(load, failure -> {
            loadedKeys = load.loadedKeys();
            skippedKeys = load.skippedKeys();
            markClean();
            done.accept(failure);
        });
    }

    /** Notes that what is in memory now came from disk, and so is no reason to save. */
    public void markClean() {
        savedChanges = keyspace.changes();
    }

    @Override
    public long run() {
        if (!savesByItself() || isSaving()) {
            return IDLE;
        }
        long nowMs = clock.liveMs();
        if (lastFailed && nowMs - lastTryMs < RETRY_MS) {
            return CHECK_NANOS;
        }
        for (SaveRule rule : rules.get()) {
            if (unsavedChanges() >= rule.changes() && nowMs - lastSaveMs >= rule.seconds() * 1000) {
                LOG.info("Saving, after {} changes in {} s", unsavedChanges(), (nowMs - lastSaveMs) / 1000);
                save(failure -> {});
                return AT_ONCE;
            }
        }
        return CHECK_NANOS;
    }

    private void claimNewFile() {
        try {
            disk.claim(file());
        } catch (IOException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }

    private long unsavedChanges() {
        return keyspace.changes() - savedChanges;
    }

    private void report(Report report) {
        boolean begun = isSaving() && saves.element().begun;
        report.field("rdb_changes_since_last_save", unsavedChanges())
                .flag("rdb_bgsave_in_progress", isSaving())
                .field("rdb_last_save_time", lastSaveMs / 1000)
                .field("rdb_last_bgsave_status", lastFailed ? "err" : "ok")
                .field("rdb_last_bgsave_time_sec", lastDurationSeconds)
                .field("rdb_current_bgsave_time_sec", begun ? (clock.liveMs() - lastTryMs) / 1000 : -1)
                .field("rdb_saves", saveCount)
                .field("rdb_last_load_keys_expired", skippedKeys)
                .field("rdb_last_load_keys_loaded", loadedKeys);
    }

    private final class Save implements SnapshotJob {
        private final List<Consumer<@Nullable IOException>> listeners = new ArrayList<>();
        private SaveGuard.Clearance clearance = () -> false;
        private boolean begun;
        private long changesAtCut;

        @Override
        public SnapshotFile begin() throws WithheldException {
            begun = true;
            changesAtCut = keyspace.changes();
            lastTryMs = clock.liveMs();
            clearance = guard.atCut();
            return new SnapshotFile(file(), Map.of(), true);
        }

        @Override
        public boolean mayPublish() throws WithheldException {
            return clearance.isGiven();
        }

        @Override
        public Compression compression(Compression configured) {
            return configured;
        }

        @Override
        public void finished(@Nullable IOException failure) {
            saves.remove(this);
            lastFailed = failure != null;
            lastDurationSeconds = (clock.liveMs() - lastTryMs) / 1000;
            if (failure == null) {
                diskFailed = false;
                savedChanges = changesAtCut;
                lastSaveMs = clock.liveMs();
                saveCount++;
                LOG.info("Saved {}", disk.describe(file()));
            } else if (failure instanceof WithheldException) {
                LOG.warn("{} is left as it was, since {}", disk.describe(file()), failure.getMessage());
            } else {
                diskFailed = true;
                LOG.error("Cannot save {}: {}", disk.describe(file()), failure.toString());
            }
            listeners.forEach(listener -> listener.accept(failure));
        }
    }
}
