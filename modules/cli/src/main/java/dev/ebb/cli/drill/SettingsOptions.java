package dev.ebb.cli.drill;

import dev.ebb.cli.cluster.Launcher;
import dev.ebb.lab.drill.Settings;
import dev.ebb.lab.rig.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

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

    Settings settings(Function<String, RuntimeException> usageError) throws IOException {
        List<String> problems = Stream.of(
                        outside("--delay", delayMs, 0, 2000),
                        outside("--ttl", ttlMs, 100, 60_000),
                        outside("--failures", failures, 1, 1000),
                        outside("--clients", clients, 1, 64),
                        outside("--size", sizePercent, 1, 1000),
                        Optional.ofNullable(from)
                                .filter(folder -> !Files.isDirectory(folder))
                                .map(folder -> folder + " is not a folder"))
                .flatMap(Optional::stream)
                .toList();
        if (!problems.isEmpty()) {
            throw usageError.apply(problems.get(0));
        }
        Program program = serverCommand == null
                ? new Program(Launcher.serverCommand(), true)
                : Program.identify(List.of(serverCommand));
        return new Settings(
                program,
                Duration.ofMillis(delayMs),
                Optional.ofNullable(ttlMs).map(Duration::ofMillis),
                clients,
                seed,
                sizePercent,
                failures,
                Optional.ofNullable(from));
    }

    private static Optional<String> outside(String option, @Nullable Integer value, int min, int max) {
        return Optional.ofNullable(value)
                .filter(given -> given < min || given > max)
                .map(given -> option + " must be from " + min + " to " + max + ", not " + given);
    }
}
