package dev.ebb.cli.drill;

import dev.ebb.cli.client.CertificateOptions;
import dev.ebb.cli.options.Ranges;
import dev.ebb.client.HostPort;
import dev.ebb.client.Remote;
import dev.ebb.client.ServerUrl;
import dev.ebb.lab.drill.DrillSettings;
import dev.ebb.lab.live.KeyPrefix;
import dev.ebb.lab.live.LiveSettings;
import dev.ebb.lab.schedule.TimeSpans;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The options of a drill on an existing deployment. */
final class AgainstOptions {
    /** The options that mean nothing without {@code --against}. */
    static final List<String> NAMES = List.of(
            "--key-prefix",
            "--duration",
            "--rate",
            "--wait-replicas",
            "--sentinel-name",
            "--read-back-timeout",
            "--cacert",
            "--cert",
            "--key");

    private static final int USUAL_RATE = 200;
    private static final int LEAST_RATE = 10;

    @Option(
            names = "--against",
            paramLabel = "URL",
            arity = "1..*",
            split = ",",
            description =
                    "Run the clients on this deployment, while you cause the failover. Give the redis:// URL or"
                            + " HOST:PORT of each node that may become the primary, of the Sentinels, or of a node of a cluster.")
    List<String> addresses = List.of();

    @Option(
            names = "--key-prefix",
            paramLabel = "PREFIX",
            description = "With --against: what every key begins with. No key may have it yet (default: a new one).")
    @Nullable
    String keyPrefix;

    @Option(
            names = "--duration",
            paramLabel = "TIME",
            description =
                    "With --against: how long the clients run, in seconds or as in 5m (default: ${DEFAULT-VALUE}).")
    String duration = "60s";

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
            names = "--sentinel-name",
            paramLabel = "NAME",
            description =
                    "With --against: the primary to ask the Sentinels for (default: the only one that they watch).")
    @Nullable
    String sentinelName;

    @Option(
            names = "--read-back-timeout",
            paramLabel = "TIME",
            description = "With --against: how long to wait for a primary at the end (default: ${DEFAULT-VALUE}).")
    String readBackTimeout = "15s";

    @Mixin
    CertificateOptions certificates = new CertificateOptions();

    boolean areGiven() {
        return !addresses.isEmpty();
    }

    LiveSettings settings(CommandSpec command, DrillSettings shared) throws IOException {
        if (keyPrefix != null && !KeyPrefix.isAllowed(keyPrefix)) {
            throw new ParameterException(
                    command.commandLine(),
                    "--key-prefix must be 1 to 200 printable ASCII characters, with no space and no {}");
        }
        Ranges ranges = new Ranges(command);
        Duration length = timeOf(command, "--duration", duration);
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
                remotes(),
                sentinelName,
                keyPrefix,
                length,
                chosenRate,
                shared.clients(),
                shared.seed(),
                shared.ttl(),
                ranges.check("--wait-replicas", waitedReplicas, 1, 32),
                timeOf(command, "--read-back-timeout", readBackTimeout));
    }

    /** A bare address takes the login, the database and the use of TLS from the first URL. */
    private List<Remote> remotes() throws IOException {
        Remote model = certificates.remote(
                addresses.stream().filter(ServerUrl::isUrl).findFirst().orElse(urlOf(addresses.get(0))));
        List<Remote> remotes = new ArrayList<>();
        for (String address : addresses) {
            Remote remote = certificates.remote(urlOf(address));
            boolean isBare = !ServerUrl.isUrl(address) && !address.contains("@");
            remotes.add(isBare ? at(remote.url().server(), model) : remote);
        }
        return remotes;
    }

    private String urlOf(String address) {
        if (ServerUrl.isUrl(address)) {
            return address;
        }
        return (certificates.areGiven() ? "rediss://" : "redis://")
                + (address.matches("\\d+") ? "127.0.0.1:" : "")
                + address;
    }

    private static Remote at(HostPort server, Remote model) {
        ServerUrl url = model.url();
        return new Remote(
                new ServerUrl(server, url.isTls(), url.user(), url.password(), url.database()), model.login());
    }

    private static Duration timeOf(CommandSpec command, String option, String text) {
        try {
            Duration time = TimeSpans.parse(text.matches("[\\d.]+") ? text + "s" : text);
            if (time.isZero()) {
                throw new IllegalArgumentException("it must be more than 0");
            }
            return time;
        } catch (IllegalArgumentException e) {
            throw new ParameterException(command.commandLine(), option + ": " + e.getMessage(), e);
        }
    }
}
