package dev.ebb.lab.discovery;

import dev.ebb.client.Client;
import dev.ebb.client.ClientLogin;
import dev.ebb.client.HostPort;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How to get into each node of a deployment.
 *
 * @param named the logins of the nodes that the user has named
 * @param usual the login for a node that was discovered
 * @param database null for the default one
 */
public record NodeAccess(
        Map<HostPort, ClientLogin> named,
        ClientLogin usual,
        @Nullable Integer database) {
    /** A connection for commands on keys. */
    public Client connectForData(HostPort node, Duration replyTimeout) throws IOException {
        Client client = connect(node, replyTimeout);
        try {
            if (database != null && database != 0) {
                client.call("SELECT", database.toString());
            }
            return client;
        } catch (IOException e) {
            client.close();
            throw e;
        }
    }

    Client connect(HostPort node, Duration replyTimeout) throws IOException {
        return named.getOrDefault(node, usual).connect(node, replyTimeout);
    }
}
