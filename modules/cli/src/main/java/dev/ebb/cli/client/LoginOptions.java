package dev.ebb.cli.client;

import static java.util.Objects.requireNonNullElse;

import dev.ebb.lab.client.Connector;
import dev.ebb.lab.cluster.Loopback;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** What every subcommand that connects needs, besides the address. */
public final class LoginOptions {
    private static final Pattern ADDRESS = Pattern.compile("(?:\\[?(.+?)]?:)?(\\d{1,5})");

    @Option(names = "-a", paramLabel = "PASSWORD", description = "The password to send with AUTH.")
    @Nullable
    String password;

    @Option(names = "--user", paramLabel = "NAME", description = "The user to send with AUTH.")
    @Nullable
    String user;

    @Mixin
    TlsOptions tls = new TlsOptions();

    /** @param addresses each {@code host:port}, or a port of this machine */
    public List<Connector> connectors(List<String> addresses, Duration replyTimeout) throws IOException {
        List<Connector> connectors = new ArrayList<>();
        for (String address : addresses) {
            connectors.add(connector(address, replyTimeout));
        }
        return connectors;
    }

    public Connector connector(String address, Duration replyTimeout) throws IOException {
        Matcher parts = ADDRESS.matcher(address);
        if (!parts.matches()) {
            throw new IOException("a server is HOST:PORT or PORT, and '" + address + "' is neither");
        }
        return new ServerAddress(
                requireNonNullElse(parts.group(1), Loopback.HOST),
                Integer.parseInt(parts.group(2)),
                0,
                this,
                false,
                replyTimeout);
    }
}
