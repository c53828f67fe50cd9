package dev.ebb.tools.diff;

/** A way in which the two sides disagree about a key. */
public enum Mismatch {
    ONLY_IN_A,
    ONLY_IN_B,
    TYPE,
    VALUE,
    DEADLINE,
    /** Those of a hash's fields, or of the members of a set or a sorted set. */
    MEMBER_DEADLINES,
    /** The id that a stream's next entry must come after. */
    LAST_ID,
    /** Which groups a stream has, how far each has read, and which entries are pending for which consumer. */
    CONSUMER_GROUPS,
    /** Only the consumers with no pending entry differ. Redis does not replicate one that a futile XCLAIM has made. */
    IDLE_CONSUMERS,
    /** Only the pending entries' counts differ. Redis does not replicate a consumer's reading its own entries again. */
    DELIVERY_COUNTS,
    /** The key was written too often to be compared: the two sides were never seen to agree, nor to stand still. */
    KEPT_CHANGING
}
