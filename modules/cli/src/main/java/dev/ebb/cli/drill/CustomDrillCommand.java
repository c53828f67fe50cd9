package dev.ebb.cli.drill;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ebb.cli.cluster.Launcher;
import dev.ebb.cli.cluster.ShapeOptions;
import dev.ebb.cli.options.Ranges;
import dev.ebb.lab.cluster.ClusterException;
import dev.ebb.lab.cluster.ClusterPlan;
import dev.ebb.lab.custom.CustomDrill;
import dev.ebb.lab.custom.CustomDrillAgainst;
import dev.ebb.lab.custom.CustomPlan;
import dev.ebb.lab.custom.CustomResult;
import dev.ebb.lab.live.WatchedDeployment;
import dev.ebb.lab.rig.ServerProgram;
import dev.ebb.lab.schedule.RandomSchedule;
import dev.ebb.lab.schedule.Schedule;
import dev.ebb.lab.schedule.ScheduleException;
import dev.ebb.lab.schedule.ScheduleParser;
import dev.ebb.lab.schedule.ScheduleStep;
import dev.ebb.lab.schedule.TimeSpans;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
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
    private static final Duration SEEDED_RUN = Duration.ofSeconds(30);
    private static final Duration RUN_AGAINST = Duration.ofMinutes(1);
    private static final List<String> FOR_OWN_SERVERS =
            List.of("--server-command", "--replicas", "--sentinel", "--consensus", "--shards", "--metrics-port");
    private static final int MAX_SCHEDULE_BYTES = 1 << 20;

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

    @Option(
            names = "--schedule",
            paramLabel = "FILE",
            description = "The faults, in lines such as '2s partition primary'.")
    @Nullable
    Path scheduleFile;

    @Option(
            names = "--seed",
            paramLabel = "N",
            description =
                    "Makes up the schedule if none is given, and is passed to the clients (default: ${DEFAULT-VALUE}).")
    long seed = 1;

    @Option(names = "--print-schedule", description = "Print the schedule, and start nothing.")
    boolean wantsOnlySchedule;

    @Option(
            names = "--duration",
            paramLabel = "TIME",
            converter = SpanConverter.class,
            description = "The length of the run, in seconds or as in 2m (default: until 5s after the last step).")
    @Nullable
    Duration duration;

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

    @Option(names = "--json", description = "Print one JSON object.")
    boolean wantsJson;

    @Option(
            names = "--report",
            paramLabel = "FILE",
            description = "Write a web page with a timeline of the operations and faults.")
    @Nullable
    Path report;

    @Option(names = "--history", paramLabel = "FILE", description = "Keep the clients' lines, for ebb judge.")
    @Nullable
    Path history;

    @Option(names = "--logs", paramLabel = "FOLDER", description = "Keep the servers' logs and each client's output.")
    @Nullable
    Path logs;

    /** Status 1 means a violation and nothing else, so no failure is left to the general handler. */
    @Override
    public Integer call() {
        return deployment.areGiven() ? GracefulInterrupt.during(this::drillOrRefuse) : drillOrRefuse(() -> false);
    }

    private int drillOrRefuse(BooleanSupplier isInterrupted) {
        try {
            return drill(isInterrupted);
        } catch (ScheduleException e) {
            return refuse(scheduleFile + ", " + e.getMessage());
        } catch (NoSuchFileException e) {
            return refuse(e.getFile() + ": no such file or folder");
        } catch (FileSystemException e) {
            return refuse(e.toString());
        } catch (IOException | UncheckedIOException | ClusterException e) {
            return refuse(String.valueOf(e.getMessage()));
        } catch (OutOfMemoryError e) {
            return refuse("the history does not fit in memory. Give Java a larger heap, or print fewer lines.");
        }
    }

    private int drill(BooleanSupplier isInterrupted) throws IOException, ScheduleException {
        checkOptions();
        ServerProgram server = serverCommand == null
                ? new ServerProgram(Launcher.serverCommand(), true)
                : ServerProgram.identify(List.of(serverCommand));
        ClusterPlan cluster = shape.plan(server, ANY_PORT);
        Schedule schedule = scheduleFile == null ? makeUpSchedule(cluster) : readSchedule(scheduleFile, cluster);
        Duration usualLength = schedule.lastTime().plus(Schedule.AFTERMATH);
        if (deployment.areGiven()) {
            usualLength = Collections.max(List.of(usualLength, RUN_AGAINST));
            Optional<ScheduleStep> forServers = schedule.steps().stream()
                    .filter(step -> !step.actsOnlyOnClients())
                    .findFirst();
            if (forServers.isPresent()) {
                return refuse("with --against, a schedule can only kill, pause, resume and restart clients, and not '"
                        + forServers.get() + "'");
            }
        }
        Duration length = Objects.requireNonNullElse(duration, usualLength);
        if (length.compareTo(schedule.lastTime()) < 0) {
            return refuse("--duration ends the run before the last step, at " + TimeSpans.format(schedule.lastTime()));
        }
        if (wantsOnlySchedule) {
            System.out.print(schedule);
            return ExitCode.OK;
        }
        prepareOutputs();
        PrintStream story = wantsJson ? System.err : System.out;
        if (scheduleFile == null && !deployment.areGiven()) {
            story.println("# The schedule of --seed " + seed + "\n" + schedule);
        }
        var plan = new CustomPlan(
                cluster, schedule, clientCommand, clients, seed, length, grace, waitsForClients, history, logs);
        CustomResult result =
                deployment.areGiven() ? runAgainst(plan, isInterrupted) : CustomDrill.run(plan, System.err::println);
        System.out.print(wantsJson ? result.json() + "\n" : result.text());
        if (report != null) {
            Files.writeString(report, result.html());
        }
        return result.judgement().exitStatus();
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
        if (clientCommand.isBlank() && !wantsOnlySchedule) {
            throw usageError("give your program with --client-command");
        }
        if (!spec.parent().commandLine().getParseResult().matchedArgs().isEmpty()) {
            throw usageError("put the options after the word custom");
        }
        List<Path> files = Stream.of(scheduleFile, history, report)
                .filter(Objects::nonNull)
                .map(file -> file.toAbsolutePath().normalize())
                .toList();
        if (files.stream().distinct().count() < files.size()) {
            throw usageError("--schedule, --history and --report must name different files");
        }
    }

    private Schedule makeUpSchedule(ClusterPlan cluster) {
        if (deployment.areGiven()) {
            return new Schedule(List.of());
        }
        Duration length = Objects.requireNonNullElse(duration, SEEDED_RUN);
        if (length.compareTo(RandomSchedule.SHORTEST_RUN) < 0) {
            throw usageError("a schedule from a seed needs a --duration of at least "
                    + TimeSpans.format(RandomSchedule.SHORTEST_RUN));
        }
        return RandomSchedule.of(seed, length, cluster, clients);
    }

    private Schedule readSchedule(Path file, ClusterPlan cluster) throws IOException, ScheduleException {
        if (Files.isDirectory(file)) {
            throw new IOException(file + " is a folder, not a schedule");
        }
        try (InputStream input = Files.newInputStream(file)) {
            byte[] text = input.readNBytes(MAX_SCHEDULE_BYTES + 1);
            if (text.length > MAX_SCHEDULE_BYTES) {
                throw new IOException(file + " is too long for a schedule: the limit is 1 MiB");
            }
            return ScheduleParser.parse(new String(text, UTF_8), cluster, clients);
        }
    }

    /** This shows a bad path before the run, and leaves no earlier run's result to be taken for this one's. */
    private void prepareOutputs() throws IOException {
        if (logs != null) {
            Files.createDirectories(logs);
        }
        for (Path file : Stream.of(history, report).filter(Objects::nonNull).toList()) {
            Files.writeString(file, "");
        }
    }

    private ParameterException usageError(String message) {
        return new ParameterException(spec.commandLine(), message);
    }

    private static int refuse(String why) {
        System.err.println("ebb: " + why);
        return ExitCode.USAGE;
    }
}
