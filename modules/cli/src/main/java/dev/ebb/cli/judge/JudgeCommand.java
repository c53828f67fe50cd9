package dev.ebb.cli.judge;

import dev.ebb.lab.judge.BadLineException;
import dev.ebb.lab.judge.Judge;
import dev.ebb.lab.judge.Judgement;
import dev.ebb.lab.report.JudgementReport;
import dev.ebb.server.host.FileErrors;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "judge",
        description = "Check the locks, writes and reads that a program has recorded as lines of JSON.",
        exitCodeListHeading = "%nExit status:%n",
        exitCodeList = {"0:No violation", "1:A violation", "2:A bad line, or a file that cannot be used", "3:No verdict"
        },
        footer = {"  ebb judge history.jsonl --report history.html", "  ./my-test | ebb judge - --json"})
public final class JudgeCommand implements Callable<Integer> {
    private static final String STANDARD_INPUT = "-";

    @Parameters(
            paramLabel = "HISTORY",
            description = "A file with one operation on each line, or - for standard input.")
    String history = STANDARD_INPUT;

    @Option(names = "--json", description = "Print one JSON object.")
    boolean wantsJson;

    @Option(names = "--report", paramLabel = "FILE", description = "Write a web page with a timeline.")
    @Nullable
    Path report;

    @Override
    public Integer call() {
        return VerdictExit.statusOf(this::judge);
    }

    private int judge() throws IOException {
        if (wouldOverwriteHistory()) {
            throw new IOException("the report would overwrite the history");
        }
        Judgement judgement = readHistory().judge();
        System.out.print(wantsJson ? JudgementReport.json(judgement) + "\n" : JudgementReport.text(judgement));
        if (report != null) {
            try {
                Files.writeString(report, JudgementReport.html(judgement, "The history in " + source(), List.of()));
            } catch (IOException e) {
                throw FileErrors.explain("can't write " + report, e);
            }
        }
        return judgement.conclusion().exitStatus();
    }

    private boolean wouldOverwriteHistory() throws IOException {
        return report != null
                && Files.exists(report)
                && !history.equals(STANDARD_INPUT)
                && Files.exists(Path.of(history))
                && Files.isSameFile(report, Path.of(history));
    }

    private Judge readHistory() throws IOException {
        Judge judge = new Judge();
        try {
            if (history.equals(STANDARD_INPUT)) {
                judge.addAll(System.in);
            } else {
                try (InputStream lines = Files.newInputStream(Path.of(history))) {
                    judge.addAll(lines);
                }
            }
            return judge;
        } catch (BadLineException e) {
            throw new IOException(source() + ", " + e.getMessage(), e);
        } catch (IOException e) {
            throw FileErrors.explain("can't read " + source(), e);
        }
    }

    private String source() {
        return history.equals(STANDARD_INPUT) ? "standard input" : history;
    }
}
