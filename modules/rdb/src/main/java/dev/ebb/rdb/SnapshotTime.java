package dev.ebb.rdb;

import dev.ebb.base.bytes.Numbers;
import dev.ebb.base.bytes.Slice;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** When a snapshot was cut, as its header has it. Redis's field is in seconds, so Ebb adds a finer one. */
public final class SnapshotTime {
    private static final String SECONDS = "ctime";
    private static final String MILLISECONDS = "ctime-ms";

    private SnapshotTime() {}

    /** Null if the header doesn't say. */
    public static @Nullable Instant read(Map<String, String> header) {
        long millis = Numbers.parseOrMin(Slice.of(header.getOrDefault(MILLISECONDS, "")));
        if (millis >= 0) {
            return Instant.ofEpochMilli(millis);
        }
        long seconds = Numbers.parseOrMin(Slice.of(header.getOrDefault(SECONDS, "")));
        return seconds >= 0 && seconds <= Long.MAX_VALUE / 1000 ? Instant.ofEpochSecond(seconds) : null;
    }

    static void writeTo(Map<String, String> header, long timeMs) {
        header.put(SECONDS, Long.toString(timeMs / 1000));
        header.put(MILLISECONDS, Long.toString(timeMs));
    }
}
