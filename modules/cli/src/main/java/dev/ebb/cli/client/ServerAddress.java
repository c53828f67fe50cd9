package dev.ebb.cli.client;

import dev.ebb.lab.client.Client;
import dev.ebb.lab.client.Connector;
import java.io.IOException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Objects;

/** The server that a session connects to, and the AUTH, HELLO and SELECT that it sends first. */
record ServerAddress(String host, int port, int database, LoginOptions login, boolean isResp3, Duration replyTimeout)
        implements Connector {
    ServerAddress withDatabase(int selected) {
        return new ServerAddress(host, port, selected, login, isResp3, replyTimeout);
    }

    @Override
    public String address() {
        return host + ":" + port;
    }

    @Override
    public Client connect() throws IOException {
        Client client = open();
        try {
            if (login.user != null) {
                client.call("AUTH", login.user, Objects.toString(login.password, ""));
            } else if (login.password != null) {
                client.call("AUTH", login.password);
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
            return Client.connect(login.tls.newSocket(), host, port, replyTimeout);
        } catch (IOException | IllegalArgumentException e) {
            String reason = e instanceof UnknownHostException ? "unknown host" : e.getMessage();
            throw new IOException("could not connect to " + address() + ": " + reason, e);
        }
    }
}
