package dev.ebb.sharding.parts;

/**
 * The first word of each item of a stream. An id is two numbers. The names are in the shards' logs, so they never change.
 */
enum StreamItem {
    /** Its id, how many words follow, and its field names and values. */
    ENTRY,
    /** The last id, how many entries were ever added, and the greatest deleted id. It follows the entries. */
    HISTORY,
    /** Its name, its last delivered id, and how many entries it has read. */
    GROUP,
    /** Its group, its name, and when it was last seen and last active. */
    CONSUMER,
    /** The group, the consumer, the id, the time of delivery, and how many deliveries there were. */
    PENDING,
    /** The group, the id, and how many deliveries there were. These come in the order of their release. */
    RELEASED,
    /** The seconds and the count that limit idempotent ids, and 1 if they are the stream's own, or else 0. */
    WINDOW,
    /** The producer, an idempotent id, and its entry's id. These come in the order of their arrival. */
    MESSAGE,
    /** How many idempotent ids were ever added, and how many duplicates were dropped. */
    COUNTS
}
