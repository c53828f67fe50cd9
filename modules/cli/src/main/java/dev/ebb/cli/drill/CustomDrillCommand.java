package dev.ebb.cli.drill;

import dev.ebb.cli.cluster.Launcher;
import dev.ebb.cli.cluster.ShapeOptions;
import dev.ebb.cli.judge.VerdictExit;
import dev.ebb.cli.options.Ranges;
import dev.ebb.lab.cluster.ClusterPlan;
import dev.ebb.lab.custom.CustomDrill;
import dev.ebb.lab.custom.CustomDrillAgainst;
import dev.ebb.lab.custom.CustomPlan;
import dev.ebb.lab.custom.CustomResult;
import dev.ebb.lab.live.WatchedDeployment;
import dev.ebb.lab.rig.ServerProgram;
import dev.ebb.lab.schedule.Schedule;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
        name = CustomDrill.NAME,
        description = "Run your own client program under a schedule of faults, and judge the history that it prints.",
        exitCodeListHeading = "%nExit status:%n",
        exitCodeList = {
            "0:No violation",
            "1:A violation",
            "2:A bad option or line, or servers that do not start",
            "3:No verdict"
        },
        footer = {
            "  ebb drill custom --schedule faults.txt --client-command 'node client.js'",
            "  ebb drill custom --consensus --seed 7 --client-command ./client --report run.html",
            "  ebb drill custom --sentinel --server-command redis-server --client-command ./client"
        })
final class CustomDrillCommand implements Callable<Integer> {
    private static final List<String> FOR_OWN_SERVERS =
            List.of("--server-command", "--replicas", "--sentinel", "--consensus", "--shards", "--metrics-port");

    /** Holds the place of the first port until the drill has found free ones. */
    private static final int ANY_PORT = 1;

    @Spec
    CommandSpec spec = CommandSpec.create();

    @Option(
            names = "--client-command",
            paramLabel = "CMD",
            description = "Your program, as a command line for the shell.")
    String clientCommand = "";

    @Option(
            names = "--clients",
            paramLabel = "N",
            description = "How many copies of it run (default: ${DEFAULT-VALUE}).")
    int clients = 4;

    @Mixin
    ScheduleOptions faults = new ScheduleOptions();

    @Option(
            names = "--grace",
            paramLabel = "TIME",
            converter = SpanConverter.class,
            description =
                    "How long the clients have to exit at the end, before SIGTERM and again before SIGKILL (default: 3s).")
    Duration grace = Duration.ofSeconds(3);

    @Option(names = "--wait-for-clients", description = "Start the clock only when every client has printed a line.")
    boolean waitsForClients;

    @Option(
            names = "--server-command",
            paramLabel = "PROGRAM",
            description = "A server to run instead of Ebb, such as redis-server.")
    @Nullable
    String serverCommand;

    @Mixin
    ShapeOptions shape = new ShapeOptions();

    @Mixin
    DeploymentOptions deployment = new DeploymentOptions();

    @Mixin
    CustomOutputs outputs = new CustomOutputs();

    @Override
    public Integer call() {
        checkOptions();
        if (deployment.areGiven()) {
            return GracefulInterrupt.during(isInterrupted -> VerdictExit.statusOf(() -> drill(isInterrupted)));
        }
        return VerdictExit.statusOf(() -> drill(() -> false));
    }

    private int drill(BooleanSupplier isInterrupted) throws IOException {
        CustomPlan plan = plan();
        if (faults.wantsOnlySchedule) {
            System.out.print(plan.schedule());
            return ExitCode.OK;
        }
        outputs.prepare();
        CustomResult result = deployment.areGiven() ? runAgainst(plan, isInterrupted) : runOnOwnServers(plan);
        outputs.write(result);
        return result.judgement().conclusion().exitStatus();
    }

    private CustomPlan plan() throws IOException {
        ServerProgram server = serverCommand == null
                ? new ServerProgram(Launcher.serverCommand(), true)
                : ServerProgram.identify(List.of(serverCommand));
        ClusterPlan cluster = shape.plan(server, ANY_PORT);
        Schedule schedule =
                deployment.areGiven() ? faults.forDeployment(cluster, clients) : faults.forCluster(cluster, clients);
        Duration length = faults.lengthOfRun(schedule, deployment.areGiven());
        return new CustomPlan(
                cluster,
                schedule,
                clientCommand,
                clients,
                faults.seed,
                length,
                grace,
                waitsForClients,
                outputs.history,
                outputs.logs);
    }

    private CustomResult runOnOwnServers(CustomPlan plan) throws IOException {
        if (faults.file == null) {
            outputs.announce("# The schedule of --seed " + plan.seed() + "\n" + plan.schedule());
        }
        return CustomDrill.run(plan, System.err::println);
    }

    private CustomResult runAgainst(CustomPlan plan, BooleanSupplier isInterrupted) throws IOException {
        Consumer<String> progress = System.err::println;
        try (var watched = new WatchedDeployment(
                deployment.remotes(), deployment.sentinelName, deployment.keyPrefix(spec), progress)) {
            return CustomDrillAgainst.run(plan, watched, progress, isInterrupted);
        }
    }

    private void checkOptions() {
        if (deployment.areGiven()) {
            OptionRefusals.refuseWithAgainst(spec, FOR_OWN_SERVERS);
            if (!spec.commandLine().getParseResult().matchedPositionals().isEmpty()) {
                throw usageError("directives are for a drill's own servers, and do not go with --against");
            }
        } else {
            OptionRefusals.refuseWithoutAgainst(spec, DeploymentOptions.NAMES);
        }
        new Ranges(spec).check("--clients", clients, 1, 64);
        if (clientCommand.isBlank() && !faults.wantsOnlySchedule) {
            throw usageError("give your program with --client-command");
        }
        if (!spec.parent().commandLine().getParseResult().matchedArgs().isEmpty()) {
            throw usageError("put the options after the word custom");
        }
        List<Path> files = Stream.of(faults.file, outputs.history, outputs.report)
                .filter(Objects::nonNull)
                .map(file -> file.toAbsolutePath().normalize())
                .toList();
        if (files.stream().distinct().count() < files.size()) {
            throw usageError("--schedule, --history and --report must name different files");
        }
    }

    private ParameterException usageError(String message) {
        return new ParameterException(spec.commandLine(), message);
    }
}
