package dev.ebb.client;

import java.io.IOException;

/** Opens a connection to any node, ready for commands. Its replies must have a time-out, of some seconds. */
public interface NodeDialer {
    /** @param address {@code host:port} */
    Client connect(String address) throws IOException;
}
