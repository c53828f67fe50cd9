package dev.ebb.lab.drill;

import dev.ebb.lab.history.Findings;
import dev.ebb.lab.history.History;
import dev.ebb.lab.history.InconclusiveException;
import dev.ebb.lab.history.Violation;
import dev.ebb.lab.rig.Rig;
import dev.ebb.lab.rig.ServerProgram;
import java.io.IOException;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * How a variant went.
 *
 * @param problem why it could not be run or judged, or null
 */
public record Trial(
        Variant variant,
        History history,
        Findings findings,
        @Nullable String problem) {
    public static Trial run(Variant variant, ServerProgram program) throws IOException {
        try (Rig rig = new Rig(program)) {
            try {
                variant.script().run(rig);
                History history = rig.history();
                return new Trial(variant, history, variant.check().judge(history), null);
            } catch (IOException | InconclusiveException e) {
                return new Trial(variant, rig.history(), new Findings(), String.valueOf(e.getMessage()));
            }
        }
    }

    public boolean isAsExpected() {
        return problem == null && findings.violations().isEmpty() != (variant.role() == Variant.Role.HAZARD);
    }

    /** Whether it found no violation, and still cannot be called safe. */
    public boolean isLimited() {
        return isAsExpected()
                && findings.violations().isEmpty()
                && findings.limit().isPresent();
    }

    /** Null if it did not finish, since a 0 would say that none occurred. */
    public @Nullable Integer violationCount() {
        return problem == null ? findings.violations().size() : null;
    }

    /** What the clients of a remedy paid for it, in plain words. */
    public Optional<String> price() {
        return variant.role() == Variant.Role.HAZARD ? Optional.empty() : Prices.of(findings);
    }

    /** In plain words. */
    public String verdict() {
        if (problem != null) {
            return "NO VERDICT: " + problem;
        }
        String seen =
                findings.violations().stream().map(Violation::what).distinct().collect(Collectors.joining("; "));
        return switch (variant.role()) {
            case HAZARD -> seen.isEmpty() ? "THE HAZARD DID NOT APPEAR" : "hazard: " + seen;
            case REMEDY -> seen.isEmpty() ? findings.limit().orElse("safe") : "THE REMEDY FAILED: " + seen;
            case MEASUREMENT -> seen.isEmpty() ? findings.limit().orElse("measured") : "FAILED: " + seen;
        };
    }
}
