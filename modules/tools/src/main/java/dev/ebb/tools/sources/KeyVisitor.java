package dev.ebb.tools.sources;

import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.Value;
import dev.ebb.rdb.format.UnsupportedDataException;
import java.io.IOException;
import java.time.Instant;

/** Is shown the keys of a {@link DataSet}. */
public interface KeyVisitor {
    /** Lets a source skip the work of fetching a value. A key that is not wanted is not visited. */
    default boolean wants(int database, Slice key) {
        return true;
    }

    /** @param value holds the key and its deadline too, and is good only during this call */
    void visit(int database, Value value) throws IOException;

    /**
     * Is told of a running server's key that Ebb cannot decode, such as a module's. If this returns, the other keys
     * follow. A file can't be read past such a key.
     */
    default void visitUnsupported(int database, Slice key, UnsupportedDataException problem) throws IOException {
        throw problem;
    }

    /** Is told, before the keys of each log that records times, when they last changed. */
    default void visitDataTime(Instant lastChange) {}

    /** Is shown the code of each function library in a file. A running server's are not fetched. */
    default void visitLibrary(Slice code) {}
}
