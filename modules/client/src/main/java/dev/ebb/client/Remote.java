package dev.ebb.client;

import java.io.EOFException;
import java.io.IOException;
import java.net.SocketException;
import java.time.Duration;
import javax.net.ssl.SSLException;

/** A deployment that a person has named by the URL of one node, with what it takes to get in. */
public record Remote(ServerUrl url, ClientLogin login) {
    /** A DUMP or a RESTORE of a big value can take this long. */
    private static final Duration REPLY_TIMEOUT = Duration.ofMinutes(1);

    public static Remote of(ServerUrl url, SocketSource sockets) {
        return new Remote(url, new ClientLogin(url.user(), url.password(), sockets));
    }

    /** Opens connections to any of its nodes. None has selected a database. */
    public NodeDialer dialer() {
        return login.dialer(REPLY_TIMEOUT);
    }

    public Deployment open() throws IOException {
        try {
            return Deployment.at(url.server(), dialer());
        } catch (SSLException | SocketException | EOFException e) {
            // A server that wants a client's certificate just hangs up, after the handshake seems to have succeeded.
            String advice = url.isTls() ? ". Check --cacert, and whether the server wants a --cert" : "";
            throw new IOException("could not start talking to " + this + ": " + e.getMessage() + advice, e);
        }
    }

    @Override
    public String toString() {
        return url.toString();
    }
}
