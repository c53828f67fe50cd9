package dev.ebb.replication.primary;

/** How far a replica may fall behind: never past the hard limit, nor past the soft one for long. 0 is no limit. */
public record BufferLimit(long hardBytes, long softBytes, long softSeconds) {}
