package dev.ebb.tools.sources;

import java.io.IOException;

/** The keys of one copy of the data, wherever they are. {@link DataSets} finds the one that a person means. */
public interface DataSet {
    /** Its path, or its URL without the password. */
    String name();

    /**
     * Shows each key, in no order. Files also have the keys that are past their deadline.
     *
     * @throws IOException if the keys that were shown may not be all, or not sound
     */
    void forEachKey(KeyVisitor visitor, Progress progress) throws IOException;
}
