package dev.ebb.server.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.bytes.ByteSink;
import dev.ebb.base.io.Disk;
import dev.ebb.base.io.LiveInput;
import dev.ebb.base.io.WritableFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A disk on which a power cut keeps what was synced and any first part of the rest: of each file's bytes, and of each
 * folder's creations, renames and deletions. It can also crash its server between two calls, and fail calls
 * during an outage.
 */
public final class SimulatedDisk implements Disk {
    private static final int UNARMED = -1;

    /** A file or a folder, whatever its name. */
    private static final class Inode {
        final ByteSink bytes = new ByteSink();
        final Map<Path, Inode> entries = new TreeMap<>();
        /** The entries as last synced, and then after each change since. */
        final List<Map<Path, Inode>> versions = new ArrayList<>(List.of(Map.of()));

        int syncedBytes;

        /** Linux drops the pages that a failed fsync could not write, and lets the next one succeed without them. */
        boolean syncsAreVoid;

        void noteEntries() {
            versions.add(new TreeMap<>(entries));
        }

        void syncEntries() {
            versions.clear();
            noteEntries();
        }
    }

    private final Inode root = new Inode();
    private final String name;
    private final Timeline time;
    private final Outages outages;
    private final Set<Sighting> sightings;
    private final List<Inode> failedToSync = new ArrayList<>();
    private Runnable beforeAofWrite = () -> {};
    private int callsUntilCrash = UNARMED;
    private boolean crashed;

    public SimulatedDisk(String name, Timeline time, Outages outages, Set<Sighting> sightings) {
        this.outages = outages;
        this.name = name;
        this.time = time;
        this.sightings = sightings;
    }

    /** Hands the disk to a new process. */
    public void mount(Runnable aofListener) {
        beforeAofWrite = aofListener;
        crashed = false;
        // No server can tell that its predecessor's fsync failed, so none is held to account for it.
        failedToSync.forEach(inode -> inode.syncsAreVoid = false);
        failedToSync.clear();
        disarm();
    }

    public void disarm() {
        callsUntilCrash = UNARMED;
    }

    /** After so many more calls that change something, each throws {@link Crash}. */
    public void crashAfter(int calls) {
        callsUntilCrash = calls;
    }

    /** Whether it has thrown {@link Crash}, which a server that guards a snapshot against any error may have caught. */
    public boolean hasCrashed() {
        return crashed;
    }

    public void cutPower() {
        cutPower(ROOT, root);
    }

    @Override
    public WritableFile append(Path file) throws IOException {
        if (!exists(file)) {
            link(file, "create");
        }
        Inode inode = existing(file);
        return new WritableFile() {
            @Override
            public void write(byte[] bytes, int from, int length) throws IOException {
                if (file.toString().endsWith(".aof")) {
                    beforeAofWrite.run();
                }
                change("write " + length + " bytes to", file);
                if (outages.strikes(Outages.Kind.WRITE)) {
                    inode.bytes.append(bytes, from, survivors(length));
                    throw new IOException("No space left on device");
                }
                inode.bytes.append(bytes, from, length);
            }

            @Override
            public void sync() throws IOException {
                change("sync", file);
                if (outages.strikes(Outages.Kind.SYNC)) {
                    inode.syncsAreVoid = true;
                    failedToSync.add(inode);
                    throw new IOException("Input/output error");
                }
                if (!inode.syncsAreVoid) {
                    inode.syncedBytes = inode.bytes.size();
                }
            }

            @Override
            public void truncate(long size) throws IOException {
                change("truncate", file);
                failIn(Outages.Kind.WRITE);
                inode.bytes.truncate((int) size);
                inode.syncedBytes = Math.min(inode.syncedBytes, (int) size);
            }

            @Override
            public void close() {}
        };
    }

    @Override
    public InputStream read(Path file) throws IOException {
        return new LiveInput(existing(file).bytes);
    }

    @Override
    public boolean exists(Path path) {
        return find(path) != null;
    }

    @Override
    public long size(Path file) throws IOException {
        return existing(file).bytes.size();
    }

    @Override
    public List<Path> list(Path folder) throws IOException {
        return List.copyOf(existing(folder).entries.keySet());
    }

    @Override
    public void rename(Path source, Path target) throws IOException {
        assertThat(folderOf(target)).as("the folder of a rename's target").isEqualTo(folderOf(source));
        change("rename " + source + " to", target);
        failIn(Outages.Kind.NAME);
        Inode folder = existing(folderOf(source));
        folder.entries.put(target, existing(source));
        folder.entries.remove(source);
        folder.noteEntries();
        // What a server publishes after a failure is suspect, so a restart often reads it before it is replaced.
        boolean isLoadedAtStart =
                target.endsWith("dump.rdb") || target.toString().endsWith(".manifest");
        if (isLoadedAtStart && outages.takeRecentStrike() && callsUntilCrash == UNARMED && !time.oneIn(4)) {
            crashAfter(1 + time.below(4));
        }
    }

    @Override
    public void delete(Path file) throws IOException {
        if (exists(file)) {
            change("delete", file);
            failIn(Outages.Kind.NAME);
            Inode folder = existing(folderOf(file));
            folder.entries.remove(file);
            folder.noteEntries();
        }
    }

    @Override
    public void createFolder(Path folder) throws IOException {
        if (!exists(folder)) {
            link(folder, "create the folder");
        }
    }

    @Override
    public void syncFolder(Path folder) throws IOException {
        change("sync the folder", folder);
        failIn(Outages.Kind.SYNC);
        existing(folder).syncEntries();
    }

    @Override
    public String describe(Path path) {
        return name + "/" + path;
    }

    private void link(Path path, String action) throws IOException {
        change(action, path);
        failIn(Outages.Kind.NAME);
        Inode folder = existing(folderOf(path));
        folder.entries.put(path, new Inode());
        folder.noteEntries();
        if (path.toString().contains(".torn-")) {
            sightings.add(Sighting.TORN_TAIL_CUT);
        }
    }

    private void change(String action, Path path) {
        if (callsUntilCrash == 0) {
            sightings.add(Sighting.CRASH_BETWEEN_DISK_CALLS);
            crashed = true;
            throw new Crash();
        }
        if (callsUntilCrash > 0) {
            callsUntilCrash--;
        }
        time.note(name, () -> "disk: " + action + " ./" + path);
    }

    private void failIn(Outages.Kind kind) throws IOException {
        if (outages.strikes(kind)) {
            throw new IOException("Input/output error");
        }
    }

    private void cutPower(Path path, Inode inode) {
        int changes = inode.versions.size() - 1;
        int keptChanges = survivors(changes);
        if (keptChanges < changes) {
            sightings.add(Sighting.NAME_UNDONE);
            time.note(
                    name, () -> "disk: ./" + path + " loses its last " + (changes - keptChanges) + " changes of names");
            inode.entries.clear();
            inode.entries.putAll(inode.versions.get(keptChanges));
        }
        inode.syncEntries();
        tearTail(path, inode);
        inode.entries.forEach(this::cutPower);
    }

    private void tearTail(Path path, Inode inode) {
        int size = inode.bytes.size();
        int kept = inode.syncedBytes + survivors(size - inode.syncedBytes);
        if (kept < size) {
            // A file's size can reach the disk before its bytes do.
            int zeros = survivors(size - kept);
            time.note(
                    name,
                    () -> "disk: ./" + path + " keeps " + kept + " of " + size + " bytes, then " + zeros + " zeros");
            inode.bytes.truncate(kept);
            inode.bytes.append(new byte[zeros]);
            if (zeros > 0) {
                sightings.add(Sighting.TAIL_ZEROED);
            }
        }
        inode.syncedBytes = inode.bytes.size();
    }

    private int survivors(int unsynced) {
        return time.oneIn(3) ? 0 : time.below(unsynced + 1);
    }

    private Inode existing(Path path) throws NoSuchFileException {
        Inode inode = find(path);
        if (inode == null) {
            throw new NoSuchFileException(path.toString());
        }
        return inode;
    }

    private @Nullable Inode find(Path path) {
        if (path.equals(ROOT)) {
            return root;
        }
        Inode folder = find(folderOf(path));
        return folder == null ? null : folder.entries.get(path);
    }

    private static Path folderOf(Path path) {
        return Objects.requireNonNullElse(path.getParent(), ROOT);
    }
}
