package dev.ebb.replication.history;

import dev.ebb.resp.Numbers;
import dev.ebb.resp.Slice;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a snapshot's header says of its place in the stream.
 *
 * @param database the one that the stream has selected there
 */
public record Bookmark(Position position, int database) {
    private static final String ID = "repl-id";
    private static final String OFFSET = "repl-offset";
    private static final String DATABASE = "repl-stream-db";

    /** Null if the header has none that this server can use. */
    public static @Nullable Bookmark read(Map<String, String> header, int databaseCount) {
        Position position = Position.parse(header.getOrDefault(ID, ""), header.getOrDefault(OFFSET, ""));
        long database = Numbers.parseOrMin(Slice.of(header.getOrDefault(DATABASE, "")));
        return position == null || database < 0 || database >= databaseCount
                ? null
                : new Bookmark(position, (int) database);
    }

    public void writeTo(Map<String, String> header) {
        header.put(DATABASE, Integer.toString(database));
        header.put(ID, position.id());
        header.put(OFFSET, Long.toString(position.offset()));
    }
}
