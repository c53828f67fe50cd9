package dev.ebb.keyspace.zsets;

import dev.ebb.base.bytes.Slice;

/** Is shown members one by one, and must not change their set. */
public interface ScoreVisitor {
    /**
     * @param name a view that is good only for this call
     * @return whether to go on
     */
    boolean visit(Slice name, double score);
}
