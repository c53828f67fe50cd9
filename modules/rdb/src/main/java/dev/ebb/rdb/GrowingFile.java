package dev.ebb.rdb;

import java.nio.file.Path;

/** A file that is read while it is being written. The answers change only between turns of the keyspace's thread. */
public interface GrowingFile {
    Path path();

    /** How many bytes can be read so far. */
    long size();

    /** Its final size if that has been announced, and else its present one. */
    long expectedSize();

    boolean isWhole();

    /** Whether it will never be whole. */
    boolean isAbandoned();
}
