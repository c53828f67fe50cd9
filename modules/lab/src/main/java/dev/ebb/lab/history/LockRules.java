package dev.ebb.lab.history;

import static java.util.Objects.requireNonNull;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the holds of one lock must obey: two clients never hold it at once, and its fencing tokens only grow.
 *
 * <p>Holds that only touch do not overlap. One client's holds may overlap, as those of a re-entrant lock do, and may
 * share a token as long as there is no gap between them, as renewals do.
 */
public final class LockRules {
    private LockRules() {}

    public enum Rule {
        NO_OVERLAP("two clients held the lock at once"),
        NO_REPEATED_TOKEN("a fencing token was given twice"),
        NO_FALLEN_TOKEN("a fencing token fell below an earlier one");

        private final String violation;

        Rule(String violation) {
            this.violation = violation;
        }

        public String violation() {
            return violation;
        }
    }

    /** Times may be in any unit. The source is whatever the caller wants back in a breach. */
    public record Hold<T>(
            T source,
            String client,
            long start,
            long end,
            @Nullable BigInteger token) {
        /** Two holds within one tick of the clock could have come in either order. */
        boolean isSurelyBefore(Hold<T> other) {
            return end <= other.start && start < other.end;
        }
    }

    public record Breach<T>(Rule rule, T hold, T earlier) {}

    /** A hold is named at most once for an overlap, and at most once for its token. */
    public static <T> List<Breach<T>> breaches(List<Hold<T>> holds) {
        List<Hold<T>> byStart = new ArrayList<>(holds);
        byStart.sort(Comparator.<Hold<T>>comparingLong(Hold::start).thenComparingLong(Hold::end));
        List<Breach<T>> breaches = new ArrayList<>();
        findOverlaps(byStart, breaches);
        findBadTokens(byStart.stream().filter(hold -> hold.token != null).toList(), breaches);
        return breaches;
    }

    private static <T> void findOverlaps(List<Hold<T>> byStart, List<Breach<T>> breaches) {
        // The hold that ends last so far, and the one that ends last among those of the other clients.
        Hold<T> longest = null;
        Hold<T> runnerUp = null;
        for (Hold<T> hold : byStart) {
            boolean isSameClient = longest != null && longest.client.equals(hold.client);
            Hold<T> rival = isSameClient ? runnerUp : longest;
            if (rival != null && hold.start < rival.end) {
                breaches.add(new Breach<>(Rule.NO_OVERLAP, hold.source, rival.source));
            }
            if (longest == null || hold.end > longest.end) {
                runnerUp = rival;
                longest = hold;
            } else if (!isSameClient && (runnerUp == null || hold.end > runnerUp.end)) {
                runnerUp = hold;
            }
        }
    }

    private static <T> void findBadTokens(List<Hold<T>> byStart, List<Breach<T>> breaches) {
        List<Hold<T>> byEnd = new ArrayList<>(byStart);
        byEnd.sort(Comparator.comparingLong(Hold::end));
        Map<BigInteger, Hold<T>> lastHolders = new HashMap<>();
        Hold<T> highest = null;
        int ended = 0;
        for (Hold<T> hold : byStart) {
            for (; ended < byEnd.size() && byEnd.get(ended).isSurelyBefore(hold); ended++) {
                if (highest == null || tokenOf(byEnd.get(ended)).compareTo(tokenOf(highest)) > 0) {
                    highest = byEnd.get(ended);
                }
            }
            Hold<T> same = lastHolders.get(tokenOf(hold));
            if (same != null && !(same.client.equals(hold.client) && hold.start <= same.end)) {
                breaches.add(new Breach<>(Rule.NO_REPEATED_TOKEN, hold.source, same.source));
            } else if (highest != null && tokenOf(hold).compareTo(tokenOf(highest)) < 0) {
                breaches.add(new Breach<>(Rule.NO_FALLEN_TOKEN, hold.source, highest.source));
            }
            if (same == null || hold.end > same.end) {
                lastHolders.put(tokenOf(hold), hold);
            }
        }
    }

    private static BigInteger tokenOf(Hold<?> hold) {
        return requireNonNull(hold.token);
    }
}
