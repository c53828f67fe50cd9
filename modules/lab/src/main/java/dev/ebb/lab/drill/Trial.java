package dev.ebb.lab.drill;

import dev.ebb.lab.history.Findings;
import dev.ebb.lab.history.History;
import dev.ebb.lab.history.InconclusiveException;
import dev.ebb.lab.history.Violation;
import dev.ebb.lab.rig.Rig;
import dev.ebb.lab.rig.ServerProgram;
import java.io.IOException;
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

    /** In plain words. */
    public String verdict() {
        if (problem != null) {
            return "NO VERDICT: " + problem;
        }
        String seen =
                findings.violations().stream().map(Violation::what).distinct().collect(Collectors.joining("; "));
        return switch (variant.role()) {
            case HAZARD -> seen.isEmpty() ? "THE HAZARD DID NOT APPEAR" : "hazard: " + seen;
            case REMEDY -> seen.isEmpty() ? "safe" : "THE REMEDY FAILED: " + seen;
            case MEASUREMENT -> seen.isEmpty() ? "measured" : "FAILED: " + seen;
        };
    }
}
