package dev.ebb.keyspace.eviction;

import dev.ebb.keyspace.Database;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The best victims that sampling has seen, kept from one eviction to the next. That memory is what brings a few samples
 * close to true LRU. A candidate is only a hint: its key may have been used, moved or deleted since.
 */
final class Candidates {
    /** The higher its score, the sooner a key should go. */
    record Candidate(Database database, long hash, long ref, long score) {}

    static final int CAPACITY = 16;

    /** In ascending order of score, so the best victim is the last. */
    private final List<Candidate> ranked = new ArrayList<>(CAPACITY + 1);

    boolean wants(long score) {
        return ranked.size() < CAPACITY || score > ranked.get(0).score();
    }

    void add(Candidate candidate) {
        ranked.removeIf(other -> other.ref() == candidate.ref());
        int at = 0;
        while (at < ranked.size() && ranked.get(at).score() < candidate.score()) {
            at++;
        }
        ranked.add(at, candidate);
        if (ranked.size() > CAPACITY) {
            ranked.remove(0);
        }
    }

    long bestScore() {
        return ranked.isEmpty() ? Long.MIN_VALUE : ranked.get(ranked.size() - 1).score();
    }

    void clear() {
        ranked.clear();
    }

    @Nullable
    Candidate takeBest() {
        return ranked.isEmpty() ? null : ranked.remove(ranked.size() - 1);
    }
}
