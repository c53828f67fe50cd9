package dev.ebb.lab.history;

/**
 * One thing that happened in a drill. Times are microseconds since its history began.
 *
 * @param actor a client or a node: one lane of the timeline
 * @param subject a key, a lock, a fault or a measure
 */
public record Event(String actor, Kind kind, String subject, long value, long startUs, long endUs, Outcome outcome) {
    /** As a value: the key was absent, or the lock has no token. */
    public static final long NONE = -1;

    public enum Kind {
        /** From the request to the reply. */
        WRITE,
        READ,
        /** A value that a last look, after all faults, has found. */
        FOUND,
        /** The time in which a client believed that a lock was its own. The value is its fencing token. */
        HOLD,
        /** A key's lifetime, which ends at its deadline. */
        LIFETIME,
        FAULT,
        /** A step in recovering, such as a promotion or a restart. */
        REPAIR,
        /** Slots go to another shard. */
        MOVE,
        /** One point of a chart. */
        SAMPLE
    }

    public enum Outcome {
        OK,
        /** The server said no, so it did not happen. */
        REFUSED,
        /** No answer came, so it may have happened or not. */
        UNKNOWN
    }

    public boolean isOk() {
        return outcome == Outcome.OK;
    }

    public long durationUs() {
        return endUs - startUs;
    }
}
