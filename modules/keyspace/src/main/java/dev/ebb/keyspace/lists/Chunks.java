package dev.ebb.keyspace.lists;

import dev.ebb.base.bytes.Slice;

/** Where a list keeps its {@link Elements}. A chunk that gains bytes may move; one that loses them stays. */
sealed interface Chunks permits PackedChunk, ChunkChain {
    /** How many elements all chunks hold. */
    long size();

    long outermost(End end);

    /** The neighbour, or {@link Memory#NULL}. */
    long beside(long chunk, End side);

    int count(long chunk);

    /** The view is reused. */
    Slice bytes(long chunk);

    /** Puts an element in place of some bytes, which are one element or none, and returns the chunk. */
    long put(long chunk, int place, int replacedBytes, Slice element);

    /** Removes the elements between two places. The chunk stays, even if it is now empty. */
    void cut(long chunk, int from, int to, int count);

    /** Takes a chunk away with its elements. */
    void drop(long chunk);

    /** Drops a chunk that is empty, or wins back its room, perhaps by emptying it into one neighbour. */
    void tidy(long chunk, End side);
}
