package dev.ebb.tools;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A FLUSHALL or a FLUSHDB in an AOF.
 *
 * @param time null if the log has none for it
 * @param database null for FLUSHALL
 * @param keysBefore in all databases
 */
public record Flush(@Nullable Instant time, @Nullable Integer database, long keysBefore) {
    public String command() {
        return database == null ? "FLUSHALL" : "FLUSHDB";
    }
}
