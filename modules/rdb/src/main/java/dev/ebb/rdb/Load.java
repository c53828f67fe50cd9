package dev.ebb.rdb;

import dev.ebb.base.time.Budget;
import java.io.Closeable;
import java.io.IOException;

/** The loading of files, in slices. */
public interface Load extends Closeable {
    /** Loads until the budget is spent, and returns whether all is loaded. A failure's message names file and place. */
    boolean advance(Budget budget) throws IOException;

    /** Whether it can do nothing until more bytes have arrived. */
    default boolean isWaiting() {
        return false;
    }

    long loadedBytes();

    long totalBytes();

    default double percentLoaded() {
        return 100.0 * loadedBytes() / Math.max(1, totalBytes());
    }
}
