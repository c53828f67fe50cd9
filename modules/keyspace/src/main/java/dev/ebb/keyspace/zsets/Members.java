package dev.ebb.keyspace.zsets;

import dev.ebb.base.bytes.Slice;

/** One way to store a sorted set. Ranks count from 0 at the lowest score, and those that are passed in exist. */
sealed interface Members permits PackedMembers, IndexedMembers {
    long size();

    /** NaN for a name that is absent. */
    double score(Slice name);

    long countBefore(RangeBound cut);

    /** Returns the former score, or NaN. If memory runs out, nothing has changed. */
    double put(Slice name, double score);

    boolean remove(Slice name);

    void removeRanks(long first, long count);

    /** Returns false if the visitor stopped it. */
    boolean visit(long first, long count, boolean descending, ScoreVisitor visitor);
}
