package dev.ebb.client;

import java.io.IOException;
import java.time.Duration;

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
        return Deployment.at(url.server(), dialer());
    }

    @Override
    public String toString() {
        return url.toString();
    }
}
