package dev.ebb.consensus.storage;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RaftConfigurationProto;
import org.jspecify.annotations.Nullable;

/** A reading of the log after a snapshot, up to its end or its first damage. */
final class LogSurvey {
    /** The part of a segment that holds whole entries. */
    record Extent(SegmentFile segment, long lastIndex, int bytes) {}

    private final List<Extent> extents = new ArrayList<>();
    private final Map<Long, RaftConfigurationProto> memberLists = new HashMap<>();
    private final long snapshotIndex;
    private long lastIndex;
    private long lastTerm;
    private boolean endsInZeros;
    private @Nullable String tornWrite;
    private @Nullable DamageException damage;

    /** @param snapshotIndex -1 without a snapshot */
    LogSurvey(List<SegmentFile> segments, long snapshotIndex) throws IOException {
        this.snapshotIndex = snapshotIndex;
        lastIndex = snapshotIndex;
        try {
            for (int i = 0; i < segments.size(); i++) {
                SegmentFile segment = segments.get(i);
                boolean isLast = i == segments.size() - 1;
                // A crash can come before or amid the purge of what the snapshot has replaced.
                boolean isReplaced = segment.lastIndex() <= snapshotIndex
                        || (!isLast && segments.get(i + 1).firstIndex() <= snapshotIndex + 1);
                if (!isReplaced) {
                    read(segment, isLast);
                }
            }
        } catch (DamageException e) {
            damage = e;
        }
    }

    /** Those that have entries after the snapshot, in their order. */
    List<Extent> extents() {
        return extents;
    }

    /** The last entry that the snapshot and the sound part of the log hold, or -1. */
    long lastIndex() {
        return lastIndex;
    }

    /** The highest term that any entry has. */
    long lastTerm() {
        return lastTerm;
    }

    /** The lists of members after the snapshot, by their index. */
    Map<Long, RaftConfigurationProto> memberLists() {
        return memberLists;
    }

    /** Whether the log ends as it would if a crash had cut short the write of its next entry. */
    boolean mayBeTorn() {
        return endsInZeros || tornWrite != null;
    }

    /** Says where a write was cut short, if one was. */
    @Nullable
    String tornWrite() {
        return tornWrite;
    }

    void requireSound() throws DamageException {
        if (damage != null) {
            throw damage;
        }
    }

    private void read(SegmentFile segment, boolean isLast) throws IOException {
        if (segment.firstIndex() > lastIndex + 1 || (!extents.isEmpty() && segment.firstIndex() <= lastIndex)) {
            throw new DamageException(segment.path(), "stands where entry " + (lastIndex + 1) + " of the log belongs");
        }
        SegmentReader reader = new SegmentReader(segment);
        try {
            for (LogEntryProto entry = reader.next(); entry != null; entry = reader.next()) {
                lastTerm = Math.max(lastTerm, entry.getTerm());
                if (entry.hasConfigurationEntry() && entry.getIndex() > snapshotIndex) {
                    memberLists.put(entry.getIndex(), entry.getConfigurationEntry());
                }
            }
        } finally {
            if (reader.lastIndex() > lastIndex) {
                lastIndex = reader.lastIndex();
                extents.add(new Extent(segment, lastIndex, reader.position()));
            }
        }
        judgeEnding(segment, reader, isLast);
    }

    private void judgeEnding(SegmentFile segment, SegmentReader reader, boolean isLast) throws DamageException {
        SegmentReader.Ending ending = reader.ending();
        if (segment.isOpen() && isLast) {
            endsInZeros = ending == SegmentReader.Ending.ZEROS;
            if (ending == SegmentReader.Ending.TORN_WRITE) {
                tornWrite = segment.path() + " is incomplete from byte " + reader.position() + ", as a crash leaves it";
            }
            return;
        }
        if (reader.lastIndex() != segment.lastIndex() && !awaitsRenaming(segment, reader, isLast)) {
            throw new DamageException(segment.path(), "is cut short: it ends before entry " + (reader.lastIndex() + 1));
        }
    }

    /** Ratis changes a segment first and its name second, so a crash can leave a name that promises other entries. */
    private static boolean awaitsRenaming(SegmentFile segment, SegmentReader reader, boolean isLast) {
        if (segment.isOpen()) {
            // It has been closed, after a whole entry, and the next one has been begun.
            return reader.ending() != SegmentReader.Ending.TORN_WRITE;
        }
        // Entries that never committed have been cut off it, and the later segments deleted.
        return isLast && reader.ending() == SegmentReader.Ending.NOTHING && reader.lastIndex() >= segment.firstIndex();
    }
}
