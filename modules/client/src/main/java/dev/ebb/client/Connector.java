package dev.ebb.client;

import java.io.IOException;

/** Opens connections to one server, ready for commands. */
public interface Connector {
    Client connect() throws IOException;

    /** As {@code host:port}. */
    String address();
}
