package dev.ebb.cli.files;

import dev.ebb.tools.Restore;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "restore",
        description = "Rebuild an AOF's data as of a moment, in a new RDB file.",
        footer = "  ebb restore /var/lib/ebb --until 2027-03-01T09:30:00Z --to /var/lib/ebb-restored")
public final class RestoreCommand implements Callable<Integer> {
    @Mixin
    CopyOptions options = new CopyOptions();

    @Option(
            names = "--until",
            required = true,
            paramLabel = "TIME",
            converter = Moments.class,
            description = "ISO 8601, or seconds or milliseconds since 1970. The time of a flush, as inspect shows it,"
                    + " means just before that flush.")
    Instant until = Instant.MAX;

    @Override
    public Integer call() throws IOException {
        Restore restore = Restore.of(options.aof(), until, options.target);
        System.out.println("Restored " + restore.keys() + " keys as of "
                + (restore.endsBeforeFlush() ? "just before the flush at " : "") + Moments.format(until)
                + ". They last changed at " + Moments.format(restore.dataTime()) + ".");
        CopyOptions.printHowToServe(
                List.of("--dir", String.valueOf(restore.file().getParent())));
        return ExitCode.OK;
    }
}
