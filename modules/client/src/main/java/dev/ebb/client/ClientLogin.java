package dev.ebb.client;

import dev.ebb.resp.Reply;
import java.io.IOException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** How to get into the nodes of one deployment, which all have the same users and certificates. */
public record ClientLogin(@Nullable String user, @Nullable String password, SocketSource sockets) {
    public static final ClientLogin ANONYMOUS = new ClientLogin(null, null, SocketSource.PLAIN);

    /** Connects, and sends AUTH if there is a user or a password. */
    public Client connect(HostPort server, Duration replyTimeout) throws IOException {
        Client client = open(server, replyTimeout);
        try {
            if (user != null) {
                requireAdmitted(server, client.ask("AUTH", user, Objects.toString(password, "")));
            } else if (password != null) {
                requireAdmitted(server, client.ask("AUTH", password));
            }
            return client;
        } catch (IOException e) {
            client.close();
            throw e;
        }
    }

    public NodeDialer dialer(Duration replyTimeout) {
        return address -> connect(HostPort.parse(address), replyTimeout);
    }

    /** Leaves the password out. */
    @Override
    public String toString() {
        return Objects.toString(user, "default");
    }

    private static void requireAdmitted(HostPort server, Reply reply) throws IOException {
        if (reply instanceof Reply.Failure) {
            throw new IOException("AUTH failed: " + ReplyTexts.withoutArguments(reply.text()) + " (at " + server + ")");
        }
    }

    private Client open(HostPort server, Duration replyTimeout) throws IOException {
        try {
            return Client.connect(sockets.newSocket(), server.host(), server.port(), replyTimeout);
        } catch (IOException | IllegalArgumentException e) {
            String reason = e instanceof UnknownHostException ? "unknown host" : e.getMessage();
            throw new IOException("could not connect to " + server + ": " + reason, e);
        }
    }
}
