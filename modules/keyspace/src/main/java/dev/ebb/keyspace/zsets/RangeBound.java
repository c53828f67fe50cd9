package dev.ebb.keyspace.zsets;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.bytes.Slice;
import org.jspecify.annotations.Nullable;

/** A place between the members of a sorted set, by score, by name or by both. It is mutable, so that a search allocates nothing. */
final class RangeBound {
    private double score;
    private @Nullable Slice name;
    private boolean pastEquals;

    RangeBound atScore(double wanted, boolean past) {
        return at(wanted, null, past);
    }

    /** Places the bound by name alone. Its score is NaN, which ties with every score. */
    RangeBound atName(Slice wanted, boolean past) {
        return at(Double.NaN, wanted, past);
    }

    /** Just after this member, or where it would be. */
    RangeBound after(double memberScore, Slice memberName) {
        return at(memberScore, memberName, true);
    }

    /** Every member with a lower score is before it. */
    double score() {
        return score;
    }

    /** Whether the name is needed to place a member with this score. Fetching one may cost a cache miss. */
    boolean ties(double otherScore) {
        return name != null && (otherScore == score || Double.isNaN(score));
    }

    /** For a score that does not {@linkplain #ties tie}. */
    boolean follows(double otherScore) {
        return pastEquals ? otherScore <= score : otherScore < score;
    }

    /** For a member whose score {@linkplain #ties ties}. */
    boolean follows(Slice otherName) {
        int order = otherName.compareTo(requireNonNull(name));
        return pastEquals ? order <= 0 : order < 0;
    }

    /**
     * Places the bound before or after a name, among the members with this score. With no name, it goes before or after
     * all members with this score.
     */
    RangeBound at(double newScore, @Nullable Slice newName, boolean past) {
        score = newScore;
        name = newName;
        pastEquals = past;
        return this;
    }
}
