package dev.ebb.aof.recovery;

import dev.ebb.aof.format.BatchLine;
import dev.ebb.rdb.Bookmark;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Follows the bookmarks of an AOF as it is read. The last holds for the data only if nothing has been added or taken
 * out by hand since its stream began: otherwise a replica would go on from data that differs from its own.
 */
final class Trail {
    private Map<String, String> header = Map.of();
    private @Nullable Bookmark last;
    private @Nullable String editedStream;

    void passSnapshot(Map<String, String> snapshotHeader) {
        header = snapshotHeader;
        last = Bookmark.read(header);
    }

    void passBatch(BatchLine line) {
        if (last != null && last.offset() != line.previousOffset()) {
            editedStream = last.id();
        }
        last = line.bookmark();
    }

    void passCommandOutsideBatches() {
        if (last != null) {
            editedStream = last.id();
        }
    }

    /** The header that a snapshot of the data read so far would have. */
    Map<String, String> header() {
        Map<String, String> fields = new LinkedHashMap<>(header);
        Bookmark.removeFrom(fields);
        if (last != null && !last.id().equals(editedStream)) {
            last.writeTo(fields);
        }
        return fields;
    }
}
