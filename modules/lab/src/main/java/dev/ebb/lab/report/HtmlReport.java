package dev.ebb.lab.report;

import static dev.ebb.lab.report.Svg.escape;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.ebb.lab.drill.DrillResult;
import dev.ebb.lab.drill.DrillSettings;
import dev.ebb.lab.drill.Trial;
import dev.ebb.lab.drill.Variant;
import dev.ebb.lab.rig.ServerProgram;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.stream.Collectors;

/** One page that needs no other file, no script and no network. */
public final class HtmlReport {
    static final String LEGEND = """
<p class="legend"><span class="write">write, or read that found the key</span> <span class="miss">read that did not</span>
<span class="hold">holds the lock</span> <span class="lifetime">key's lifetime</span> <span class="unknown">outcome unknown</span>
<span class="refused">refused</span> <span class="fault">fault</span> <span class="repair">recovery</span>
<span class="move">slots move</span> <span class="violation">violation, or lost write</span></p>
""";

    private HtmlReport() {}

    public static String of(List<DrillResult> results) throws IOException {
        return page("Ebb drills", results.stream().map(HtmlReport::section).collect(Collectors.joining()));
    }

    static String page(String title, String body) throws IOException {
        try (InputStream style = requireNonNull(HtmlReport.class.getResourceAsStream("report.css"))) {
            return "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">"
                    + "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"><title>" + escape(title)
                    + "</title>\n<style>\n"
                    + new String(style.readAllBytes(), UTF_8) + "</style></head><body>\n"
                    + body + "</body></html>\n";
        }
    }

    private static String section(DrillResult result) {
        DrillSettings settings = result.settings();
        StringBuilder html = new StringBuilder()
                .append(tag("h1", "", result.drill().name()))
                .append(tag("p", "", result.drill().summary()))
                .append(tag("p", styleOf(result).cssClass(), result.verdict()))
                .append(tag("p", "", result.drill().lesson()))
                .append(table(TextReport.rows(result)))
                .append(tag(
                        "p",
                        "faint",
                        "On " + serversOf(result) + ", with a link delay of "
                                + settings.delay().toMillis() + " ms and seed " + settings.seed() + "."))
                .append(Charts.ofSamples(result.trials()));
        if (result.trials().stream().allMatch(trial -> trial.variant().role() == Variant.Role.MEASUREMENT)) {
            result.figureNames().forEach(figure -> html.append(Charts.ofFigure(result.trials(), figure)));
        }
        if (result.trials().stream().allMatch(HtmlReport::isOnlyFigures)) {
            return html.toString();
        }
        html.append(LEGEND);
        for (Trial trial : result.trials()) {
            html.append(tag(
                            "h2",
                            "",
                            trial.variant().name() + ": " + trial.variant().description()))
                    .append(tag("p", styleOf(trial).cssClass(), trial.verdict()));
            TextReport.remarks(trial).forEach(remark -> html.append(tag("p", "", remark)));
            html.append(Timeline.of(trial));
        }
        return html.toString();
    }

    /** A measurement that lost writes, failed or did not finish needs its verdict and its timeline. */
    private static boolean isOnlyFigures(Trial trial) {
        return trial.variant().role() == Variant.Role.MEASUREMENT && trial.isAsExpected() && !trial.isLimited();
    }

    private static VerdictStyle styleOf(DrillResult result) {
        return VerdictStyle.of(
                !result.isAsExpected(),
                !result.trials().isEmpty() && result.trials().stream().noneMatch(Trial::isLimited));
    }

    private static VerdictStyle styleOf(Trial trial) {
        return VerdictStyle.of(
                !trial.isAsExpected() || !trial.findings().violations().isEmpty(), !trial.isLimited());
    }

    private static String serversOf(DrillResult result) {
        ServerProgram program = result.settings().program();
        if (program.isEbb()) {
            return "Ebb";
        }
        return (result.drill().comparesWithEbb() ? "Ebb and " : "")
                + program.command().get(0);
    }

    static String table(List<List<String>> rows) {
        StringBuilder html = new StringBuilder("<table>");
        String cell = "th";
        for (List<String> row : rows) {
            html.append("<tr>");
            for (String text : row) {
                html.append(tag(cell, "", text));
            }
            html.append("</tr>");
            cell = "td";
        }
        return html.append("</table>\n").toString();
    }

    static String tag(String name, String style, String text) {
        return "<" + name + (style.isEmpty() ? "" : " class=\"" + style + "\"") + ">" + escape(text) + "</" + name
                + ">\n";
    }
}
