package dev.ebb.cli;

import dev.ebb.cli.bench.BenchCommand;
import dev.ebb.cli.client.CliCommand;
import dev.ebb.cli.cluster.ClusterCommand;
import dev.ebb.cli.compare.DiffCommand;
import dev.ebb.cli.compare.MigrationCommand;
import dev.ebb.cli.drill.DrillCommand;
import dev.ebb.cli.files.BackupCommand;
import dev.ebb.cli.files.InspectCommand;
import dev.ebb.cli.files.RepairCommand;
import dev.ebb.cli.files.RestoreCommand;
import dev.ebb.cli.judge.JudgeCommand;
import dev.ebb.cli.shards.ShardsCommand;
import dev.ebb.cli.top.TopCommand;
import dev.ebb.client.ServerUrl;
import dev.ebb.lab.cluster.ClusterException;
import dev.ebb.server.ServerMain;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystemException;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

@Command(
        name = "ebb",
        description = "A primary-replica key-value store that speaks Redis's protocol.",
        versionProvider = EbbCommand.Version.class,
        scope = ScopeType.INHERIT,
        sortOptions = false,
        sortSynopsis = false,
        footerHeading = "%nExamples:%n",
        footer = {"  ebb cluster up", "  ebb cli SET greeting hello EX 60", "  ebb server --port 7000 --appendonly yes"
        })
public final class EbbCommand {
    private static final List<Class<?>> SUBCOMMANDS = List.of(
            Server.class,
            CliCommand.class,
            ClusterCommand.class,
            ShardsCommand.class,
            DrillCommand.class,
            JudgeCommand.class,
            TopCommand.class,
            BenchCommand.class,
            InspectCommand.class,
            DiffCommand.class,
            BackupCommand.class,
            RepairCommand.class,
            RestoreCommand.class,
            MigrationCommand.class,
            Completion.class);

    @Option(names = "--help", usageHelp = true, scope = ScopeType.INHERIT, description = "Show this help.")
    boolean wantsHelp;

    @Option(names = "--version", versionHelp = true, scope = ScopeType.INHERIT, description = "Show the version.")
    boolean wantsVersion;

    private EbbCommand() {}

    /** Runs any subcommand but {@code server}, and returns its exit status. */
    public static int run(String... arguments) {
        // Reading every subcommand's options would take much of a short run, so only the one that is named is read.
        List<Class<?>> named = SUBCOMMANDS.stream()
                .filter(type -> arguments.length > 0 && nameOf(type).equals(arguments[0]))
                .toList();
        return parserFor(named.isEmpty() ? SUBCOMMANDS : named).execute(arguments);
    }

    static CommandLine parser() {
        return parserFor(SUBCOMMANDS);
    }

    private static CommandLine parserFor(List<Class<?>> subcommands) {
        var ebb = new CommandLine(new EbbCommand());
        subcommands.forEach(ebb::addSubcommand);
        // From a Redis command's name on, words such as -1 belong to that command.
        subcommand(ebb, "cli").ifPresent(cli -> cli.setStopAtPositional(true));
        // The options that "up" and "custom" do not know are directives for their nodes.
        subcommand(ebb, "cluster")
                .flatMap(cluster -> subcommand(cluster, "up"))
                .ifPresent(up -> up.setUnmatchedOptionsArePositionalParams(true));
        subcommand(ebb, "drill")
                .flatMap(drill -> subcommand(drill, "custom"))
                .ifPresent(custom -> custom.setUnmatchedOptionsArePositionalParams(true));
        return ebb.setExpandAtFiles(false)
                .setParameterExceptionHandler((problem, arguments) -> explainUsage(problem))
                .setExecutionExceptionHandler(EbbCommand::explainFailure);
    }

    private static String nameOf(Class<?> subcommand) {
        return subcommand.getAnnotation(Command.class).name();
    }

    private static Optional<CommandLine> subcommand(CommandLine parent, String name) {
        return Optional.ofNullable(parent.getSubcommands().get(name));
    }

    private static int explainUsage(ParameterException problem) {
        CommandLine command = problem.getCommandLine();
        command.getErr().println("ebb: " + ServerUrl.withoutLogins(String.valueOf(problem.getMessage())));
        if (!UnmatchedArgumentException.printSuggestions(problem, command.getErr())) {
            command.usage(command.getErr());
        }
        return CommandLine.ExitCode.USAGE;
    }

    private static int explainFailure(Exception failure, CommandLine command, ParseResult parsed) throws Exception {
        if (!(failure instanceof IOException || failure instanceof ClusterException)) {
            throw failure;
        }
        // The message of a file-system exception may be a bare path; its class says what went wrong.
        command.getErr().println("ebb: " + (failure instanceof FileSystemException ? failure : failure.getMessage()));
        return command.getCommandSpec().exitCodeOnExecutionException();
    }

    /** Listed in the help only: {@link Main} runs it. */
    @Command(name = "server", description = "Run one server. Takes redis-server's arguments.")
    static final class Server {}

    @Command(
            name = "completion",
            description = "Print a script that completes commands and options in bash and zsh.",
            footer = "  source <(ebb completion)")
    static final class Completion implements Runnable {
        @Override
        public void run() {
            System.out.print(AutoComplete.bash("ebb", parser()));
        }
    }

    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() throws IOException {
            try (InputStream resource = ServerMain.class.getResourceAsStream("version.properties")) {
                var build = new Properties();
                build.load(resource);
                return new String[] {"Ebb " + build.getProperty("version")};
            }
        }
    }
}
