package dev.ebb.cli.drill;

import dev.ebb.cli.client.CertificateOptions;
import dev.ebb.client.Remote;
import dev.ebb.client.ServerUrl;
import dev.ebb.lab.live.KeyPrefix;
import java.io.IOException;
import java.security.Security;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The options that name an existing deployment, and the part of its keys that a drill may use. */
final class DeploymentOptions {
    /** Those that mean nothing without {@code --against}. */
    static final List<String> NAMES = List.of("--key-prefix", "--sentinel-name", "--cacert", "--cert", "--cert-key");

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
            names = "--sentinel-name",
            paramLabel = "NAME",
            description =
                    "With --against: the primary to ask the Sentinels for (default: the only one that they watch).")
    @Nullable
    String sentinelName;

    @Mixin
    CertificateOptions certificates = new CertificateOptions();

    boolean areGiven() {
        return !addresses.isEmpty();
    }

    @Nullable
    String keyPrefix(CommandSpec command) {
        if (keyPrefix != null && !KeyPrefix.isAllowed(keyPrefix)) {
            throw new ParameterException(
                    command.commandLine(),
                    "--key-prefix must be 1 to 200 printable ASCII characters, with no space and no {}");
        }
        return keyPrefix;
    }

    /** A bare address takes the login, the database and the use of TLS from the first URL. */
    List<Remote> remotes() throws IOException {
        // Java would keep a host's address for 30 seconds, and so miss a name that is repointed.
        Security.setProperty("networkaddress.cache.ttl", "1");
        Security.setProperty("networkaddress.cache.negative.ttl", "1");
        Remote model = certificates.remote(
                addresses.stream().filter(ServerUrl::isUrl).findFirst().orElse(urlOf(addresses.get(0))));
        List<Remote> remotes = new ArrayList<>();
        for (String address : addresses) {
            Remote remote = certificates.remote(urlOf(address));
            boolean isBare = !ServerUrl.isUrl(address) && !address.contains("@");
            remotes.add(isBare ? new Remote(model.url().at(remote.url().server()), model.login()) : remote);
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
}
