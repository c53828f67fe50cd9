package dev.ebb.cli.compare;

import dev.ebb.cli.client.CertificateOptions;
import dev.ebb.cli.files.ForeignText;
import dev.ebb.cli.files.ProgressLines;
import dev.ebb.cli.options.Ranges;
import dev.ebb.cli.options.TemporaryFolderOption;
import dev.ebb.client.HostPort;
import dev.ebb.client.ShutdownHook;
import dev.ebb.tools.migrate.MigrationMonitor;
import dev.ebb.tools.migrate.MigrationOptions;
import dev.ebb.tools.migrate.MigrationRun;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "migrate",
        description = "Move a running Redis or Valkey to a running, empty Ebb: check, copy the users, follow, compare,"
                + " and fail over. It can be run again after a failure.",
        footer = {
            "  ebb migrate redis://10.0.0.1 redis://10.0.0.2 --check",
            "  ebb migrate redis://:secret@10.0.0.1 redis://10.0.0.2"
        })
public final class MigrationCommand implements Callable<Integer> {
    private static final int MAX_TIMEOUT_SECONDS = 3600;

    /** A failover that is stuck takes a few time-outs to abort, and Ctrl-C must not end the process before that. */
    private static final int TIMEOUTS_TO_STOP = 10;

    @Parameters(index = "0", paramLabel = "FROM", description = "The redis:// URL of the old primary.")
    String from = "";

    @Parameters(index = "1", paramLabel = "TO", description = "The redis:// URL of Ebb.")
    String to = "";

    @Option(names = "--check", description = "Only name what Ebb lacks and what will differ. Changes nothing.")
    boolean onlyChecks;

    @Option(
            names = "--copy",
            description = "Copy key by key instead of failing over, as shards and groups need. Stop the writers first.")
    boolean copiesKeys;

    @Option(
            names = "--ignore-commands",
            paramLabel = "NAME",
            split = ",",
            description = "Only warn of these commands, if FROM has run them and Ebb lacks them.")
    List<String> ignoredCommands = new ArrayList<>();

    @Option(names = "--no-users", description = "Leave TO's users as they are.")
    boolean skipsUsers;

    @Option(names = "--no-compare", description = "Do not compare the keys.")
    boolean skipsComparison;

    @Option(
            names = "--from-address",
            paramLabel = "HOST:PORT",
            description = "Where TO reaches FROM (default: as in FROM's URL).")
    @Nullable
    String fromAddress;

    @Option(
            names = "--to-address",
            paramLabel = "HOST:PORT",
            description = "Where FROM reaches TO (default: where TO's connection comes from).")
    @Nullable
    String toAddress;

    @Option(
            names = "--timeout",
            paramLabel = "SECONDS",
            description = "How long to wait for a reply, for a sync to begin, or for the failover (default: 10).")
    int timeoutSeconds = 10;

    @Mixin
    TemporaryFolderOption temporaryFolder = new TemporaryFolderOption();

    @Mixin
    CertificateOptions certificates = new CertificateOptions();

    @Spec
    CommandSpec command = CommandSpec.create();

    @Override
    public Integer call() throws IOException {
        MigrationOptions options = options();
        MigrationMonitor monitor =
                new MigrationMonitor(line -> System.out.println(ForeignText.oneLine(line)), new ProgressLines());
        MigrationRun run = new MigrationRun(certificates.remote(from), certificates.remote(to), options, monitor);

        CompletableFuture<Boolean> ended = new CompletableFuture<>();
        ShutdownHook onSignal = ShutdownHook.add(() -> {
            System.err.println("Stopping. A failover that has begun is brought to an end first.");
            monitor.requestStop();
            ended.completeOnTimeout(false, (long) TIMEOUTS_TO_STOP * timeoutSeconds, TimeUnit.SECONDS)
                    .join();
        });
        try {
            run.run();
            return ExitCode.OK;
        } finally {
            ended.complete(true);
            onSignal.remove();
        }
    }

    private MigrationOptions options() throws IOException {
        return new MigrationOptions(
                onlyChecks,
                copiesKeys,
                !skipsUsers,
                !skipsComparison,
                ignoredCommands.stream()
                        .map(name -> name.toLowerCase(Locale.ROOT).replace(' ', '|'))
                        .collect(Collectors.toSet()),
                fromAddress == null ? null : HostPort.parse(fromAddress),
                toAddress == null ? null : HostPort.parse(toAddress),
                Duration.ofSeconds(new Ranges(command).check("--timeout", timeoutSeconds, 1, MAX_TIMEOUT_SECONDS)),
                temporaryFolder.path());
    }
}
