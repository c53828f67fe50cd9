package dev.ebb.keyspace.zsets;

import dev.ebb.base.bytes.Slice;

/** A copy of one member of a sorted set. The natural order is the set's. */
public record Scored(Slice name, double score) implements Comparable<Scored> {
    @Override
    public int compareTo(Scored other) {
        return score == other.score ? name.compareTo(other.name) : Double.compare(score, other.score);
    }
}
