package dev.ebb.lab.drill;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * How a drill went.
 *
 * @param skipped the variants that the server lacks
 */
public record DrillResult(Drill drill, DrillSettings settings, List<Trial> trials, List<String> skipped) {
    /** Runs the variants one after another. */
    public static DrillResult run(
            Drill drill, DrillSettings settings, Predicate<String> isWanted, Consumer<String> progress)
            throws IOException {
        List<Trial> trials = new ArrayList<>();
        List<String> skipped = new ArrayList<>();
        for (Variant variant : drill.variants(settings).stream()
                .filter(each -> isWanted.test(each.name()))
                .toList()) {
            boolean lacksIt = variant.needsEbb() && !settings.program().isEbb();
            if (lacksIt && !drill.comparesWithEbb()) {
                skipped.add(variant.name());
            } else {
                progress.accept(drill.name() + ", " + variant.name() + ": " + variant.description());
                trials.add(Trial.run(variant, lacksIt ? settings.ebb() : settings.program()));
            }
        }
        return new DrillResult(drill, settings, trials, skipped);
    }

    public boolean isAsExpected() {
        return trials.stream().allMatch(Trial::isAsExpected);
    }

    /** In plain words. */
    public String verdict() {
        List<String> surprises = trials.stream()
                .filter(trial -> !trial.isAsExpected())
                .map(trial -> trial.variant().name())
                .toList();
        if (!surprises.isEmpty()) {
            return "Not as expected: " + String.join(", ", surprises) + ".";
        }
        if (trials.isEmpty()) {
            return "Nothing was run.";
        }
        String limited = trials.stream()
                .filter(Trial::isLimited)
                .map(trial -> trial.variant().name())
                .collect(Collectors.joining(", "));
        if (!limited.isEmpty()) {
            return "Every variant went as expected, but these can still lose data: " + limited + ".";
        }
        if (hasRun(Variant.Role.HAZARD)) {
            return hasRun(Variant.Role.REMEDY)
                    ? "Every hazard appeared, and every remedy held."
                    : "Every hazard appeared.";
        }
        return hasRun(Variant.Role.REMEDY) ? "Every remedy held." : "Every variant was measured.";
    }

    private boolean hasRun(Variant.Role role) {
        return trials.stream().anyMatch(trial -> trial.variant().role() == role);
    }

    /** The names of the figures of all trials, in the order that they first appear. */
    public List<String> figureNames() {
        return trials.stream()
                .flatMap(trial -> trial.findings().figures().keySet().stream())
                .distinct()
                .toList();
    }
}
