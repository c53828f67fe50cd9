package dev.ebb.aof.recovery;

import dev.ebb.aof.format.Amendment;
import dev.ebb.aof.format.BatchLine;
import dev.ebb.rdb.SavedPosition;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Follows the times and positions of an AOF as it is read. The last position describes the loaded data only if nobody
 * has added or removed a command by hand, anywhere in the log. After such an edit the position is dropped, or a replica
 * would resume from data that differs from its own.
 */
final class ReplayProgress {
    /** What Redis writes under {@code aof-timestamp-enabled}, at most once a second. */
    private static final Pattern STAMP = Pattern.compile("#TS:(\\d{1,12})\r?\n");

    private final Map<String, String> header = new LinkedHashMap<>();
    private @Nullable Instant time;
    private @Nullable Instant stamp;
    private @Nullable SavedPosition last;
    private boolean edited;

    /** The time in a comment, or null if it is not one of Redis's stamps. */
    static @Nullable Instant stampIn(String comment) {
        Matcher seconds = STAMP.matcher(comment);
        return seconds.matches() ? Instant.ofEpochSecond(Long.parseLong(seconds.group(1))) : null;
    }

    void passSnapshot(Map<String, String> snapshotHeader) {
        header.putAll(snapshotHeader);
        last = SavedPosition.read(header);
    }

    void passBatch(BatchLine line) {
        edited |= line.position() != null && line.previousOffset() != (last == null ? 0 : last.offset());
        last = line.position();
        time = Instant.ofEpochMilli(line.timeMs());
        stamp = null;
    }

    void passComment(String comment) {
        Instant stamped = stampIn(comment);
        stamp = stamped == null ? stamp : stamped;
        Amendment amendment = Amendment.parse(comment);
        if (amendment != null) {
            header.put(amendment.field(), amendment.value());
        }
    }

    @Nullable
    Instant time() {
        return time;
    }

    void passCommandOutsideBatches() {
        time = stamp;
        edited = true;
    }

    /** The header that a snapshot of the data read so far would have. */
    Map<String, String> header() {
        Map<String, String> fields = new LinkedHashMap<>(header);
        SavedPosition.removeFrom(fields);
        if (last != null && !edited) {
            last.writeTo(fields);
        }
        return fields;
    }
}
