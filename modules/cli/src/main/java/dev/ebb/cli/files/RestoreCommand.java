package dev.ebb.cli.files;

import dev.ebb.tools.recovery.Restore;
import dev.ebb.tools.sources.Source;
import dev.ebb.tools.sources.StopPoint;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "restore",
        description = "Rebuild the data of an AOF or a member's folder, in a new RDB file.",
        footer = {
            "  ebb restore /var/lib/ebb --until 2027-03-01T09:30:00Z --to /var/lib/ebb-restored",
            "  ebb restore /var/lib/ebb --to /var/lib/ebb-restored"
        })
public final class RestoreCommand implements Callable<Integer> {
    @Mixin
    CopyOptions options = new CopyOptions();

    @ArgGroup
    End end = new End();

    @Override
    public Integer call() throws IOException {
        Source log = options.log();
        Restore restore = Restore.of(log, end.point(), options.target);
        if (restore.whyIncomplete() != null) {
            System.err.println(
                    "ebb: " + InspectionText.oneLine(restore.whyIncomplete()) + ". Later writes may be missing");
        }
        System.out.println("Restored " + restore.keys() + " keys as of " + end.describe(restore) + "."
                + (restore.dataTime() == null
                        ? ""
                        : " They last changed at " + Moments.format(restore.dataTime()) + "."));
        CopyOptions.printHowToServe(
                List.of("--dir", String.valueOf(restore.file().getParent())));
        if (restore.isOfShard()) {
            System.out.println("Or restore its shard from " + restore.file() + ", as docs/shard-backups.md describes.");
        } else if (log.format() == Source.Format.CONSENSUS) {
            System.out.println("Or found a new group from " + restore.file() + ", as docs/disasters.md describes.");
        }
        return ExitCode.OK;
    }

    /** With neither option, the whole log is repeated. */
    static final class End {
        @Option(
                names = "--until",
                paramLabel = "TIME",
                converter = Moments.class,
                description =
                        "ISO 8601, or seconds or milliseconds since 1970. The time of a flush, as inspect shows it,"
                                + " means just before that flush. The default is the log's end.")
        @Nullable
        Instant until;

        @Option(
                names = "--before-flush",
                paramLabel = "NUMBER",
                description = "Stop just before the flush that inspect shows with this number.")
        @Nullable
        Long flush;

        StopPoint point() {
            if (flush != null) {
                return StopPoint.beforeFlush(flush);
            }
            return until == null ? StopPoint.END : StopPoint.until(until);
        }

        String describe(Restore restore) {
            if (until != null) {
                return (restore.endsBeforeFlush() ? "just before the flush at " : "") + Moments.format(until);
            }
            return flush == null ? "the log's end" : "just before flush " + flush;
        }
    }
}
