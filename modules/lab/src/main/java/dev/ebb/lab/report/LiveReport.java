package dev.ebb.lab.report;

import dev.ebb.client.Remote;
import dev.ebb.lab.history.Conclusion;
import dev.ebb.lab.history.Event;
import dev.ebb.lab.live.LiveResult;
import dev.ebb.lab.live.LiveTrial;
import dev.ebb.lab.schedule.TimeSpans;
import dev.ebb.lab.text.JsonObject;
import dev.ebb.lab.text.TextTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A drill on an existing deployment as text, as JSON and as a web page. */
public final class LiveReport {
    private LiveReport() {}

    public static String text(LiveResult result) {
        TextTable figures = TextTable.of(rows(result));
        TextTable verdicts = new TextTable();
        result.trials().forEach(trial -> verdicts.row(trial.variant().name(), trial.verdict()));
        return "\n" + figures + "\n" + verdicts + "\n" + String.join("\n", remarks(result)) + "\n" + result.verdict();
    }

    /** The field names are part of Ebb's interface. */
    public static JsonObject json(LiveResult result) {
        return new JsonObject()
                .text("drill", result.drill())
                .texts("against", addresses(result))
                .text("key_prefix", result.keyPrefix())
                .flag("as_expected", result.conclusion() == Conclusion.NO_VIOLATION)
                .number("seed", result.settings().seed())
                .number("duration_ms", result.ranFor().toMillis())
                .number("violations", result.violationCount())
                .text("verdict", result.verdict())
                .number("failovers", result.failovers())
                .number("moves", result.moves())
                .number("outages", result.outages().size())
                .number("longest_outage_ms", result.longestOutageMs())
                .flag("keys_deleted", result.isClean())
                .texts("notes", result.notes())
                .objects(
                        "variants",
                        result.trials().stream().map(LiveReport::json).toList());
    }

    public static String html(LiveResult result) throws IOException {
        String title = result.drill() + " against " + String.join(", ", addresses(result));
        boolean hasViolation = result.conclusion() == Conclusion.VIOLATION;
        ReportPage page = new ReportPage()
                .title(title)
                .verdict(hasViolation ? VerdictStyle.BAD : VerdictStyle.LIMITED, result.verdict());
        remarks(result).forEach(page::paragraph);
        page.table(rows(result)).add(HtmlReport.LEGEND);
        for (LiveTrial trial : result.trials()) {
            String name = trial.variant().name();
            boolean isUnreserved = trial.problem() == null && trial.doubt() == null;
            page.heading(name + ": " + trial.variant().description())
                    .verdict(VerdictStyle.of(trial.hasViolation(), isUnreserved), trial.verdict())
                    .add(Timeline.of(trial.history(), trial.findings(), "Timeline of " + name, Event::subject));
        }
        return page.toHtml(title);
    }

    private static JsonObject json(LiveTrial trial) {
        JsonObject json = new JsonObject()
                .text("name", trial.variant().name())
                .number("violations", trial.violationCount())
                .flag("as_expected", trial.problem() == null && !trial.hasViolation())
                .text("verdict", trial.verdict());
        trial.findings().figures().forEach(json::number);
        return json;
    }

    private static List<String> addresses(LiveResult result) {
        return result.settings().nodes().stream().map(Remote::toString).toList();
    }

    private static List<String> remarks(LiveResult result) {
        String outages =
                result.outages().isEmpty() ? "no outage." : "a longest outage of " + result.longestOutageMs() + " ms.";
        return Stream.concat(
                        Stream.of("The clients ran for " + TimeSpans.format(result.ranFor()) + ", with " + outages),
                        result.notes().stream())
                .toList();
    }

    /** The headings, and then the figures of each variant. One with no verdict has none. */
    private static List<List<String>> rows(LiveResult result) {
        List<String> names = result.trials().stream()
                .flatMap(trial -> trial.findings().figures().keySet().stream())
                .distinct()
                .toList();
        List<List<String>> rows = new ArrayList<>();
        rows.add(TextReport.headings(names));
        for (LiveTrial trial : result.trials()) {
            rows.add(TextReport.row(trial.variant().name(), trial.violationCount(), trial.findings(), names));
        }
        return rows;
    }
}
