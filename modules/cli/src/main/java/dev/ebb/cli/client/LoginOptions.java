package dev.ebb.cli.client;

import dev.ebb.client.ClientLogin;
import dev.ebb.client.Connector;
import dev.ebb.client.HostPort;
import dev.ebb.client.ServerUrl;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** What every subcommand that connects needs, besides the address. */
public final class LoginOptions {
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
        HostPort server = HostPort.parse(address);
        return new ServerAddress(server, 0, login(), false, replyTimeout);
    }

    /** Takes over what the URL says, and keeps the rest. */
    void apply(ServerUrl url) {
        user = url.user() == null ? user : url.user();
        password = url.password() == null ? password : url.password();
        tls.isEnabled |= url.isTls();
    }

    ClientLogin login() {
        return new ClientLogin(user, password, tls::newSocket);
    }
}
