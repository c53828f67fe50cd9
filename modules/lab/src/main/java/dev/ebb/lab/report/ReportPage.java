package dev.ebb.lab.report;

import java.io.IOException;
import java.util.List;

/** Builds a page in the style of the drills' reports. Every text goes in escaped. */
public final class ReportPage {
    /** @param note is written after the bar */
    public record Bar(String label, double value, String note) {}

    private static final int BAR_HEIGHT = 20;
    private static final int BAR_LEFT = 240;
    private static final int NOTE_WIDTH = 230;
    private static final int LONGEST_LABEL = 32;

    private final StringBuilder body = new StringBuilder();

    public ReportPage title(String text) {
        return add(HtmlReport.tag("h1", "", text));
    }

    public ReportPage heading(String text) {
        return add(HtmlReport.tag("h2", "", text));
    }

    public ReportPage paragraph(String text) {
        return add(HtmlReport.tag("p", "", text));
    }

    public ReportPage warning(String text) {
        return verdict(VerdictStyle.BAD, text);
    }

    /** @param rows the first has the columns' names */
    public ReportPage table(List<List<String>> rows) {
        return add(HtmlReport.table(rows));
    }

    /** Its last column is aligned as text, rather than as numbers. */
    public ReportPage tableEndingInText(List<List<String>> rows) {
        return add("<div class=\"ends-in-text\">" + HtmlReport.table(rows) + "</div>\n");
    }

    /** A long label is cut short, and stands whole in its bar's tooltip. */
    public ReportPage barChart(String description, List<Bar> bars) {
        double most = bars.stream().mapToDouble(Bar::value).max().orElse(0);
        Svg svg = new Svg();
        int y = 0;
        for (Bar bar : bars) {
            double width = most == 0 ? 0 : (Svg.RIGHT - BAR_LEFT - NOTE_WIDTH) * bar.value() / most;
            String label = bar.label();
            svg.text(
                    "end",
                    BAR_LEFT - 8,
                    y + 14,
                    label.length() > LONGEST_LABEL ? label.substring(0, LONGEST_LABEL) + "..." : label);
            svg.box("c0", BAR_LEFT, y + 2, width, BAR_HEIGHT - 4, label);
            svg.text("", BAR_LEFT + width + 5, y + 14, bar.note());
            y += BAR_HEIGHT;
        }
        return add(svg.finish(y, description));
    }

    public String toHtml(String title) throws IOException {
        return HtmlReport.page(title, body.toString());
    }

    ReportPage verdict(VerdictStyle style, String text) {
        return add(HtmlReport.tag("p", style.cssClass(), text));
    }

    /** @param html markup from this package, whose texts are escaped already */
    ReportPage add(String html) {
        body.append(html);
        return this;
    }
}
