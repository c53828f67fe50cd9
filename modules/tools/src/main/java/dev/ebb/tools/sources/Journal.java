package dev.ebb.tools.sources;

import dev.ebb.rdb.Load;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The loading of a snapshot and the commands after it, which can say when each was written. */
interface Journal extends Load {
    /** When the snapshot was cut, or null without one, or if it doesn't say. */
    @Nullable
    Instant baseTime();

    /** When the command that is being repeated was written, or null if the log doesn't say. */
    @Nullable
    Instant time();

    /** The fields in the header of its snapshot. */
    Map<String, String> header();

    /** What it has loaded beside the keys, as fields for a snapshot's header. */
    Map<String, String> state();
}
