package dev.ebb.commands.declaration;

/** What a command does to a key: one of the first four, which concern the key, and any of the rest, for its data. */
public enum KeyUse {
    /** Only reads it. */
    RO,
    /** Reads and changes it. */
    RW,
    /** Overwrites it. */
    OW,
    /** Removes it. */
    RM,
    /** Returns or copies data. */
    ACCESS,
    UPDATE,
    /** Only adds data. */
    INSERT,
    DELETE
}
