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
import picocli.CommandLine.ExitCode;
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

    /** Status 1 means a violation and nothing else, so no failure is left to the general handler. */
    @Override
    public Integer call() {
        try {
            return judge();
        } catch (BadLineException e) {
            return refuse(source() + ", " + e.getMessage());
        } catch (IOException e) {
            return refuse("can't read " + source() + ": " + FileErrors.reason(e));
        } catch (OutOfMemoryError e) {
            return refuse(source() + " does not fit in memory. Split it by key, or give Java a larger heap.");
        }
    }

    private int judge() throws IOException {
        Judge judge = new Judge();
        if (history.equals(STANDARD_INPUT)) {
            judge.addAll(System.in);
        } else {
            Path file = Path.of(history);
            if (report != null && Files.exists(report) && Files.isSameFile(report, file)) {
                return refuse("the report would overwrite the history");
            }
            try (InputStream lines = Files.newInputStream(file)) {
                judge.addAll(lines);
            }
        }
        Judgement judgement = judge.judge();
        System.out.print(wantsJson ? JudgementReport.json(judgement) + "\n" : JudgementReport.text(judgement));
        if (report != null) {
            try {
                Files.writeString(report, JudgementReport.html(judgement, "The history in " + source(), List.of()));
            } catch (IOException e) {
                return refuse("can't write " + report + ": " + FileErrors.reason(e));
            }
        }
        return judgement.exitStatus();
    }

    private String source() {
        return history.equals(STANDARD_INPUT) ? "standard input" : history;
    }

    private static int refuse(String why) {
        System.err.println("ebb: " + why);
        return ExitCode.USAGE;
    }
}
