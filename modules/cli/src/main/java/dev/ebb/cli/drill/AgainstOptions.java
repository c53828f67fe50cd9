package dev.ebb.cli.drill;

import dev.ebb.cli.options.Ranges;
import dev.ebb.lab.drill.DrillSettings;
import dev.ebb.lab.live.LiveSettings;
import dev.ebb.lab.schedule.TimeSpans;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The options of a drill on an existing deployment. */
final class AgainstOptions {
    /** The options that mean nothing without {@code --against}. */
    static final List<String> NAMES = List.of("--duration", "--rate", "--wait-replicas", "--read-back-timeout");

    private static final int USUAL_RATE = 200;
    private static final int LEAST_RATE = 10;

    @Mixin
    DeploymentOptions deployment = new DeploymentOptions();

    @Option(
            names = "--duration",
            paramLabel = "TIME",
            converter = SpanConverter.class,
            description = "With --against: how long the clients run, in seconds or as in 5m (default: 60s).")
    Duration duration = Duration.ofMinutes(1);

    @Option(
            names = "--rate",
            paramLabel = "N",
            description =
                    "With --against: the most commands a second, of all clients together (default: 200, or less in a long run).")
    @Nullable
    Integer rate;

    @Option(
            names = "--wait-replicas",
            paramLabel = "N",
            description =
                    "With --against: how many replicas the variants with WAIT ask for (default: ${DEFAULT-VALUE}).")
    int waitedReplicas = 1;

    @Option(
            names = "--read-back-timeout",
            paramLabel = "TIME",
            converter = SpanConverter.class,
            description = "With --against: how long to wait for a primary at the end (default: 15s).")
    Duration readBackTimeout = Duration.ofSeconds(15);

    LiveSettings settings(CommandSpec command, DrillSettings shared) throws IOException {
        Ranges ranges = new Ranges(command);
        Duration length = positive(command, "--duration", duration);
        long highestRate = LiveSettings.MAX_COMMANDS * 1000 / length.toMillis();
        int chosenRate = rate == null
                ? (int) Math.max(LEAST_RATE, Math.min(USUAL_RATE, highestRate))
                : ranges.check("--rate", rate, LEAST_RATE, 10_000);
        if (chosenRate > highestRate) {
            throw new ParameterException(
                    command.commandLine(),
                    chosenRate + " commands a second for " + TimeSpans.format(length) + " are more than the limit of "
                            + LiveSettings.MAX_COMMANDS + ". Lower --rate or --duration");
        }
        return new LiveSettings(
                deployment.remotes(),
                deployment.sentinelName,
                deployment.keyPrefix(command),
                length,
                chosenRate,
                shared.clients(),
                shared.seed(),
                shared.ttl(),
                ranges.check("--wait-replicas", waitedReplicas, 1, 32),
                positive(command, "--read-back-timeout", readBackTimeout));
    }

    private static Duration positive(CommandSpec command, String option, Duration time) {
        if (time.isZero()) {
            throw new ParameterException(command.commandLine(), option + ": it must be more than 0");
        }
        return time;
    }
}
