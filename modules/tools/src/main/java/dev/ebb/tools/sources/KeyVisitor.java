package dev.ebb.tools.sources;

import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.Value;
import java.io.IOException;

/** Is shown the keys of a {@link DataSet}. */
public interface KeyVisitor {
    /** Lets a source skip the work of fetching a value. A key that is not wanted is not visited. */
    default boolean wants(int database, Slice key) {
        return true;
    }

    /** @param value holds the key and its deadline too, and is good only during this call */
    void visit(int database, Value value) throws IOException;
}
