package dev.ebb.keyspace.effects;

import dev.ebb.resp.Request;
import org.jspecify.annotations.Nullable;

/**
 * Repeats history from an AOF or a primary. It never expires, evicts or refuses for lack of memory, and it holds back
 * the commands after a MULTI until their EXEC. What it applies goes into this server's own effect stream too.
 */
public interface EffectApplier {
    /** Returns null, or the error that the command gave, such as for a name that is unknown. */
    @Nullable
    String apply(Request request);

    /** Whether the request should wait for a running snapshot. Applying it anyway is correct, but may stall. */
    boolean shouldWait(Request request);

    /** Whether a MULTI still awaits its EXEC. */
    boolean isInTransaction();

    /** The database that the last applied SELECT chose. */
    int database();

    /** Drops an unfinished transaction, and goes on in the given database. */
    void reset(int database);

    /** Comes before each run of requests, to read the clocks. */
    default void beginBatch() {}
}
