package dev.ebb.tools.inspect;

import dev.ebb.aof.recovery.BrokenAofException;
import dev.ebb.consensus.storage.LogPosition;
import dev.ebb.rdb.format.UnsupportedDataException;
import dev.ebb.sharding.state.ShardRecord;
import dev.ebb.tools.sources.Flush;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What reading one copy of the data showed.
 *
 * @param name its path, or its URL without the password
 * @param fileBytes null for a running server
 * @param shard the record of the shard whose files these are, or null
 * @param census of as much as could be read, and of a shard only the keys that it owns
 * @param functionLibraries null if a server won't tell
 */
public record Inspection(
        String name,
        Kind kind,
        @Nullable Long fileBytes,
        Verdict verdict,
        @Nullable Instant startTime,
        @Nullable Instant endTime,
        @Nullable ShardRecord shard,
        KeyCensus census,
        @Nullable Integer functionLibraries,
        LogFindings log) {

    public enum Kind {
        RDB,
        AOF,
        CONSENSUS,
        SERVER
    }

    /** From best to worst. */
    public enum Status {
        OK,
        TORN,
        UNSUPPORTED,
        DAMAGED
    }

    /** @param problem null if the data is sound */
    public record Verdict(Status status, @Nullable String problem) {
        static Verdict of(@Nullable IOException fault) {
            if (fault == null) {
                return new Verdict(Status.OK, null);
            }
            if (fault instanceof UnsupportedDataException) {
                return new Verdict(Status.UNSUPPORTED, fault.getMessage());
            }
            boolean isTorn = fault instanceof BrokenAofException broken && broken.isTornTail();
            return new Verdict(isTorn ? Status.TORN : Status.DAMAGED, fault.getMessage());
        }
    }

    /**
     * What only a log has.
     *
     * @param lastEntry that a restore of a member's folder would reach; null if it would fail, and for other sources
     * @param keptGenerations how many earlier generations of an AOF {@code aof-keep-history} has kept
     * @param historyStart when the oldest of those begins; null without any
     * @param flushes the latest of {@code flushCount}, oldest first, in the kept generations too
     * @param keyHistory null unless one was asked for
     */
    public record LogFindings(
            @Nullable LogPosition lastEntry,
            int keptGenerations,
            @Nullable Instant historyStart,
            long flushCount,
            List<Flush> flushes,
            @Nullable KeyChanges keyHistory) {
        static final LogFindings NONE = new LogFindings(null, 0, null, 0, List.of(), null);
    }

    public Status status() {
        return verdict.status();
    }

    public @Nullable String problem() {
        return verdict.problem();
    }
}
