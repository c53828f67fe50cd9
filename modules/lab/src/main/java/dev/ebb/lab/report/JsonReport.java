package dev.ebb.lab.report;

import dev.ebb.lab.drill.DrillResult;
import dev.ebb.lab.drill.Trial;
import dev.ebb.lab.text.JsonObject;
import java.util.Locale;

/** The field names are part of Ebb's interface. */
public final class JsonReport {
    private JsonReport() {}

    public static JsonObject of(DrillResult result) {
        return new JsonObject()
                .text("drill", result.drill().name())
                .flag("as_expected", result.isAsExpected())
                .number("seed", result.settings().seed())
                .objects(
                        "variants", result.trials().stream().map(JsonReport::of).toList());
    }

    private static JsonObject of(Trial trial) {
        JsonObject json = new JsonObject()
                .text("name", trial.variant().name())
                .text("role", trial.variant().role().name().toLowerCase(Locale.ROOT))
                .number("violations", trial.violationCount())
                .flag("as_expected", trial.isAsExpected())
                .text("verdict", trial.verdict());
        trial.price().ifPresent(words -> json.text("price", words));
        trial.findings().caveat().ifPresent(words -> json.text("caveat", words));
        trial.findings().figures().forEach(json::number);
        return json;
    }
}
