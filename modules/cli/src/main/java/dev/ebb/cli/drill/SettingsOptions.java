package dev.ebb.cli.drill;

import dev.ebb.cli.cluster.Launcher;
import dev.ebb.cli.options.Ranges;
import dev.ebb.lab.drill.Settings;
import dev.ebb.lab.rig.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The options that shape a drill. */
final class SettingsOptions {
    @Option(
            names = "--delay",
            paramLabel = "MS",
            description = "Of the links between nodes, each way (default: ${DEFAULT-VALUE}).")
    int delayMs = 50;

    @Option(names = "--ttl", paramLabel = "MS", description = "Of keys and locks (default: the drill's own).")
    @Nullable
    Integer ttlMs;

    @Option(names = "--clients", paramLabel = "N", description = "How many clients (default: ${DEFAULT-VALUE}).")
    int clients = 4;

    @Option(
            names = "--seed",
            paramLabel = "N",
            description = "Decides the clients' choices and pauses (default: ${DEFAULT-VALUE}).")
    long seed = 1;

    @Option(
            names = "--size",
            paramLabel = "PERCENT",
            description = "Scales keys and durations (default: ${DEFAULT-VALUE}).")
    int sizePercent = 100;

    @Option(
            names = "--server-command",
            paramLabel = "PROGRAM",
            description = "Run on this, such as redis-server, instead of Ebb.")
    @Nullable
    String serverCommand;

    @Option(
            names = "--failures",
            paramLabel = "N",
            description = "How many leaders a consensus variant strikes (default: ${DEFAULT-VALUE}).")
    int failures = 3;

    @Option(names = "--from", paramLabel = "FOLDER", description = "For recovery: rehearse on a copy of these files.")
    @Nullable
    Path from;

    Settings settings(CommandSpec command) throws IOException {
        Ranges ranges = new Ranges(command);
        if (from != null && !Files.isDirectory(from)) {
            throw new ParameterException(command.commandLine(), from + " is not a folder");
        }
        Program program = serverCommand == null
                ? new Program(Launcher.serverCommand(), true)
                : Program.identify(List.of(serverCommand));
        return new Settings(
                program,
                Duration.ofMillis(ranges.check("--delay", delayMs, 0, 2000)),
                Optional.ofNullable(ttlMs).map(given -> Duration.ofMillis(ranges.check("--ttl", given, 100, 60_000))),
                ranges.check("--clients", clients, 1, 64),
                seed,
                ranges.check("--size", sizePercent, 1, 1000),
                ranges.check("--failures", failures, 1, 1000),
                Optional.ofNullable(from));
    }
}
