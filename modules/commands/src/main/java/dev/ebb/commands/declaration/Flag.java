package dev.ebb.commands.declaration;

/** What the dispatcher, and clients through COMMAND, need to know of a command. */
public enum Flag {
    /** May change data. */
    WRITE,
    /** Reads data and changes none. */
    READONLY,
    /** May grow the data, so it is refused when memory is full. */
    DENYOOM,
    ADMIN,
    PUBSUB,
    NOSCRIPT,
    BLOCKING,
    /** Allowed while data is being loaded. */
    LOADING,
    /** Allowed on a replica that is cut off and refuses stale reads. */
    STALE,
    SKIP_MONITOR,
    SKIP_SLOWLOG,
    /** Takes constant or logarithmic time. */
    FAST,
    NO_AUTH,
    NO_MULTI,
    /** Allowed while a script is running too long. */
    ALLOW_BUSY,
    /** Not a write as such, but it may add to the stream, so it waits while writes are paused. */
    MAY_REPLICATE,
    /** Not for every user, though no ADMIN command. */
    DANGEROUS,
    /** Its reply shows no data, so it need not wait for any to be durable. */
    UNGATED,
    /** Runs at once after MULTI, where other commands are queued. */
    UNQUEUED
}
