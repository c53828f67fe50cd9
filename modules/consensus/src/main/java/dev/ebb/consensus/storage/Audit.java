package dev.ebb.consensus.storage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RaftConfigurationProto;
import org.apache.ratis.thirdparty.com.google.protobuf.InvalidProtocolBufferException;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a member's files are sound or damaged. It reads them all, and changes none.
 *
 * <p>They are sound if a crash between any two of Ratis's steps could have left them so. Such a crash loses nothing
 * that this node has acknowledged, and {@link CrashRepair} clears up after it. Anything else is damage.
 */
public final class Audit {
    private final RaftFolder folder;
    private final Watermark watermark;
    private final @Nullable StoredSnapshot snapshot;
    private final LogSurvey log;
    private final boolean isJoining;
    private final @Nullable String damage;

    /** @throws IOException if a file cannot be read, which is no verdict on what it holds */
    public Audit(RaftFolder folder) throws IOException {
        this.folder = folder;
        // The watermark is read first. If the member is running, a watermark that was read after the log could name
        // entries that were appended in between, which would look like a loss.
        watermark = Watermark.read(folder);
        List<SegmentFile> segments = folder.segments();
        snapshot = newestPublished(folder.snapshots(), segments);
        log = new LogSurvey(segments, snapshotIndex());
        isJoining = folder.isJoining();
        damage = findDamage();
    }

    /** The first damage that was found, or null. */
    public @Nullable String damage() {
        return damage;
    }

    /** Says where a crash has cut a write short, if it has. */
    public @Nullable String tornWrite() {
        return log.tornWrite();
    }

    /** Why the folder may lack writes that this node has acknowledged, or the group had before it came; or null. */
    public @Nullable String whyIncomplete() {
        if (damage == null && isJoining) {
            return folder.root() + " is of a node that had yet to finish joining its group";
        }
        return damage;
    }

    /** The last entry that the snapshot and the sound part of the log stand for, or null if there is none. */
    public @Nullable LogPosition end() {
        if (snapshot != null && (log.extents().isEmpty() || log.lastTerm() < snapshot.term())) {
            // Entries of an earlier term than the snapshot's are what a deposed leader left, and never committed.
            return new LogPosition(snapshot.term(), snapshot.index());
        }
        return log.extents().isEmpty() ? null : new LogPosition(log.lastTerm(), log.lastIndex());
    }

    /** The snapshot that the log continues from, or null. It may be damaged. */
    public @Nullable StoredSnapshot snapshot() {
        return snapshot;
    }

    /** Reads the entries after the snapshot, as far as they are sound. */
    public StoredEntries entries() {
        return new StoredEntries(log.extents(), snapshotTerm(), snapshotIndex());
    }

    /** The size of the snapshot and the sound part of the log. */
    public long bytes() throws IOException {
        return (snapshot == null ? 0 : Files.size(snapshot.path()))
                + log.extents().stream().mapToLong(LogSurvey.Extent::bytes).sum();
    }

    /** Whether the node stopped while it was making the folder, before that held anything that the group counts on. */
    boolean isBlank() {
        return isJoining ? log.lastIndex() < 0 : hasNoHistory() && Files.notExists(folder.memberList());
    }

    /** The last entry that a restore would reach, or -1. */
    long restorableIndex() throws IOException {
        try {
            verifySnapshot();
            return log.lastIndex();
        } catch (DamageException e) {
            return -1;
        }
    }

    LogSurvey log() {
        return log;
    }

    Watermark watermark() {
        return watermark;
    }

    /**
     * Release 0.1.0 writes a snapshot first and its digest second, and drops the older files only after both. So a snapshot
     * without a digest is passed over while the older files can stand in for it. Once they cannot, its digest has been lost.
     */
    private static @Nullable StoredSnapshot newestPublished(List<StoredSnapshot> all, List<SegmentFile> segments) {
        long logStart = segments.isEmpty() ? Long.MAX_VALUE : segments.get(0).firstIndex();
        StoredSnapshot newest = null;
        for (StoredSnapshot next : all) {
            boolean olderFilesSuffice = logStart <= (newest == null ? 0 : newest.index() + 1);
            if (Files.exists(next.digestFile()) || !olderFilesSuffice) {
                newest = next;
            }
        }
        return newest;
    }

    private long snapshotIndex() {
        return snapshot == null ? -1 : snapshot.index();
    }

    private long snapshotTerm() {
        return snapshot == null ? 0 : snapshot.term();
    }

    /** Whether it holds nothing but, perhaps, a copy of the seed. */
    private boolean hasNoHistory() {
        return log.extents().isEmpty() && snapshotIndex() <= Seed.INDEX;
    }

    private @Nullable String findDamage() throws IOException {
        try {
            log.requireSound();
            requireInLog(watermark.committedIndex());
            if (!isBlank()) {
                if (hasNoHistory() && !isJoining) {
                    throw new DamageException(folder.logFolder(), "has lost its log");
                }
                verifyVote();
                verifyMemberList();
                verifySnapshot();
            }
            return null;
        } catch (DamageException e) {
            return e.getMessage();
        }
    }

    /** One entry may be missing from a log that ends as if torn: a torn last entry is dropped even if it had committed. */
    private void requireInLog(long committedIndex) throws DamageException {
        if (committedIndex > log.lastIndex() + (log.mayBeTorn() ? 1 : 0)) {
            throw new DamageException(
                    folder.logFolder(),
                    "has lost entries " + (log.lastIndex() + 1) + " to " + committedIndex + ", which had committed");
        }
    }

    private void verifySnapshot() throws IOException {
        if (snapshot != null) {
            snapshot.verify();
        }
    }

    /**
     * Ratis stores a new term in this file before it accepts an entry or a snapshot of that term, so an older term
     * there is damage.
     */
    private void verifyVote() throws IOException {
        Path file = folder.vote();
        if (Files.notExists(file)) {
            throw new DamageException(file, "is missing");
        }
        if (termIn(Files.readString(file, ISO_8859_1)) < Math.max(log.lastTerm(), snapshotTerm())) {
            throw new DamageException(file, "is damaged: it lacks a vote, or a term as late as the log's");
        }
    }

    /** Gives -1 unless the text has a term and a vote, and nothing else. */
    private static long termIn(String text) throws IOException {
        Properties fields = new Properties();
        try {
            fields.load(new StringReader(text));
            return fields.size() == 2 && fields.containsKey("votedFor")
                    ? Long.parseLong(fields.getProperty("term"))
                    : -1;
        } catch (IllegalArgumentException e) {
            return -1;
        }
    }

    private void verifyMemberList() throws IOException {
        Path file = folder.memberList();
        if (Files.notExists(file)) {
            if (log.memberLists().isEmpty() && !isJoining) {
                throw new DamageException(file, "is missing");
            }
            return;
        }
        LogEntryProto stored;
        try {
            stored = LogEntryProto.parseFrom(Files.readAllBytes(file));
        } catch (InvalidProtocolBufferException e) {
            throw new DamageException(file, "is damaged: it cannot be parsed");
        }
        if (stored.getConfigurationEntry().getPeersCount() == 0 || contradictsLog(stored)) {
            throw new DamageException(file, "is damaged: it is not the list of members that the log has had");
        }
    }

    /** The file has no checksum of its own. It is a copy of an entry, so the watermark or the log can vouch for it. */
    private boolean contradictsLog(LogEntryProto stored) throws DamageException {
        long index = stored.getIndex();
        int checksum = Watermark.checksumOf(stored.getConfigurationEntry());
        if (index == watermark.listIndex() && checksum != watermark.listChecksum()) {
            return true;
        }
        // A list that came with a leader's snapshot has no term, and may be ahead of this node's log.
        if (stored.getTerm() == 0 || index <= snapshotIndex()) {
            return false;
        }
        requireInLog(index);
        RaftConfigurationProto logged = log.memberLists().get(index);
        return index <= log.lastIndex() && (logged == null || Watermark.checksumOf(logged) != checksum);
    }
}
