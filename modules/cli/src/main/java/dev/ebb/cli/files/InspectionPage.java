package dev.ebb.cli.files;

import dev.ebb.base.settings.Syntaxes;
import dev.ebb.lab.report.ReportPage;
import dev.ebb.tools.inspect.Inspection;
import dev.ebb.tools.inspect.Inspector;
import dev.ebb.tools.inspect.KeyCensus;
import dev.ebb.tools.inspect.KeyChanges;
import dev.ebb.tools.inspect.PrefixGroup;
import java.io.IOException;
import java.util.List;

/** Inspections, as one web page that needs no other file. */
final class InspectionPage {
    private static final int MAX_BARS = 20;

    private InspectionPage() {}

    static String of(Inspector.Findings findings) throws IOException {
        ReportPage page = new ReportPage();
        if (findings.total() != null) {
            addCensus(page.title("All " + findings.sources().size() + " shards"), findings.total());
        }
        for (Inspection inspection : findings.sources()) {
            page.title(ForeignText.oneLine(inspection.name()))
                    .paragraph(
                            (inspection.endTime() == null ? "" : "As of " + Moments.format(inspection.endTime()) + ". ")
                                    + "Status: " + Syntaxes.spell(inspection.status()) + ".");
            if (inspection.problem() != null) {
                page.warning(ForeignText.oneLine(inspection.problem()));
            }
            KeyChanges history = inspection.log().keyHistory();
            if (history != null) {
                page.paragraph(CensusTables.describe(history)).tableEndingInText(CensusTables.changes(history));
            }
            addCensus(page, inspection.census());
        }
        return page.toHtml("ebb inspect");
    }

    private static void addCensus(ReportPage page, KeyCensus census) {
        page.paragraph(amount(census.keys(), census.memoryBytes()) + " in memory.");
        if (census.keys() == 0) {
            return;
        }
        List<PrefixGroup> groups = census.prefixes();
        page.heading("Memory by prefix")
                .barChart(
                        "Memory by prefix",
                        groups.stream()
                                .limit(MAX_BARS)
                                .map(group -> new ReportPage.Bar(
                                        group.prefix(),
                                        (double) group.memoryBytes(),
                                        amount(group.keys(), group.memoryBytes())))
                                .toList())
                .table(CensusTables.prefixes(groups, census.memoryBytes()))
                .heading("When keys expire")
                .paragraph("Counted from " + Moments.format(census.expiry().now()) + ", when this page was made.");
        CensusTables.warnings(census).forEach(warning -> page.warning("Warning: " + warning));
        page.barChart(
                        "Keys by the time of their expiry",
                        CensusTables.spansWithNever(census).stream()
                                .map(span -> new ReportPage.Bar(
                                        span.label(), (double) span.keys(), amount(span.keys(), span.memoryBytes())))
                                .toList())
                .heading("Biggest keys")
                .tableEndingInText(CensusTables.biggestKeys(census));
    }

    private static String amount(long keys, long bytes) {
        return keys + (keys == 1 ? " key, " : " keys, ") + CensusTables.size(bytes);
    }
}
