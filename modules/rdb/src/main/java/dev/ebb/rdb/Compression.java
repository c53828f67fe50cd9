package dev.ebb.rdb;

/** How a snapshot is compressed: the values of {@code rdbcompression}. */
public enum Compression {
    /** Long strings with LZF, as Redis does. */
    YES,
    NO,
    /** The whole file in an LZ4 frame, which Redis loads only after {@code lz4 -d}. */
    LZ4
}
