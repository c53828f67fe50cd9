package dev.ebb.commands.declaration;

/** The subjects by which commands are documented. */
public enum Group {
    BITMAP,
    CLUSTER,
    CONNECTION,
    GENERIC,
    GEO,
    HASH,
    HYPERLOGLOG,
    LIST,
    PUBSUB,
    SCRIPTING,
    SERVER,
    SET,
    SORTED_SET,
    STREAM,
    STRING,
    TRANSACTIONS
}
