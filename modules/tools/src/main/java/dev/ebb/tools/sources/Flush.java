package dev.ebb.tools.sources;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A FLUSHALL or a FLUSHDB in a log.
 *
 * @param number counts the log's flushes, from 1
 * @param time null if the log has none for it
 * @param database null for FLUSHALL
 * @param keysBefore in all databases
 */
public record Flush(
        long number, @Nullable Instant time, @Nullable Integer database, long keysBefore) {
    public String command() {
        return database == null ? "FLUSHALL" : "FLUSHDB";
    }
}
