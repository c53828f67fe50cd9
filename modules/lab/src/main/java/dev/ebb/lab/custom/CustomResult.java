package dev.ebb.lab.custom;

import dev.ebb.lab.judge.Judgement;
import dev.ebb.lab.live.WatchedDeployment;
import dev.ebb.lab.report.JudgementReport;
import dev.ebb.lab.text.JsonObject;
import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a custom drill went, as text, as JSON and as a web page.
 *
 * @param steps those that were taken
 * @param notes sentences on what went other than planned, but has no effect on the verdict
 * @param deployment null if the drill ran on servers of its own
 */
public record CustomResult(
        CustomPlan plan,
        List<StepRecord> steps,
        List<String> notes,
        Judgement judgement,
        WatchedDeployment.@Nullable Summary deployment) {
    /** It leaves out the steps, which were told as they happened. */
    public String text() {
        return notes.stream().map(note -> note + "\n").collect(Collectors.joining()) + JudgementReport.text(judgement);
    }

    /** The field names are part of Ebb's interface. */
    public JsonObject json() {
        JsonObject json = JudgementReport.addTo(new JsonObject().text("drill", CustomDrill.NAME), judgement)
                .number("seed", plan.seed())
                .number("duration_ms", plan.duration().toMillis())
                .texts("schedule", plan.schedule().toString().lines().toList())
                .objects("steps", steps.stream().map(CustomResult::json).toList())
                .texts("problems", judgement.doubts())
                .texts("notes", notes);
        return deployment == null
                ? json
                : json.text("key_prefix", deployment.keyPrefix())
                        .number("failovers", deployment.failovers())
                        .number("moves", deployment.moves())
                        .flag("keys_deleted", deployment.isClean());
    }

    public String html() throws IOException {
        List<String> introduction = Stream.concat(steps.stream().map(StepRecord::toString), notes.stream())
                .toList();
        return JudgementReport.html(judgement, "A custom drill", introduction);
    }

    private static JsonObject json(StepRecord done) {
        return new JsonObject()
                .text("step", done.step().toString())
                .texts("targets", done.targets())
                .number("start_ms", done.start().toMillis())
                .number("end_ms", done.end().toMillis())
                .text("error", done.failure());
    }
}
