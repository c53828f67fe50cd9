package dev.ebb.lab.report;

import dev.ebb.lab.drill.DrillResult;
import dev.ebb.lab.drill.Trial;
import dev.ebb.lab.history.Findings;
import dev.ebb.lab.text.TextTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A short table, and the verdict. */
public final class TextReport {
    private TextReport() {}

    public static String of(DrillResult result) {
        TextTable figures = TextTable.of(rows(result));
        TextTable verdicts = new TextTable();
        for (Trial trial : result.trials()) {
            verdicts.row(trial.variant().name(), trial.verdict());
            remarks(trial).forEach(remark -> verdicts.row("", "  " + remark));
        }
        String skipped = result.skipped().isEmpty()
                ? ""
                : "Left out, as only Ebb has them: " + String.join(", ", result.skipped()) + ".\n";
        return "\n" + figures + "\n" + verdicts + "\n" + skipped + result.verdict() + "\n"
                + result.drill().lesson() + "\n";
    }

    /** What goes under a variant's verdict. */
    static List<String> remarks(Trial trial) {
        return Stream.concat(
                        trial.price().map(words -> "Price: " + words + ".").stream(),
                        trial.findings().caveat().map(words -> "Caveat: " + words + ".").stream())
                .toList();
    }

    /** The headings, and then the figures of each variant. */
    static List<List<String>> rows(DrillResult result) {
        List<List<String>> rows = new ArrayList<>();
        rows.add(headings(result.figureNames()));
        for (Trial trial : result.trials()) {
            rows.add(row(trial.variant().name(), trial.violationCount(), trial.findings(), result.figureNames()));
        }
        return rows;
    }

    static List<String> headings(List<String> figureNames) {
        return Stream.concat(Stream.of("variant", "violations"), figureNames.stream())
                .map(name -> name.replace('_', ' '))
                .toList();
    }

    /** @param violations null if there is no verdict */
    static List<String> row(String variant, @Nullable Integer violations, Findings findings, List<String> figureNames) {
        List<String> row = new ArrayList<>(List.of(variant, Objects.toString(violations, "-")));
        figureNames.forEach(name -> row.add(Objects.toString(findings.figures().get(name), "-")));
        return row;
    }
}
