package dev.ebb.rdb;

import dev.ebb.base.bytes.Numbers;
import dev.ebb.base.bytes.Slice;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where the data in a file stands in the replication stream, so that a restart needs no full sync.
 *
 * @param id of the stream
 * @param offset how many of its bytes the data follows from
 * @param database the one that the stream has selected there
 */
public record SavedPosition(String id, long offset, int database) {
    private static final String ID = "repl-id";
    private static final String OFFSET = "repl-offset";
    private static final String DATABASE = "repl-stream-db";

    /** Null if the snapshot's header has none. */
    public static @Nullable SavedPosition read(Map<String, String> header) {
        String id = header.get(ID);
        long offset = Numbers.parseOrMin(Slice.of(header.getOrDefault(OFFSET, "")));
        long database = Numbers.parseOrMin(Slice.of(header.getOrDefault(DATABASE, "")));
        return id == null || offset < 0 || database < 0 || database > Integer.MAX_VALUE
                ? null
                : new SavedPosition(id, offset, (int) database);
    }

    public void writeTo(Map<String, String> header) {
        header.put(DATABASE, Integer.toString(database));
        header.put(ID, id);
        header.put(OFFSET, Long.toString(offset));
    }

    public static void removeFrom(Map<String, String> header) {
        List.of(ID, OFFSET, DATABASE).forEach(header::remove);
    }
}
