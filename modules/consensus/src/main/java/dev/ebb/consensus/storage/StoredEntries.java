package dev.ebb.consensus.storage;

import dev.ebb.consensus.log.LogEntry;
import dev.ebb.rdb.format.UnsupportedDataException;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.StateMachineLogEntryProto;
import org.jspecify.annotations.Nullable;

/** Ebb's entries in an audited log, in their order. Nothing on disk says whether the last of them have committed. */
public final class StoredEntries {
    /** @param time when its leader appended it, or null if that was of release 0.1.0 */
    public record Stored(long index, long term, @Nullable Instant time, LogEntry entry) {}

    private final Deque<LogSurvey.Extent> extents;
    private final long snapshotTerm;
    private final long snapshotIndex;
    private @Nullable SegmentReader reader;

    StoredEntries(List<LogSurvey.Extent> extents, long snapshotTerm, long snapshotIndex) {
        this.extents = new ArrayDeque<>(extents);
        this.snapshotTerm = snapshotTerm;
        this.snapshotIndex = snapshotIndex;
    }

    /**
     * Returns null at the end.
     *
     * @throws UnsupportedDataException at an entry of a later release
     */
    public @Nullable Stored next() throws IOException {
        for (LogEntryProto found = nextOfRaft(); found != null; found = nextOfRaft()) {
            // What an earlier leader left here stays until the next append, even after a snapshot has overruled it.
            boolean counts = found.getIndex() > snapshotIndex && found.getTerm() >= snapshotTerm;
            if (counts && found.hasStateMachineLogEntry()) {
                return decode(found);
            }
        }
        return null;
    }

    private @Nullable LogEntryProto nextOfRaft() throws IOException {
        if (extents.isEmpty()) {
            return null;
        }
        LogSurvey.Extent extent = extents.element();
        if (reader == null) {
            reader = new SegmentReader(extent.segment());
        }
        LogEntryProto found = reader.next();
        if (found == null) {
            throw new IOException(extent.segment().path() + " has changed while it was being read");
        }
        if (found.getIndex() == extent.lastIndex()) {
            extents.remove();
            reader = null;
        }
        return found;
    }

    private static Stored decode(LogEntryProto found) throws UnsupportedDataException {
        StateMachineLogEntryProto request = found.getStateMachineLogEntry();
        try {
            LogEntry entry = LogEntry.decode(request.getLogData().asReadOnlyByteBuffer());
            return new Stored(found.getIndex(), found.getTerm(), CallIds.timeOf(request.getCallId()), entry);
        } catch (IOException e) {
            throw new UnsupportedDataException(e.getMessage() + ", at index " + found.getIndex());
        }
    }
}
