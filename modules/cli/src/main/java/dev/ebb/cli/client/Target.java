package dev.ebb.cli.client;

import dev.ebb.lab.client.Client;
import java.io.IOException;
import java.net.UnknownHostException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Where a session connects, and what it says first. */
record Target(
        String host,
        int port,
        int database,
        @Nullable String user,
        @Nullable String password,
        boolean isResp3,
        TlsOptions tls) {
    Target withDatabase(int selected) {
        return new Target(host, port, selected, user, password, isResp3, tls);
    }

    String address() {
        return host + ":" + port;
    }

    Client connect() throws IOException {
        Client client = open();
        try {
            if (user != null) {
                client.call("AUTH", user, Objects.toString(password, ""));
            } else if (password != null) {
                client.call("AUTH", password);
            }
            if (isResp3) {
                client.call("HELLO", "3");
            }
            if (database != 0) {
                client.call("SELECT", Integer.toString(database));
            }
            return client;
        } catch (IOException e) {
            client.close();
            throw e;
        }
    }

    private Client open() throws IOException {
        try {
            return Client.connect(tls.newSocket(), host, port, Client.NO_TIMEOUT);
        } catch (IOException | IllegalArgumentException e) {
            String reason = e instanceof UnknownHostException ? "unknown host" : e.getMessage();
            throw new IOException("could not connect to " + address() + ": " + reason, e);
        }
    }
}
