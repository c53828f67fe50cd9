package dev.ebb.replication.history;

import dev.ebb.rdb.SavedPosition;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An offset with the id of its stream. Together they name one state of the data.
 *
 * @param offset how many bytes of the stream come before it. PSYNC and INFO's first-byte fields count from 1 instead.
 */
public record StreamPosition(String id, long offset) {
    private static final Pattern ID = Pattern.compile("[0-9a-zA-Z]{40}");
    private static final Pattern OFFSET = Pattern.compile("[0-9]{1,18}");

    /** Null unless both are well formed. */
    public static @Nullable StreamPosition parse(String id, String offset) {
        return isId(id) && OFFSET.matcher(offset).matches() ? new StreamPosition(id, Long.parseLong(offset)) : null;
    }

    public static StreamPosition of(SavedPosition position) {
        return new StreamPosition(position.id(), position.offset());
    }

    /**
     * The position of a replica whose PSYNC asks for this byte, counted from 1. It is null for the id {@code ?}, which
     * means that the replica has no history.
     */
    public static @Nullable StreamPosition before(String id, long wantedByte) {
        return id.equals("?") ? null : new StreamPosition(id, wantedByte - 1);
    }

    public static boolean isId(String text) {
        return ID.matcher(text).matches();
    }

    @Override
    public String toString() {
        return id + ":" + offset;
    }
}
