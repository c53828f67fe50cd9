package dev.ebb.cli.drill;

import dev.ebb.cli.cluster.Launcher;
import dev.ebb.cli.options.Ranges;
import dev.ebb.lab.drill.DrillSettings;
import dev.ebb.lab.rig.ServerProgram;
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
            description = "How long the links between nodes delay each direction (default: ${DEFAULT-VALUE}).")
    int delayMs = 50;

    @Option(
            names = "--ttl",
            paramLabel = "MS",
            description = "The lifetime of keys and the lease of locks (default: the drill's own).")
    @Nullable
    Integer ttlMs;

    @Option(
            names = "--clients",
            paramLabel = "N",
            description = "How many clients run at once (default: ${DEFAULT-VALUE}).")
    int clients = 4;

    @Option(
            names = "--seed",
            paramLabel = "N",
            description = "The seed of the clients' random choices and pauses (default: ${DEFAULT-VALUE}).")
    long seed = 1;

    @Option(
            names = "--size",
            paramLabel = "PERCENT",
            description = "Scales the number of keys and the length of each phase (default: ${DEFAULT-VALUE}).")
    int sizePercent = 100;

    @Option(
            names = "--server-command",
            paramLabel = "PROGRAM",
            description = "A server to run instead of Ebb, such as redis-server.")
    @Nullable
    String serverCommand;

    @Option(
            names = "--failures",
            paramLabel = "N",
            description =
                    "How many times a consensus variant, or reshard, makes its leader fail (default: ${DEFAULT-VALUE}).")
    int failures = 3;

    @Option(
            names = "--from",
            paramLabel = "FOLDER",
            description = "A data folder. The recovery drill then runs on a copy of its files.")
    @Nullable
    Path from;

    DrillSettings settings(CommandSpec command) throws IOException {
        Ranges ranges = new Ranges(command);
        if (from != null && !Files.isDirectory(from)) {
            throw new ParameterException(command.commandLine(), from + " is not a folder");
        }
        ServerProgram ebb = new ServerProgram(Launcher.serverCommand(), true);
        return new DrillSettings(
                serverCommand == null ? ebb : ServerProgram.identify(List.of(serverCommand)),
                ebb,
                Duration.ofMillis(ranges.check("--delay", delayMs, 0, 2000)),
                Optional.ofNullable(ttlMs).map(given -> Duration.ofMillis(ranges.check("--ttl", given, 100, 60_000))),
                ranges.check("--clients", clients, 1, 64),
                seed,
                ranges.check("--size", sizePercent, 1, 1000),
                ranges.check("--failures", failures, 1, 1000),
                Optional.ofNullable(from));
    }
}
