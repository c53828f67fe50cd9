package dev.ebb.server.simulation;

import dev.ebb.server.clients.Connection;
import dev.ebb.server.clients.Transport;

/** A server's end of a connection that it has accepted. */
abstract class Socket implements Transport {
    /** Carries bytes to the server. */
    final Pipe inbound;

    private final Connection connection;

    Socket(Timeline time, Life server) {
        connection = server.node().clients().accept(this);
        inbound = new Pipe(time, server, this::receive, connection::close);
    }

    @Override
    public String remoteAddress() {
        return "peer:50000";
    }

    @Override
    public String localAddress() {
        return "server:" + Machine.PORT;
    }

    @Override
    public boolean isLocal() {
        return true;
    }

    private void receive(byte[] bytes) {
        connection.input().append(bytes);
        connection.received(bytes.length);
    }
}
