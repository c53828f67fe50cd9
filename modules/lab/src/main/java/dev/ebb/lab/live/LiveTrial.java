package dev.ebb.lab.live;

import dev.ebb.lab.history.Findings;
import dev.ebb.lab.history.History;
import dev.ebb.lab.history.Violation;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * How a variant went on an existing deployment.
 *
 * @param problem why it has no verdict, or null
 * @param doubt why finding no violation shows less than it seems to, or null
 */
public record LiveTrial(
        LiveVariant variant,
        History history,
        Findings findings,
        @Nullable String problem,
        @Nullable String doubt) {
    public boolean hasViolation() {
        return !findings.violations().isEmpty();
    }

    /** Null if there is no verdict. */
    public @Nullable Integer violationCount() {
        return problem == null ? findings.violations().size() : null;
    }

    /** In plain words. It never says "safe", since one failover that went well promises nothing about the next. */
    public String verdict() {
        if (problem != null) {
            return "NO VERDICT: " + problem;
        }
        if (hasViolation()) {
            return "VIOLATED: "
                    + findings.violations().stream()
                            .map(Violation::what)
                            .distinct()
                            .collect(Collectors.joining("; "));
        }
        return doubt == null ? "no violation" : "no violation, but " + doubt;
    }
}
