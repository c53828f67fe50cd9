package dev.ebb.cli.files;

import static java.util.Objects.requireNonNullElse;

import dev.ebb.aof.recovery.LostCommands;
import dev.ebb.tools.recovery.Repair;
import dev.ebb.tools.sources.Sources;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "repair",
        description = "Copy a damaged AOF up to its first fault.",
        footer = "  ebb repair /var/lib/ebb --to /var/lib/ebb-repaired")
public final class RepairCommand implements Callable<Integer> {
    @Parameters(paramLabel = "FILE|FOLDER", description = "An AOF, any of its parts, its folder, or a server's dir.")
    Path path = Path.of("");

    @Option(names = "--to", required = true, paramLabel = "FOLDER", description = "A new or empty folder for the copy.")
    Path target = Path.of("");

    @Override
    public Integer call() throws IOException {
        Repair repair = Repair.of(Sources.onlyAofAt(path), target, new ProgressLines());
        System.out.println(ForeignText.oneLine(requireNonNullElse(repair.problem(), "The AOF is sound")) + ".");
        System.out.println(
                "The copy keeps " + repair.keptBytes() + " bytes, and gives up " + repair.droppedBytes() + ".");
        if (repair.lost() != null) {
            System.out.println(describe(repair.lost()));
        }
        ServeHint.print(repair.directives());
        return ExitCode.OK;
    }

    private static String describe(LostCommands lost) {
        if (lost.count() == 0 && !lost.isExact()) {
            return "It gives up no command that can still be read" + timesOf(lost) + ".";
        }
        return "It gives up " + (lost.isExact() ? "" : "at least ") + lost.count()
                + (lost.count() == 1 ? " command" : " commands") + timesOf(lost) + ".";
    }

    private static String timesOf(LostCommands lost) {
        Instant first = lost.firstTime();
        Instant last = lost.lastTime();
        if (first == null || last == null) {
            return ". The log does not say when those bytes were written";
        }
        return String.format(
                Locale.ROOT,
                ", in %s%.3f s of writes from %s to %s",
                lost.isExact() ? "" : "at least ",
                Math.max(0, Duration.between(first, last).toMillis()) / 1000.0,
                Moments.format(first),
                Moments.format(last));
    }
}
