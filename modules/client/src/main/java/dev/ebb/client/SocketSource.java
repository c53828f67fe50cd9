package dev.ebb.client;

import java.io.IOException;
import java.net.Socket;

/** Makes sockets that are not connected yet: plain ones, or ones for TLS. */
public interface SocketSource {
    SocketSource PLAIN = Socket::new;

    Socket newSocket() throws IOException;
}
