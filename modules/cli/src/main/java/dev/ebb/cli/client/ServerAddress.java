package dev.ebb.cli.client;

import dev.ebb.client.Client;
import dev.ebb.client.Connector;
import dev.ebb.client.HostPort;
import java.io.IOException;
import java.time.Duration;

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
        Client client = login.login().connect(new HostPort(host, port), replyTimeout);
        try {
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
}
