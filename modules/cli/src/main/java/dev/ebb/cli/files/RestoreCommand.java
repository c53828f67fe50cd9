package dev.ebb.cli.files;

import static java.util.Objects.requireNonNull;

import dev.ebb.cli.options.TemporaryFolderOption;
import dev.ebb.client.Remote;
import dev.ebb.tools.recovery.KeyPatterns;
import dev.ebb.tools.recovery.KeyRestore;
import dev.ebb.tools.recovery.Restore;
import dev.ebb.tools.recovery.RestoreTally;
import dev.ebb.tools.sources.DataSet;
import dev.ebb.tools.sources.FileKeys;
import dev.ebb.tools.sources.Progress;
import dev.ebb.tools.sources.Source;
import dev.ebb.tools.sources.StopPoint;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "restore",
        description = "Put keys back from a file, a folder or a server: into a running server, or in a new RDB file.",
        footer = {
            "  ebb restore /var/backups/monday --keys 'cart:*' --into redis://10.0.0.5:6379",
            "  ebb restore /var/lib/ebb --until 2027-03-01T09:30:00Z --to /var/lib/ebb-restored"
        })
public final class RestoreCommand implements Callable<Integer> {
    @Spec
    @Nullable
    CommandSpec spec;

    @Parameters(
            paramLabel = "SOURCE",
            description =
                    "An RDB file, an AOF, a consensus folder, a server's dir, a backup's folder, or a redis:// URL.")
    String source = "";

    @Option(
            names = "--to",
            paramLabel = "FOLDER",
            description = "A new or empty folder, which gets the keys as dump.rdb.")
    @Nullable
    Path folder;

    @Option(
            names = "--into",
            paramLabel = "URL",
            description = "The running server, or any node of the cluster, that gets the keys. It needs --keys.")
    @Nullable
    String url;

    @Option(
            names = "--keys",
            paramLabel = "PATTERN",
            description = "Restore only the keys that match this pattern, as in KEYS. It may be repeated.")
    List<String> patterns = new ArrayList<>();

    @Option(names = "--replace", description = "With --into, overwrite the keys that exist. Otherwise they are kept.")
    boolean replaces;

    @ArgGroup
    End end = new End();

    @Mixin
    TemporaryFolderOption temporaryFolder = new TemporaryFolderOption();

    @Mixin
    SourceOptions sources = new SourceOptions();

    @Override
    public Integer call() throws IOException {
        require((folder == null) != (url == null), "give either --to FOLDER or --into URL");
        require(url == null || !patterns.isEmpty(), "--into needs --keys PATTERN. For every key, give --keys '*'");
        require(url != null || !replaces, "--replace goes with --into. A folder is never overwritten");
        DataSet data = sources.dataSet(source, end.point());
        KeyPatterns chosen = KeyPatterns.of(patterns);
        Progress progress = new ProgressLines();
        if (url == null) {
            print(Restore.of(data, chosen, requireNonNull(folder), progress), data, progress);
            return ExitCode.OK;
        }
        Remote target = sources.remote(url);
        RestoreTally tally = new KeyRestore(chosen, target, replaces, temporaryFolder.path(), System::currentTimeMillis)
                .from(data, progress);
        RestoreReport.print(tally, target, replaces);
        return tally.isSuccess() ? ExitCode.OK : ExitCode.SOFTWARE;
    }

    private void require(boolean holds, String advice) {
        if (!holds) {
            throw new ParameterException(requireNonNull(spec).commandLine(), advice);
        }
    }

    private void print(Restore restore, DataSet data, Progress progress) {
        if (restore.whyIncomplete() != null) {
            progress.warn(restore.whyIncomplete() + ". Later writes may be missing");
        }
        boolean isLog = data instanceof FileKeys file && file.source().format() != Source.Format.RDB;
        String origin =
                isLog || !end.point().equals(StopPoint.END) ? "as of " + end.describe(restore) : "from " + data.name();
        System.out.println("Restored " + restore.keys() + " keys " + origin + "."
                + (restore.dataTime() == null
                        ? ""
                        : " They last changed at " + Moments.format(restore.dataTime()) + "."));
        ServeHint.print(List.of("--dir", String.valueOf(restore.file().getParent())));
        if (restore.isOfShard()) {
            System.out.println("Or restore its shard from " + restore.file() + ", as docs/shard-backups.md describes.");
        } else if (restore.isOfMember()) {
            System.out.println("Or found a new group from " + restore.file() + ", as docs/disasters.md describes.");
        }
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
