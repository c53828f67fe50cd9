package dev.ebb.consensus.storage;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.io.Worker;
import dev.ebb.server.host.FileErrors;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The folder {@code consensus} of a running member: Ratis's {@link RaftFolder}, and what Ebb keeps beside it.
 *
 * <p>Invariant: once {@link #open} has returned, the folder holds either no log, or one that has passed its {@link Audit}.
 * A log leaves the folder by a single rename, so a crash never leaves half of one behind.
 */
public final class MemberFolder {
    /** A transfer that has written nothing for so long has been given up by its leader. */
    private static final Duration TRANSFER_PATIENCE = Duration.ofSeconds(10);

    private static final Pattern UNFINISHED = Pattern.compile("(temp-)?staged.*|discarded");
    private static final Logger LOG = LoggerFactory.getLogger(MemberFolder.class);

    private final Path path;
    private final RaftFolder raft;
    private final Quarantine quarantine;
    private volatile boolean hasDamagedFolder;
    private volatile boolean isJoining;

    private MemberFolder(Path path) {
        this.path = path;
        raft = RaftFolder.in(path);
        quarantine = new Quarantine(requireNonNull(path.getParent()));
        isJoining = raft.isJoining();
    }

    /** Audits the folder, and leaves in it either a log that Ratis may vote with, or none. */
    public static MemberFolder open(Path path) throws IOException {
        MemberFolder folder = new MemberFolder(path);
        try {
            folder.recover();
        } catch (FileSystemException e) {
            throw FileErrors.explain("can't use " + e.getFile(), e);
        }
        return folder;
    }

    /** As of the last {@link #lookForDamagedFolders}. It does not touch the disk. */
    public boolean hasDamagedFolder() {
        return hasDamagedFolder;
    }

    public void lookForDamagedFolders() throws IOException {
        hasDamagedFolder = !quarantine.folders().isEmpty();
    }

    /**
     * Moves the log and the snapshot out of Ratis's way, for good.
     *
     * @param release makes Ratis close the files. From then on Ratis tells peers that this node has no log, which would
     *     let them found a new group. So {@link #hasDamagedFolder} becomes true first.
     */
    public void setAside(String damage, Worker.Task release) throws IOException {
        hasDamagedFolder = true;
        release.run();
        LOG.error(
                "{}. This node has set its log aside in {}, and will not vote until it has joined the group afresh",
                damage,
                quarantine.admit(raft));
        try {
            for (Path surplus : quarantine.surplus()) {
                LOG.warn("Deleting {}, as only {} damaged folders are kept", surplus, Quarantine.MAX_FOLDERS);
                discard(surplus);
            }
        } catch (IOException e) {
            // A disk that damages files may well refuse to read the older ones, and the rejoin does not need them.
            LOG.warn("Keeping more than {} damaged folders: {}", Quarantine.MAX_FOLDERS, FileErrors.reason(e));
        }
    }

    public boolean isJoining() {
        return isJoining;
    }

    /**
     * Records on disk whether this node is joining. The marker is synced, or else after a crash a joiner's empty log
     * could be taken for a member's.
     */
    public void setJoining(boolean joining) throws IOException {
        if (joining) {
            Files.write(raft.joiningMarker(), new byte[0]);
        } else {
            Files.deleteIfExists(raft.joiningMarker());
        }
        FileTrees.sync(path);
        isJoining = joining;
    }

    /** Puts a sound copy of the seed, if there is a seed, where {@link #stagedSeed} finds it. The original stays. */
    public void stage(Seed seed) throws IOException {
        if (!Files.notExists(seed.file())) {
            seed.copyTo(seedCopy());
        }
    }

    public Optional<Path> stagedSeed() {
        return Optional.of(seedCopy()).filter(Files::exists);
    }

    /** Ratis syncs the files of a new log, but not the folders that name them. */
    public void syncNewLog() throws IOException {
        for (Path folder : List.of(raft.logFolder(), raft.root(), path)) {
            FileTrees.sync(folder);
        }
    }

    public Watermark watermark() throws IOException {
        return Watermark.read(raft);
    }

    public void write(Watermark watermark) throws IOException {
        watermark.write(raft);
    }

    public DamageCheck newDamageCheck() {
        return new DamageCheck(raft);
    }

    /**
     * Deletes the half-received snapshots that no leader is sending any more. Each new try starts a folder of its own.
     *
     * @param receiving the lock that Ratis holds while it writes to one, or installs it
     */
    public void removeAbandonedTransfers(Object receiving, Instant now) throws IOException {
        if (raft.transfers().isEmpty()) {
            return;
        }
        synchronized (receiving) {
            for (Path transfer : raft.transfers()) {
                if (lastWriteTo(transfer).plus(TRANSFER_PATIENCE).isBefore(now)) {
                    Files.move(transfer, Files.createDirectories(bin()).resolve(FileTrees.nameOf(transfer)));
                }
            }
        }
        FileTrees.delete(bin());
    }

    private void recover() throws IOException {
        for (Path entry : FileTrees.list(path)) {
            if (UNFINISHED.matcher(FileTrees.nameOf(entry)).matches()) {
                FileTrees.delete(entry);
            }
        }
        if (Files.exists(raft.root())) {
            Audit audit = new Audit(raft);
            String damage = audit.damage();
            if (damage != null) {
                setAside(damage, () -> {});
            } else if (audit.isBlank()) {
                discard(raft.root());
            } else {
                CrashRepair.run(raft, audit);
            }
        }
        lookForDamagedFolders();
    }

    /** It is renamed first, as half of a folder would look damaged. */
    private void discard(Path folder) throws IOException {
        FileTrees.delete(bin());
        FileTrees.move(folder, bin());
        FileTrees.delete(bin());
    }

    private static Instant lastWriteTo(Path folder) throws IOException {
        FileTime last = Files.getLastModifiedTime(folder);
        for (Path file : FileTrees.list(folder)) {
            last = Collections.max(List.of(last, Files.getLastModifiedTime(file)));
        }
        return last.toInstant();
    }

    private Path seedCopy() {
        return path.resolve("staged-seed.rdb");
    }

    private Path bin() {
        return path.resolve("discarded");
    }
}
